package screen

import "fmt"

// The view is the input, copied in long spans. A handler that wants otherwise
// calls drop, before or after, and then sends what it wants.

// drop leaves the current token out of the view.
func (s *Screen) drop() {
	s.before()
	s.from = s.end
}

// before puts what is sent next ahead of the current token.
func (s *Screen) before() { s.flush(s.at) }

// after puts what is sent next behind the current token.
func (s *Screen) after() { s.flush(s.end) }

func (s *Screen) flush(to int) {
	if s.forward && s.from < to {
		s.out.View = append(s.out.View, s.src[s.from:to]...)
		s.from = to
	}
}

func (s *Screen) send(text string) {
	if s.forward {
		s.out.View = append(s.out.View, text...)
	}
}

func (s *Screen) sendPen(p pen) {
	if s.forward {
		s.out.View = appendSGR(s.out.View, pen{}, p, true)
	}
}

func (s *Screen) sendLink(link string) {
	if s.forward {
		s.out.View = appendLink(s.out.View, link)
	}
}

func (s *Screen) sendMove(x, y int) {
	if s.forward {
		s.out.View = s.appendMove(s.out.View, x, y)
	}
}

// appendMove appends a move to a place on the screen, whatever the origin mode.
func (s *Screen) appendMove(dst []byte, x, y int) []byte {
	if s.mode.origin {
		y -= s.top
	}
	return appendCUP(dst, x, y)
}

func appendCUP(dst []byte, x, y int) []byte {
	return append(appendInt(appendCSI(dst, y+1, ';'), x+1), 'H')
}

// settle ends a pending wrap, in the model and in the view.
func (s *Screen) settle() {
	s.restrict()
	s.sendMove(s.x, s.y)
}

// count returns the first parameter, at most limit. xterm.js loops over the
// whole count, so the view gets the limit too.
func (s *Screen) count(limit int, final byte) int {
	n := s.param(0, 1)
	if n <= limit {
		return n
	}
	if s.drop(); s.forward {
		s.out.View = appendCSI(s.out.View, limit, final)
	}
	return limit
}

// reply answers the current token, which viewers then never see.
func (s *Screen) reply(format string, args ...any) {
	if s.drop(); s.out != nil {
		s.out.Replies = append(s.out.Replies, Reply{s.offset + s.end, fmt.Appendf(nil, format, args...)})
	}
}
