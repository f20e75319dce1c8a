package screen

import (
	"strings"
	"unicode/utf8"
)

// Characters that are printed one straight after another can share a cell. The
// rules are here and in widthgen's TypeScript, and the two must agree.

const (
	joiner        = 0x200d
	emojiSelector = 0xfe0f

	// separator is a sequence that does nothing, and so only ends a cluster.
	separator = "\x1b\\"
)

// A cluster is what a cell's characters so far allow to follow.
type cluster uint8

const (
	plainCluster cluster = iota
	keycap               // a digit, # or *, which the emoji selector widens
	halfFlag             // one regional indicator
	emoji
	emojiJoiner // an emoji that ends in the joiner
)

func isRegional(c rune) bool { return c >= 0x1f1e6 && c <= 0x1f1ff }
func isSkinTone(c rune) bool { return c >= 0x1f3fb && c <= 0x1f3ff }

func startCluster(c rune) cluster {
	switch {
	case c >= '0' && c <= '9', c == '#', c == '*':
		return keycap
	case isPictograph(c):
		return emoji
	case isRegional(c):
		return halfFlag
	}
	return plainCluster
}

// takes reports whether c joins the cluster and makes it two cells wide.
// Other characters of no width join it too, and leave its width alone.
func (k cluster) takes(c rune) bool {
	switch {
	case c == emojiSelector:
		return k == keycap || k >= emoji
	case isSkinTone(c):
		return k >= emoji
	case isRegional(c):
		return k == halfFlag
	}
	return k == emojiJoiner && isPictograph(c)
}

// after is the cluster once c has joined it.
func (k cluster) after(c rune) cluster {
	if k < emoji {
		return plainCluster
	}
	return pick(c == joiner, emojiJoiner, emoji)
}

// clings reports whether c can join a cluster that does not end in the joiner.
func clings(c rune) bool { return c == emojiSelector || isSkinTone(c) || isRegional(c) }

// nextCell measures the cell that text starts with. Marks with nothing before them have no width.
func nextCell(text []byte) (size, width int) {
	c, size := utf8.DecodeRune(text)
	width = runeWidth(c)
	for k := startCluster(c); size < len(text) && text[size] >= utf8.RuneSelf; {
		next, n := utf8.DecodeRune(text[size:])
		if k.takes(next) {
			width = 2
		} else if runeWidth(next) > 0 {
			break
		}
		k, size = k.after(next), size+n
	}
	return size, width
}

// clusterAt describes the cell that starts at x.
func (r *row) clusterAt(x int) cluster {
	c := r.cells[x]
	if c < narrow {
		return startCluster(rune(c))
	}
	k := startCluster(r.runes[x])
	if isMarked(c) {
		last, _ := utf8.DecodeLastRuneInString(r.marks[x])
		k = k.after(last)
	}
	return k
}

// seam reports whether the text of the cell at x, read on from the cell before
// it, would be taken for part of that one.
func (r *row) seam(x int) bool {
	if x == 0 || r.cells[x] < narrow || r.cells[x] == tail {
		return false
	}
	return r.clusterAt(x - pick(r.cells[x-1] == tail, 2, 1)).takes(r.runes[x])
}

// unwidened reports whether the cell at x is narrow in spite of an emoji selector.
func (r *row) unwidened(x int) bool {
	return r.cells[x] == narrow|marked && strings.ContainsRune(r.marks[x], emojiSelector)
}

// widen makes a wide cell of the narrow one at x.
func (r *row) widen(x int) { r.cells[x], r.cells[x+1] = wide|marked, tail }

// extend adds c to the cluster just printed, if it belongs there. If it does not
// and a viewer might think so, the viewer is told.
func (s *Screen) extend(c rune) bool {
	r, x := s.lines[s.y], s.x-s.join
	if s.join == 0 || !r.clusterAt(x).takes(c) {
		if s.join == 0 && (clings(c) || s.joinerSent && isPictograph(c)) {
			s.separate()
		}
		return false
	}
	atMargin := s.join == 1 && s.x == s.cols
	if s.mode.noClusters || s.join == 1 && s.mode.insert || atMargin && s.mode.noWrap {
		s.separate()
		return false
	}
	if !r.mark(s.x, c) {
		s.drop()
		s.join = 0
		return true
	}
	if atMargin {
		s.wrapCluster()
	} else if s.join == 1 {
		r.widen(x)
		s.printed(r, x, x+2)
	}
	s.join = 2
	return true
}

func (s *Screen) separate() {
	s.before()
	s.send(separator)
	s.join, s.joinerSent = 0, false
}

// wrapCluster moves a cluster that has grown too wide for the last column to the
// next row. xterm.js can copy it from the wrong row, so viewers get it anew.
func (s *Screen) wrapCluster() {
	r, x := s.lines[s.y], s.cols-1
	base, marks := r.runes[x], r.marks[x]
	s.drop()
	s.settle()
	s.send(filler + "\r" + string(base) + marks)
	s.makeRoom(2)
	r = s.lines[s.y]
	r.put(0, base, 1)
	for _, m := range marks {
		r.mark(1, m)
	}
	r.widen(0)
	s.printed(r, 0, 2)
}
