package screen

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"berth/backend/internal/testkit/loads"
)

func write(s *Screen, text string) Output {
	out := Output{Forward: true}
	s.Write([]byte(text), &out)
	return out
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %#v, want %#v", what, got, want)
	}
}

// eachRecording calls f with every recording of a real program, and its screen.
func eachRecording(t *testing.T, f func(t *testing.T, c script, want string)) {
	sizes, _ := filepath.Glob("../../../../shared/recordings/*/size.json")
	if len(sizes) == 0 {
		t.Skip("../shared/recordings is absent")
	}
	for _, path := range sizes {
		dir := filepath.Dir(path)
		t.Run(filepath.Base(dir), func(t *testing.T) {
			read := func(name string) []byte {
				data, err := os.ReadFile(filepath.Join(dir, name))
				must(t, err)
				return data
			}
			var size struct {
				Cols int `json:"columns"`
				Rows int `json:"screen_lines"`
			}
			must(t, json.Unmarshal(read("size.json"), &size))
			f(t, script{size.Cols, size.Rows, 1000, []step{{Data: read("alacritty.recording")}}}, string(read("screen.txt")))
		})
	}
}

func TestRecordingsGiveTheirScreens(t *testing.T) {
	eachRecording(t, func(t *testing.T, c script, want string) {
		want = strings.TrimRight(want, "\n")
		s, copied := c.screen(), c.screen()
		s.Write(c.Steps[0].Data, nil)
		copied.Write(s.Snapshot(nil, true), nil)
		equal(t, "directly", strings.TrimRight(s.Text(false), "\n"), want)
		equal(t, "through a snapshot", strings.TrimRight(copied.Text(false), "\n"), want)
	})
}

func TestRecordingsLookTheSameInXterm(t *testing.T) {
	xterm := startOracle(t)
	eachRecording(t, func(t *testing.T, c script, _ string) {
		want, _ := xterm(c)
		data := c.Steps[0].Data
		for _, cut := range []int{len(data) / 2, len(data)} {
			s := c.screen()
			s.Write(data[:cut], nil)
			viewer := play(s, []step{{Data: data[cut:]}})
			got, _ := xterm(viewer)
			equal(t, "the model", difference(describe(s), want), "")
			equal(t, "a viewer", difference(got, want), "")
		}
	})
}

func TestModesAndSplitOrWideCharactersSurviveAnAttach(t *testing.T) {
	xterm := startOracle(t)
	for _, c := range []struct {
		before, after string // a viewer attaches between them
		want          []string
	}{
		{"\x1b[?1002h\x1b[?1006h\x1b[?25l\x1b[2;4r", "", []string{"region 1 3", "true false 1002 1006"}},
		{"x\xe2\x80", "\xa6y", []string{"x…y∅"}},
		{"\U0001F680", "", []string{"cursor 2 0"}},
		{"\u2714", "\ufe0f", []string{"✔\ufe0f<∅", "cursor 2 0"}},
		{"", "\U0001FAE0", []string{"cursor 2 0"}},
		{"e\x1b[1m", "\u0301", []string{"e\u0301∅", "cursor 1 0"}},
		{"\x1b]0;\xe2\x9c", "\xb3 Claude Code\ahi", []string{"}hi∅"}},
	} {
		s := New(20, 5, 10)
		write(s, c.before)
		viewer := play(s, []step{{Data: []byte(c.after)}})
		got, _ := xterm(viewer)
		equal(t, c.before+c.after, difference(got, describe(s)), "")
		for _, want := range c.want {
			if !strings.Contains(got, want) {
				t.Errorf("%q then %q: no %q in\n%s", c.before, c.after, want, got)
			}
		}
	}
}

func TestLinksAndColoursSurviveASnapshot(t *testing.T) {
	s := New(10, 2, 10)
	write(s, "\x1b]8;id=1;https://a.test/x\aone\x1b]8;;\a\r\n\n\n\x1b]11;#102030\a")
	for _, want := range []string{"\x1b]8;;https://a.test/x\x1b\\one", "\x1b]11;rgb:1010/2020/3030\x1b\\"} {
		if got := string(s.Snapshot(nil, true)); !strings.Contains(got, want) {
			t.Errorf("no %q in %q", want, got)
		}
	}
}

