package screen

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// play runs steps in the model, and returns the life of a viewer who attaches first.
func play(s *Screen, steps []step) (viewer script) {
	attach := func() {
		viewer = script{s.cols, s.rows, s.history.limit, []step{{Data: s.Snapshot(nil, false)}}}
	}
	attach()
	for _, st := range steps {
		out := Output{Forward: true}
		if st.Cols > 0 && s.Resize(st.Cols, st.Rows) {
			attach()
			continue
		}
		s.Write(st.Data, &out)
		viewer.Steps = append(viewer.Steps, step{st.Cols, st.Rows, out.View})
	}
	return viewer
}

func (c script) screen() *Screen { return New(c.Cols, c.Rows, c.Scrollback) }

// Given the program's own bytes, xterm.js draws what the model does, outside
// the corners where the model departs from it on purpose.
func TestModelDrawsAsXtermDoes(t *testing.T) {
	xterm := startOracle(t)
	without := func(tokens []string, parts ...string) []string {
		return slices.DeleteFunc(slices.Clone(tokens), func(token string) bool {
			return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(token, part) })
		})
	}
	// Each set leaves out one of the ingredients of every corner.
	plain := without(controlTokens, "[?104", "\x1b7", "\x1b8", "[s", "[u", "[?K", "[?J")
	for name, tokens := range map[string][]string{
		"controls": slices.Concat(textTokens, textTokens, markTokens[:1], plain),
		"wide":     slices.Concat(textTokens, wideTokens, wideTokens, wideTokens, markTokens[3:], without(plain, "@", "?7l", "K", "J")),
		"saving":   slices.Concat(textTokens, without(controlTokens, "m", "]8", "K", "J", "!p", "\x1b(", "\x1b)", "\x1b*", "\x1b+", "\x1b-", "?6h")),
		"broken":   slices.Concat(textTokens[:5], brokenTokens, []string{"\r\n", "\x1b[31m", "\x1b[2;2H"}),
	} {
		t.Run(name, func(t *testing.T) {
			forAll(t, tokens, 0, func(c script, rng *rand.Rand) string {
				s := c.screen()
				play(s, recut(c, rng).Steps)
				var whole []byte
				for _, st := range c.Steps {
					whole = append(whole, st.Data...)
				}
				c.Steps = []step{{Data: whole}}
				want, _ := xterm(c)
				return difference(describe(s), want)
			})
		})
	}
}

// unpaintable reports whether a snapshot met the one row that it cannot recreate:
// every cell is what is left of a broken wide character. Its last cell is then plain.
func unpaintable(snapshot []byte, cols int) bool {
	return strings.Contains(string(snapshot), fmt.Sprintf("%s\x1b[%dG ", filler, cols))
}

func viewerAgrees(xterm oracle) func(script, *rand.Rand) string {
	return func(c script, rng *rand.Rand) string {
		c = recut(c, rng)
		for _, at := range []int{0, rng.IntN(len(c.Steps) + 1), len(c.Steps)} {
			s := c.screen()
			play(s, c.Steps[:at])
			viewer := play(s, c.Steps[at:])
			if unpaintable(viewer.Steps[0].Data, viewer.Cols) {
				continue
			}
			got, replies := xterm(viewer)
			if replies != "" {
				return fmt.Sprintf("the viewer answered %q", replies)
			}
			if diff := difference(got, describe(s)); diff != "" {
				return fmt.Sprintf("attached after %d of %d, and got %v\n%s", at, len(c.Steps), viewer, diff)
			}
		}
		return ""
	}
}

func TestSnapshotAndRestDrawTheWhole(t *testing.T) {
	forAll(t, allTokens, 0, viewerAgrees(startOracle(t)))
}

func TestViewerAgreesAcrossResizes(t *testing.T) {
	forAll(t, allTokens, 12, viewerAgrees(startOracle(t)))
}

// hostState adds to describe what viewers don't share, or the oracle can't see.
func hostState(s *Screen) string {
	// A needless separator depends on where a line once wrapped. The rows show any that was needed.
	checkpoint := strings.ReplaceAll(string(s.Checkpoint(nil)), separator, "")
	return fmt.Sprintf("%s\n%q\n%v %q\n%v", describe(s), checkpoint, s.Modes(), s.Title(), s.RowsAround(Place{}, 0, 1e6))
}

// hidesBlanks reports the one loss that Checkpoint admits to.
func hidesBlanks(s *Screen) bool {
	for _, line := range s.history.each(lineQuery{to: math.MaxInt64, withRuns: true}) {
		shown := 0
		for start, row := range line.wrap(s.cols) {
			shown = start + row.cells
		}
		if shown < line.cells {
			return true
		}
	}
	return false
}

// resumes checks that a checkpoint after some steps, and the rest, equal the whole.
func resumes(c script, at int) string {
	whole := c.screen()
	play(whole, c.Steps[:at])
	resumed := New(whole.cols, whole.rows, c.Scrollback)
	checkpoint := whole.Checkpoint(nil)
	if unpaintable(checkpoint, whole.cols) || hidesBlanks(whole) {
		return ""
	}
	resumed.Write(checkpoint, nil)
	play(whole, c.Steps[at:])
	play(resumed, c.Steps[at:])
	if diff := difference(hostState(resumed), hostState(whole)); diff != "" {
		return fmt.Sprintf("resumed after %d of %v\n%s", at, c, diff)
	}
	return ""
}

func TestCheckpointAndRestEqualTheWhole(t *testing.T) {
	forAll(t, allTokens, 25, func(c script, rng *rand.Rand) string {
		c = recut(c, rng)
		for range 6 {
			if diff := resumes(c, rng.IntN(len(c.Steps)+1)); diff != "" {
				return diff
			}
		}
		return ""
	})
}

func TestCutsChangeNothing(t *testing.T) {
	run := func(c script) string {
		s := c.screen()
		var out Output
		var replies []string
		written := 0
		for _, st := range c.Steps {
			out.Replies = nil
			s.Write(st.Data, &out)
			for _, r := range out.Replies {
				replies = append(replies, fmt.Sprintf("%d %q", written+r.End, r.Data))
			}
			written += len(st.Data)
		}
		return fmt.Sprint(hostState(s), "\n", replies, "\n", out.Signals)
	}
	forAll(t, allTokens, 0, func(c script, rng *rand.Rand) string {
		return difference(run(recut(c, rng)), run(recut(c, rng)))
	})
}
