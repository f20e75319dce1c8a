package screen

import "sync"

//go:generate go run ./widthgen

// widths holds two bits for each code point, and pictographs one. New fills it, so that commands
// which make no screen don't pay for it.
var widths [0x110000 / 4]byte

var pictographs [0x20000 / 8]byte

var loadWidths = sync.OnceFunc(func() {
	// Stored as width^1: the pages of unassigned planes are never touched.
	for i := 0; i < len(widthSteps); i += 2 {
		if w := byte(widthSteps[i+1]); w != 1 {
			for r := widthSteps[i]; r < widthSteps[i+2]; r++ {
				widths[r>>2] |= (w ^ 1) << (r & 3 * 2)
			}
		}
	}
	for i := 0; i < len(pictographRanges); i += 2 {
		for r := pictographRanges[i]; r < pictographRanges[i+1]; r++ {
			pictographs[r>>3] |= 1 << (r & 7)
		}
	}
})

func isPictograph(r rune) bool { return r < 0x20000 && pictographs[r>>3]>>(r&7)&1 != 0 }

func runeWidth(r rune) int { return int(widths[r>>2]>>(r&3*2)&3 ^ 1) }

// A charset is the final byte that designates it; 0 is ASCII.
type charset byte

const nationalSlots = "#@[\\]^_`{|}~"

// national lists what each national set shows in place of nationalSlots.
var national = map[charset]string{
	'A': "£@[\\]^_`{|}~",
	'4': "£¾i½|^_`¨f¼´",
	'5': "#@ÄÖÅÜ_éäöåü", 'C': "#@ÄÖÅÜ_éäöåü",
	'6': "#ÄÆØÅÜ_äæøåü", 'E': "#ÄÆØÅÜ_äæøåü",
	'7': "#ÉÄÖÅÜ_éäöåü", 'H': "#ÉÄÖÅÜ_éäöåü",
	'K': "#§ÄÖÜ^_`äöüß",
	'Q': "#àâçêî_ôéùèû",
	'R': "£à°ç§^_`éùè¨",
	'Y': "£§°çé^_ùàòèì",
	'Z': "£§¡Ñ¿^_`°ñç~",
	'=': "ùàéçêîèôäöüû",
}

// charsets maps ASCII to what each set shows; 0 leaves a character as it is.
var charsets = func() (all [128]*[128]rune) {
	add := func(c charset, from, to string) {
		all[c] = new([128]rune)
		for i, r := range []rune(to) {
			all[c][from[i]] = r
		}
	}
	add('0', "`abcdefghijklmnopqrstuvwxyz{|}~", "◆▒␉␌␍␊°±␤␋┘┐┌└┼⎺⎻─⎼⎽├┤┴┬│≤≥π≠£·")
	for c, to := range national {
		add(c, nationalSlots, to)
	}
	return all
}()

// shifts are the sequences that make G0 to G3 current.
var shifts = [4]string{"\x0f", "\x0e", "\x1bn", "\x1bo"}

func appendDesignate(dst []byte, g int, c charset) []byte {
	if c == 0 {
		c = 'B'
	}
	return append(dst, esc, '('+byte(g), byte(c))
}
