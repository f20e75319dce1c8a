package cli

import "strings"

// controlKey reads a key such as "ctrl-]". Those that are also Esc, Tab, Enter or Backspace are left out.
func controlKey(name string) (byte, error) {
	key, ok := strings.CutPrefix(strings.ReplaceAll(strings.ToLower(name), "+", "-"), "ctrl-")
	if !ok || len(key) != 1 || !strings.Contains(`abcdefgklnopqrstuvwxyz\]^_`, key) {
		return 0, usagef("%q is no detach key: write ctrl- and one of \\ ] ^ _ or a letter other than h, i, j and m", name)
	}
	return key[0] & 0x1f, nil
}

// keyWatcher finds the detach key in what is typed. Within a bracketed paste that byte is text:
// detaching there would hand the rest of the paste to the outer shell.
type keyWatcher struct {
	detach  byte
	last    [6]byte
	pasting bool
}

// scan returns what comes before the detach key, and whether there was one.
func (w *keyWatcher) scan(typed []byte) (input []byte, detach bool) {
	for i, b := range typed {
		if b == w.detach && !w.pasting {
			return typed[:i], true
		}
		copy(w.last[:], w.last[1:])
		w.last[len(w.last)-1] = b
		switch string(w.last[:]) {
		case "\x1b[200~":
			w.pasting = true
		case "\x1b[201~":
			w.pasting = false
		}
	}
	return typed, false
}
