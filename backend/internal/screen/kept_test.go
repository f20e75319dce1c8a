package screen

import (
	"fmt"
	"strings"
	"testing"
)

const (
	prompt  = "\x1b]133;A\a$ "
	command = "\r\n\x1b]133;C\a"
)

func numbered(format string, n int) string {
	var b strings.Builder
	for i := range n {
		fmt.Fprintf(&b, format+"\r\n", i+1)
	}
	return b.String()
}

func allText(s *Screen) string { return strings.TrimRight(s.Text(true), "\n") }

func plain(text string) string { return strings.TrimRight(strings.ReplaceAll(text, "\r", ""), "\n") }

func TestNarrowingToNothingAndBackKeepsEveryLine(t *testing.T) {
	s, text := New(120, 40, 2000), numbered("%080d", 2000)
	write(s, text)
	for _, size := range [][2]int{{60, 40}, {9, 40}, {2, 40}, {2, 2}, {30, 7}, {120, 40}} {
		s.Resize(size[0], size[1])
		if got := allText(s); got != plain(text) {
			t.Fatalf("at %v there are %d lines, from %.80s", size, strings.Count(got, "\n")+1, got)
		}
	}
}

func TestClearingTheScreenMovesItsLinesToTheScrollback(t *testing.T) {
	s, text := New(80, 40, 1000), numbered("%d", 100)
	write(s, text+"\x1b[H\x1b[2J$ ")
	equal(t, "all", allText(s), plain(text)+"\n$")
	equal(t, "the screen", strings.TrimSpace(s.Text(false)), "$")
}

func TestScrollingARegionAtTheTopKeepsItsRows(t *testing.T) {
	s := New(20, 6, 100)
	write(s, "a\r\nb\r\nc\r\nd\r\ne\r\nfooter\x1b[1;5r\x1b[3S")
	equal(t, "all", allText(s), "a\nb\nc\nd\ne\n\n\n\nfooter")
}

func TestAnAgentThatRedrawsErasesOnlyItsOwnLines(t *testing.T) {
	s, before := New(40, 10, 1000), numbered("shell %d", 30)
	write(s, before+prompt+"agent"+command+"\x1b[?2004h")
	for round := range 3 {
		frame := numbered(fmt.Sprint("round ", round, " line %d"), 25)
		write(s, "\x1b[2J\x1b[3J\x1b[H"+frame)
		equal(t, "all", allText(s), plain(before+"$ agent\n"+frame))
		equal(t, "the number of its first line", s.Search(Literal(fmt.Sprint("round ", round)), 1)[0].Number, 31)
	}
}

func TestClearErasesTheScrollback(t *testing.T) {
	for _, sequence := range []string{"\x1b[H\x1b[2J\x1b[3J", "\x1b[3J\x1b[H\x1b[2J"} {
		s := New(40, 10, 1000)
		write(s, numbered("%d", 30)+prompt+"clear"+command+sequence+"\x1b]133;D;0\a"+prompt)
		equal(t, fmt.Sprintf("after %q", sequence), allText(s), "$")
	}
}

func TestAClusterTakesTwoCellsUnlessTheProgramAsksOtherwise(t *testing.T) {
	for cluster, apart := range map[string]int{"⚠\ufe0f": 1, "👩\u200d💻": 4, "👍🏽": 4, "🇸🇪": 2} {
		for mode, want := range map[string]int{"": 2, "\x1b[?2027l": apart} {
			s := New(20, 2, 0)
			write(s, mode+cluster)
			x, _ := s.Cursor()
			equal(t, fmt.Sprintf("the cells of %q", mode+cluster), x, want)
		}
	}
}

func TestAFolderOnAnotherMachineIsIgnored(t *testing.T) {
	for host, want := range map[string]int{"": 1, "localhost": 1, "Here.example": 1, "there": 0} {
		s := New(20, 2, 0)
		s.SetMachine("here")
		equal(t, "signals for "+host, len(write(s, "\x1b]7;file://"+host+"/srv\a").Signals), want)
	}
}

func TestLineNumbersAndPromptsSurviveTrimmingAndACheckpoint(t *testing.T) {
	s := New(20, 5, 50)
	write(s, numbered("%d", 500)+prompt+"say"+command+"one\r\ntwo\r\n\x1b]133;D;3\a"+prompt)
	copied := New(20, 5, 50)
	copied.Write(s.Checkpoint(nil), nil)
	for _, s := range []*Screen{s, copied} {
		s.Resize(3, 9)
		c, _ := s.CommandAt(s.End())
		output, _ := s.TextBetween(c.Output.From, c.Output.To, 100)
		equal(t, "the command", fmt.Sprint(c.Prompt, c.Status, output), "500 3one\ntwo\n")
	}
}

func TestThePromptThatIsBeingTypedAtIsNoEarlierOne(t *testing.T) {
	const tall = "\x1b]133;A\a\r\n[~]\r\n> "
	s := New(20, 10, 50)
	write(s, tall+"true"+command+"\x1b]133;D;0\a"+tall)
	line, found := s.PromptBefore(5)
	equal(t, "the prompt before the cursor", fmt.Sprint(line, found), "0 true")
}
