package screen

import (
	"math/rand/v2"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"testing"
)

func TestEndlessInputTakesBoundedMemory(t *testing.T) {
	for name, c := range map[string]struct {
		start, repeated string
		forwarded       bool
	}{
		"line":          {"", "x", true},
		"OSC":           {"\x1b]0;", "xé", false},
		"DCS":           {"\x1bP$q", "x", false},
		"APC":           {"\x1b_", "x", false},
		"parameters":    {"\x1b[", "1;2:", false},
		"intermediates": {"\x1b", " ", false},
		"marks":         {"e", "\u0301", false},
		"stacks":        {"", "\x1b[>1u\x1b[22t", false},
		"copy":          {"\x1b]52;c;", "QUJD", false},
		"emoji":         {"👩", "\u200d👩", true},
		"prompts":       {"", "\x1b]133;A\a\n\x1b]133;C\a\x1b]133;D\a", true},
		"links":         {"", "\x1b]8;;a" + strings.Repeat("x", 2000) + "\a1\x1b]8;;b" + strings.Repeat("y", 2000) + "\a2", true},
	} {
		s := New(20, 5, 50)
		chunk := strings.Repeat(c.repeated, 1+64<<10/len(c.repeated))
		write(s, c.start+chunk)
		before := liveHeap()
		for range 64 {
			if out := write(s, chunk); !c.forwarded && len(out.View) > 0 {
				t.Fatalf("%s: the view got %.40q", name, out.View)
			}
		}
		if grown := liveHeap() - before; grown > 2 {
			t.Errorf("%s: 4 MiB of it took %.1f MB", name, grown)
		}
		if write(s, "\x18\r\nalive"); !strings.HasSuffix(s.Text(false), "alive\n") {
			t.Errorf("%s: afterwards the screen shows %q", name, s.Text(false))
		}
		runtime.KeepAlive(s)
	}
}

// xterm.js loops or allocates by these counts, so none may reach it.
func TestHugeCountsAreCutToTheScreen(t *testing.T) {
	for _, final := range "LMSTIZb" {
		view := write(New(20, 5, 50), "x\x1b[99999999999999999999"+string(final)).View
		if n, err := strconv.Atoi(string(regexp.MustCompile(`\d+`).Find(view))); err != nil || n > 20*5 {
			t.Errorf("%c: the view got %q", final, view)
		}
	}
}

func TestEndlessLinkReachesViewersInShortPieces(t *testing.T) {
	s := New(20, 5, 1000)
	live := write(s, "\x1b]8;id=1;http://a.test\a"+strings.Repeat("row\r\n", 500)).View
	for _, output := range [][]byte{live, s.Snapshot(nil, true)} {
		for piece := range strings.SplitSeq(string(output), "\x1b]8;;http://a.test") {
			if rows := strings.Count(piece, "row"); rows > 2*maxLinkRows {
				t.Fatalf("one link covers %d rows", rows)
			}
		}
	}
}

// FuzzWrite holds any bytes, cut anywhere and resized, to a checkpoint's promise.
func FuzzWrite(f *testing.F) {
	for n := range uint64(40) {
		var data []byte
		for _, st := range generate(rand.New(rand.NewPCG(n, 1)), allTokens, 0).Steps {
			data = append(data, st.Data...)
		}
		f.Add(data, uint16(n*7), uint8(n*11), uint8(n*5))
	}
	f.Fuzz(func(t *testing.T, data []byte, cut uint16, size, resize uint8) {
		i := int(cut) % (len(data) + 1)
		j := (i + len(data)) / 2
		c := script{2 + int(size&15), 1 + int(size>>5), 8, []step{
			{Data: data[:i]}, {Data: data[i:j]}, {Cols: 2 + int(resize&15), Rows: 1 + int(resize>>5)}, {Data: data[j:]},
		}}
		for _, at := range []int{1, 3} {
			if diff := resumes(c, at); diff != "" {
				t.Fatal(diff)
			}
		}
	})
}
