// Package loads makes the terminal output that benchmarks measure. It is seeded,
// and varied enough that compression gains about what it does on real logs.
package loads

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// The size of terminal that the loads are made for.
const (
	Cols = 120
	Rows = 40
)

// A Load is one kind of output.
type Load struct {
	Name string
	unit func(dst []byte, rng *rand.Rand) []byte // one line, or one frame
}

// The loads.
var (
	Plain  = Load{"plain", plainLine}
	Colour = Load{"colour", colourLine}
	CJK    = Load{"cjk", cjkLine}
	Redraw = Load{"redraw", frame}
	All    = []Load{Plain, Colour, CJK, Redraw}
)

// Bytes returns at least size bytes of the load.
func (l Load) Bytes(size int) (out []byte) {
	for rng := rand.New(rand.NewPCG(1, 1)); len(out) < size; {
		out = l.unit(out, rng)
	}
	return out
}

// Lines returns n lines of the load, different for each seed.
func (l Load) Lines(n int, seed uint64) (out []byte) {
	rng := rand.New(rand.NewPCG(seed, 1))
	for range n {
		out = l.unit(out, rng)
	}
	return out
}

var words = strings.Fields(`request response handler worker queue cache index commit branch module
	package import export build compile link test passed failed skipped retry timeout connect listen
	accept closed opened reading writing parsed token stream buffer socket client server config value
	option result error warning pending running started stopped update delete insert select schema
	the a of in to for with from on at is was not and src lib main util json yaml http user file path`)

func word(rng *rand.Rand) string { return words[rng.IntN(len(words))] }

// plainLine is a log line of about 100 columns.
func plainLine(dst []byte, rng *rand.Rand) []byte {
	end := len(dst) + 80 + rng.IntN(30)
	dst = fmt.Appendf(dst, "2026-03-14T09:%02d:%02d.%03dZ %s id=%08x", rng.IntN(60), rng.IntN(60), rng.IntN(1000),
		[]string{"INFO ", "DEBUG", "WARN "}[rng.IntN(3)], rng.Uint32())
	for len(dst) < end {
		dst = append(append(dst, ' '), word(rng)...)
	}
	return append(dst, "\r\n"...)
}

func appendColour(dst []byte, rng *rand.Rand) []byte {
	switch rng.IntN(4) {
	case 0:
		return fmt.Appendf(dst, "\x1b[38;5;%dm", rng.IntN(256))
	case 1:
		n := rng.IntN(32)
		return fmt.Appendf(dst, "\x1b[38;2;%d;%d;%dm", 255-n*5, n*8, 90+n*37%160)
	}
	return fmt.Appendf(dst, "\x1b[%d;%dm", rng.IntN(2), 31+rng.IntN(7))
}

// colourLine is about 100 columns with a new colour for every word.
func colourLine(dst []byte, rng *rand.Rand) []byte {
	for n := 80 + rng.IntN(30); n > 0; {
		w := word(rng)
		dst = append(append(appendColour(dst, rng), w...), ' ')
		n -= len(w) + 1
	}
	return append(dst, "\x1b[0m\r\n"...)
}

// cjkLine is about 100 columns of Chinese, Japanese, Korean and emoji.
func cjkLine(dst []byte, rng *rand.Rand) []byte {
	for range 40 + rng.IntN(15) {
		switch n := rng.IntN(40); {
		case n < 20:
			dst = append(dst, string(0x4e00+rng.Int32N(3000))...)
		case n < 28:
			dst = append(dst, string(0x3042+rng.Int32N(80))...)
		case n < 33:
			dst = append(dst, string(0xac00+rng.Int32N(2000))...)
		case n < 36:
			dst = append(dst, string(0x1f600+rng.Int32N(64))...)
		case n < 37:
			dst = append(dst, "✔\ufe0f"...)
		default:
			dst = append(dst, ' ')
		}
	}
	return append(dst, "\r\n"...)
}

// frame draws every row of the screen again, as a system monitor does.
func frame(dst []byte, rng *rand.Rand) []byte {
	dst = append(dst, "\x1b[?25l"...)
	for y := 1; y <= Rows; y++ {
		dst = fmt.Appendf(dst, "\x1b[%d;1H\x1b[48;5;%dm│%7d ", y, 232+y%2*3, rng.IntN(1e6))
		for range 4 {
			dst = fmt.Appendf(appendColour(dst, rng), "%-9s %-9s %4.1f ", word(rng), word(rng), rng.Float64()*99)
		}
		dst = append(dst, "│\x1b[0m\x1b[K"...)
	}
	return append(dst, "\x1b[?25h"...)
}