func TestQueriesAreAnsweredOnceAndNotForwarded(t *testing.T) {
	for query, want := range map[string]string{
		"\x1b[6n":           "\x1b[2;3R",
		"\x1b[?6n":          "\x1b[?2;3R",
		"\x1b[5n":           "\x1b[0n",
		"\x1b[c":            "\x1b[?1;2c",
		"\x1b[>c":           "\x1b[>0;276;0c",
		"\x1b[>q":           "\x1bP>|Berth\x1b\\",
		"\x1b[18t":          "\x1b[8;5;20t",
		"\x1b[?2026$p":      "\x1b[?2026;2$y",
		"\x1b[?2004$p":      "\x1b[?2004;1$y",
		"\x1b[?2027$p":      "\x1b[?2027;1$y",
		"\x1b[?u":           "\x1b[?0u",
		"\x1b[14t":          "\x1b[4;95;180t",
		"\x1b[16t":          "\x1b[6;19;9t",
		"\x1b]4;0;?;1;?\a":  "\x1b]4;0;rgb:0000/0000/0000\a\x1b]4;1;rgb:abab/cdcd/efef\a",
		"\x1b]10;?;?\a":     "\x1b]10;rgb:1111/2222/3333\a\x1b]11;rgb:ffff/8080/0000\a",
		"\x1b[4$p":          "\x1b[4;2$y",
		"\x1bP$qm\x1b\\":    "\x1bP1$r0;4:3;38;2;1;2;3m\x1b\\",
		"\x1bP$qr\x1b\\":    "\x1bP1$r1;5r\x1b\\",
		"\x1b]10;?\a":       "\x1b]10;rgb:1111/2222/3333\a",
		"\x1b]11;?\x1b\\":   "\x1b]11;rgb:ffff/8080/0000\x1b\\",
		"\x1b]4;1;?\a":      "\x1b]4;1;rgb:abab/cdcd/efef\a",
		"\x1b]4;196;?\a":    "\x1b]4;196;rgb:ffff/0000/0000\a",
		"\x1b]7501;?\x1b\\": "\x1b]7501;?\x1b\\",
		// The clipboard and the title are never read.
		"\x1b]52;c;?\a": "", "\x1b[21t": "",
	} {
		s := New(20, 5, 0)
		s.SetCellSize(9, 19)
		s.SetColors(0x112233, 0, 0, [16]uint32{1: 0xabcdef})
		write(s, "\r\nab\x1b[?2004h\x1b[4:3;38;2;1;2;3m\x1b]11;rgb:ff/80/00\a\x1b]2;title\a")
		out := write(s, query)
		var got []byte
		if len(out.Replies) > 0 {
			got = out.Replies[0].Data // The keeper takes one reply for a place in the output.
		}
		equal(t, fmt.Sprintf("reply to %q", query), string(got), want)
		equal(t, fmt.Sprintf("view of %q", query), string(out.View), "")
		equal(t, "replies to a checkpoint", len(write(New(20, 5, 0), string(s.Checkpoint(nil))).Replies), 0)
	}
	equal(t, "end of a query", write(New(9, 9, 0), "ab\x1b[6ncd").Replies[0].End, 6)
}

func TestSignals(t *testing.T) {
	s := New(20, 5, 0)
	s.SetMachine("Host.example")
	out := write(s, "\x1b]7;file://other/tmp\a\x1b]0;✳ one\a\a\a\x1b]7;file://host/a%20b/c#d\x1b\\\x1b]7;file:///C:/x\a\x1b]7;nonsense\a"+
		"\x1b]9;4;1;50\a\x1b]133;D;0\a\x1b]7501;state=idle\x1b\\\x1b[22t\x1b]2;two\a\x1b[23t\x1b]2;cancelled\x18")
	equal(t, "signals", out.Signals, []Signal{
		{SignalTitle, 0, "✳ one"}, {SignalBell, 0, ""}, {SignalFolder, 7, "/a b/c#d"}, {SignalFolder, 7, "C:/x"},
		{SignalOSC, 9, "4;1;50"}, {SignalOSC, 133, "D;0"}, {SignalOSC, 7501, "state=idle"},
		{SignalTitle, 0, "two"}, {SignalTitle, 0, "✳ one"},
	})
	equal(t, "screen", s.Text(true), "")
}

