package screen

import "slices"

const maxKittyStack = 16

func (b *buffer) kittyFlags() int {
	if len(b.kitty) == 0 {
		return 0
	}
	return b.kitty[len(b.kitty)-1]
}

func (s *Screen) sendKitty(flags int) {
	if s.forward {
		s.out.View = appendKitty(s.out.View, flags)
	}
}

func appendKitty(dst []byte, flags int) []byte {
	return append(appendInt(append(dst, "\x1b[="...), flags), 'u')
}

// setKitty follows a program's wishes for the kitty keyboard protocol. The stacks
// are the host's, and viewers get only the flags that are in force.
func (s *Screen) setKitty(op byte) {
	old := s.kittyFlags()
	flags := int(s.params[0]) & 31
	switch op {
	case '>':
		if len(s.kitty) == maxKittyStack {
			s.kitty = slices.Delete(s.kitty, 0, 1)
		}
		s.kitty = append(s.kitty, flags)
	case '<':
		s.kitty = s.kitty[:max(len(s.kitty)-s.param(0, 1), 0)]
	default:
		if len(s.kitty) == 0 {
			s.kitty = append(s.kitty, 0)
		}
		switch top := &s.kitty[len(s.kitty)-1]; s.param(1, 1) {
		case 1:
			*top = flags
		case 2:
			*top |= flags
		case 3:
			*top &^= flags
		}
	}
	if now := s.kittyFlags(); now != old {
		s.sendKitty(now)
	}
}
