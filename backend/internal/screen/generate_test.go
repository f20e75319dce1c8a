package screen

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

var (
	cases = flag.Int("cases", 400, "how many scripts each property tries")
	seed  = flag.Uint64("seed", 1, "the first script's seed")
)

// Tokens for scripts. In a template, # is a small number or none, and * a byte's value.
var (
	textTokens = []string{
		"a", "bc", "hello ", "the quick brown fox jumps", "  ", "qx#[|", "é", "…─", "\r\n", "\r\n", "\n", "\r", "\t",
		"\x1b[m", "\x1b[31m", "\x1b[1;44m", "\x1b[7m",
	}
	wideTokens    = []string{"世", "世界語", "🚀", "🫠"}
	markTokens    = []string{"e\u0301", "✔\ufe0f", "\u0301", "👩\u200d💻"}
	clusterTokens = []string{"⚠", "\ufe0f", "\u200d", "👍", "🏽", "🇩", "🇩🇪", "1", "\u20e3", "☝🏽", "❤\ufe0f\u200d🔥", "\u00ad", "\x1b[?2027l", "\x1b[?2027h"}
	controlTokens = []string{
		"\b", "\v", "\a", "\x00", "\x0e", "\x0f", "\x1b7", "\x1b8", "\x1bD", "\x1bE", "\x1bH", "\x1bM", "\x1b=", "\x1b>",
		"\x1b(0", "\x1b(B", "\x1b)0", "\x1b*A", "\x1b+K", "\x1b(4", "\x1b-R", "\x1bn", "\x1bo", "\x1b~", "\x1b%G", "\x1b[?2h",
		"\x1b[#A", "\x1b[#B", "\x1b[#C", "\x1b[#D", "\x1b[#E", "\x1b[#F", "\x1b[#G", "\x1b[#;#H", "\x1b[#;#f", "\x1b[#I",
		"\x1b[#Z", "\x1b[#`", "\x1b[#a", "\x1b[#d", "\x1b[#e", "\x1b[g", "\x1b[3g", "\x1b[s", "\x1b[u", "\x1b[#;#r", "\x1b[r",
		"\x1b[J", "\x1b[2J", "\x1b[3J", "\x1b[?J", "\x1b[K", "\x1b[1K", "\x1b[?K", "\x1b[#X", "\x1b[#@", "\x1b[#P", "\x1b[2K",
		"\x1b[#L", "\x1b[#M", "\x1b[1\"q", "\x1b[0\"q", "\x1b[!p", "\x1b[2 q", "\x1b[5 q", "\x1b[0 q",
		"\x1b[4h", "\x1b[4l", "\x1b[?6h", "\x1b[?6l", "\x1b[?7l", "\x1b[?7h", "\x1b[?45h", "\x1b[?1;2004h", "\x1b[?1;1004l",
		"\x1b[?1002;1006h", "\x1b[?1000l", "\x1b[?1003;1016;1004h", "\x1b[?9h", "\x1b[?25l", "\x1b[?25h", "\x1b[?12h",
		"\x1b[?2026h", "\x1b[?2026l", "\x1b[?1049h", "\x1b[?1049l", "\x1b[?1048h", "\x1b[?1048l", "\x1b[20h", "\x1b[20l",
		"\x1b[#;#;#m", "\x1b[*m", "\x1b[38;5;*m", "\x1b[48;2;*;*;*;3m", "\x1b[38:2::*:*:*m", "\x1b[48:5:*m", "\x1b[38;2:*:*:*:*m",
		"\x1b[38;#;#;#;#m", "\x1b[38;5:*m", "\x1b[4:#m", "\x1b[4;58;5;*m", "\x1b[59m", "\x1b[24m", "\x1b[39;49m", "\x1b[22;27m", "\x1b[93;104m",
		"\x1b]8;;http://a.test/#\x1b\\", "\x1b]8;id=x;http://b.test\a", "\x1b]8;;\x1b\\", "\x1b]8;;\a",
		"\x1b]0;✳ title\a", "\x1b]52;c;?\a", "\x1b]133;A\x1b\\", "\x1b]11;?\a", "\x1b]4;1;rgb:1/2/3\a", "\x1bP$qm\x1b\\",
		"\x1b_Gi=1\x1b\\", "\x1b[6n", "\x1b[c", "\x1b[?2026$p", "\x1b[22t", "\x1b[23t", "\x1b[>4;2m",
	}
	// cornerTokens lead to the states where the model departs from xterm.js.
	cornerTokens = []string{
		"\x1b[1J", "\x1b[?1J", "\x1b[?2J", "\x1b[?1K", "\x1b[#S", "\x1b[#T", "\x1b[# @", "\x1b[# A", "\x1b[#'}", "\x1b[#'~", "\x1b#8", "\x1bc",
		"\x1b[#b", "x\x1b[#b", "\x1b[?47h", "\x1b[?47l", "\x1b[?1047h", "\x1b[# q", "\x1b[99999999999L", "\x1b[2147483647b", "\x1b[2000000000S",
		"\x1b]133;A\a", "\x1b]133;C\a", "\x1b]133;D;0\a", "\x1b]133;D;137\a", "\x1b[>#u", "\x1b[=#;#u", "\x1b[<#u", "\x1b[1;2;221m", "\x1b[2J\x1b[3J",
	}
	brokenTokens = []string{
		"\x1b", "\x1b[", "\x1b[1", "\x1b]", "\x1bP", "\x1b(", "\x1b[1?h", "\x1b[ 1q", "\x1b[2\n;3H", "\x18", "\x7f", "\xff", "\x80", "\xe2\x80", "\xc0\xaf",
		"\xed\xa0\x80", "\xf0\x9f", "\ufeff", "\ufffd", "\u009b", "\u009c", "\u0084", "\u0085", "\u009d", "\u0099", "\x1b^", ";", ":",
	}
	allTokens = slices.Concat(textTokens, textTokens, textTokens, wideTokens, wideTokens, wideTokens, markTokens, clusterTokens, clusterTokens, controlTokens, cornerTokens, brokenTokens)
)

