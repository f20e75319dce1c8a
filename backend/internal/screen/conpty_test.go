package screen

import "testing"

func TestBehindAPseudoConsoleATallerScreenLeavesTheScrollback(t *testing.T) {
	for behind, want := range map[bool]int{false: 5, true: 2} {
		s := New(10, 3, 100)
		s.SetConPTY(behind)
		s.Write([]byte("1\r\n2\r\n3\r\n4\r\n5\r\n6"), nil)
		s.Resize(10, 6)
		if s.y != want || s.history.count() != 5-want {
			t.Errorf("behind one: %v. The cursor is on row %d, below %d lines of scrollback", behind, s.y, s.history.count())
		}
	}
}