func TestKittyFlagsFollowEachScreen(t *testing.T) {
	s := New(20, 5, 0)
	for _, c := range []struct {
		text string
		want int
	}{{"\x1b[>1u", 1}, {"\x1b[>5u", 5}, {"\x1b[=2;2u", 7}, {"\x1b[?1049h", 0}, {"\x1b[?1049l", 7}, {"\x1b[<u", 1}, {"\x1b[<9u", 0}} {
		write(s, c.text)
		equal(t, fmt.Sprintf("%q", c.text), s.Modes().KittyFlags, c.want)
	}
}

func TestNewRunStartsBelowOldOutputWithDefaultModes(t *testing.T) {
	s := New(20, 4, 10)
	write(s, "one\r\ntwo\r\nthree\x1b[A\x1b[>1u\x1b[?1049h\x1b[?1002;1006;2004h\x1b[?25l\x1b[2;3r\x1b[41m\x1b(0vim\x1b]0;half")
	s.EndRun()
	write(s, "$ ls")
	fresh := New(20, 4, 10)
	write(fresh, "one\r\ntwo\r\nthree\r\n$ ls")
	equal(t, "state", difference(string(s.Snapshot(nil, true)), string(fresh.Snapshot(nil, true))), "")
}

func TestTextAndSearchJoinSoftWraps(t *testing.T) {
	s := New(6, 3, 10)
	write(s, "first  \r\nan Error here\r\n\ta\r\n世界世界\r\nend")
	equal(t, "all", s.Text(true), "first\nan Error here\n     a\n世界世界\nend\n")
	equal(t, "rows", s.Rows(), []string{"世界世", "界", "end"})
	wrapped := []Match{{2, 2, "an Error here", 1}}
	equal(t, "literal", s.Search(Literal("Error h"), 0), wrapped)
	equal(t, "case", s.Search(Literal("error"), 0), nil)
	equal(t, "limit", s.Search(Literal("r"), 1), []Match{{1, 0, "first", 0}})
	write(s, "\x1b[?1049h\x1b[2HError")
	equal(t, "alternate screen", s.Search(Literal("Error"), 0), []Match{{2, -1, "an Error here", 1}, {5, 1, "Error", 4}})
}

func TestSearchFindsWhatTheExpressionDoes(t *testing.T) {
	s := New(loads.Cols, loads.Rows, 2000)
	s.Write(slices.Concat(loads.Plain.Lines(900, 1), loads.Colour.Lines(900, 2), loads.CJK.Lines(100, 3)), nil)
	write(s, "sOCKeT É\r\n")
	lines := strings.Split(s.Text(true), "\n")
	for _, pattern := range []string{
		`(?i)socket`, `(?i)T é`, `warn(ing)? cache`, `retry|timeout`, `^json`, `(yaml )+http`, `id=\d{4}`, `あ.`, `(?:zzz)*file$`,
		`(?i:WARN) +id|path (?i:USER)`, `\bsrc (lib|)`, `c[aA]che`,
	} {
		re := regexp.MustCompile(pattern)
		var got, want []int
		for i, line := range lines {
			if re.MatchString(line) {
				want = append(want, i+1)
			}
		}
		for _, m := range s.Search(Regexp(re), 0) {
			got = append(got, m.Line)
		}
		if equal(t, pattern, got, want); len(want) == 0 {
			t.Errorf("%s matches nothing, so it tests nothing", pattern)
		}
	}
}

func TestScrollbackKeepsItsLastLinesThroughFloodsAndCompaction(t *testing.T) {
	const limit = 1500
	s := New(loads.Cols, 2, limit)
	data := loads.Colour.Lines(4*limit, 1)
	s.Write(data, nil)
	lines := strings.SplitAfter(string(data), "\n")
	for _, keep := range []int{limit, limit, 100} {
		s.SetScrollback(keep)
		want := New(loads.Cols, 2, keep)
		write(want, strings.Join(lines[len(lines)-keep-2:], ""))
		equal(t, "scrollback", difference(string(s.Snapshot(nil, true)), string(want.Snapshot(nil, true))), "")
		s.Compact()
	}
}

func TestFaint(t *testing.T) {
	s := New(9, 2, 0)
	write(s, "a\x1b[2mb")
	equal(t, "faint", []bool{s.Faint(0, 0), s.Faint(1, 0), s.Faint(9, 0), s.Faint(0, -1)}, []bool{false, true, false, false})
}