// generate makes a script of tokens, with one resize in about resizeEvery steps.
func generate(rng *rand.Rand, tokens []string, resizeEvery int) script {
	size := func() (int, int) { return 2 + rng.IntN(18), 1 + rng.IntN(7) }
	c := script{Scrollback: []int{0, 3, 12, 1000}[rng.IntN(4)]}
	c.Cols, c.Rows = size()
	// Drawing on a few tokens makes their rare meetings common.
	few := make([]string, 4+rng.IntN(40))
	for i := range few {
		few[i] = tokens[rng.IntN(len(tokens))]
	}
	for range 1 + rng.IntN(120) {
		var st step
		if resizeEvery > 0 && rng.IntN(resizeEvery) == 0 {
			st.Cols, st.Rows = size()
		} else {
			st.Data = fillIn(rng, few[rng.IntN(len(few))])
		}
		c.Steps = append(c.Steps, st)
	}
	return c
}

func fillIn(rng *rand.Rand, template string) (data []byte) {
	if !strings.HasPrefix(template, "\x1b[") && !strings.HasPrefix(template, "\x1b]") {
		return []byte(template)
	}
	for _, c := range []byte(template) {
		switch {
		case c == '*':
			data = fmt.Append(data, rng.IntN(pick(rng.IntN(2) == 0, 60, 256)))
		case c != '#':
			data = append(data, c)
		case rng.IntN(4) > 0:
			data = fmt.Append(data, rng.IntN(pick(rng.IntN(3) > 0, 6, 24)))
		}
	}
	return data
}

// forAll checks a property, which returns what is wrong or nothing, and shrinks
// the first script that fails.
func forAll(t *testing.T, tokens []string, resizeEvery int, property func(script, *rand.Rand) string) {
	t.Helper()
	for n := *seed; n < *seed+uint64(*cases); n++ {
		check := func(c script) string { return property(c, rand.New(rand.NewPCG(n, 2))) }
		c := generate(rand.New(rand.NewPCG(n, 1)), tokens, resizeEvery)
		if check(c) == "" {
			continue
		}
		for before := 0; before != len(c.Steps); {
			before = len(c.Steps)
			for i := before - 1; i >= 0; i-- {
				smaller := c
				if smaller.Steps = slices.Delete(slices.Clone(c.Steps), i, i+1); check(smaller) != "" {
					c = smaller
				}
			}
		}
		t.Fatalf("seed %d: %v\n%s", n, c, check(c))
	}
}

// recut joins a script's output and cuts it again, anywhere.
func recut(c script, rng *rand.Rand) script {
	var steps []step
	var data []byte
	longest := []int{1, 7, 60, 1000}[rng.IntN(4)]
	flush := func() {
		for len(data) > 0 {
			n := min(1+rng.IntN(longest), len(data))
			steps, data = append(steps, step{Data: data[:n:n]}), data[n:]
		}
	}
	for _, st := range c.Steps {
		if data = append(data, st.Data...); st.Cols > 0 {
			flush()
			steps = append(steps, st)
		}
	}
	flush()
	c.Steps = steps
	return c
}
