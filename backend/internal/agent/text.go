package agent

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"berth/backend/internal/clip"
)

// Visible spells out the characters that would hide or reorder text, as <U+202E>. It keeps
// newlines and tabs.
func Visible(text string) string {
	var last rune
	return spell(text, func(r rune) bool {
		joinsEmoji := r == '\u200d' && (last == '\ufe0f' || last > unicode.MaxLatin1 && unicode.In(last, unicode.So, unicode.Sk))
		last = r
		return !joinsEmoji && unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp, unicode.Other_Default_Ignorable_Code_Point)
	})
}

func spell(text string, hidden func(rune) bool) string {
	var b strings.Builder
	for _, r := range text {
		if r != '\n' && r != '\t' && hidden(r) {
			fmt.Fprintf(&b, "<%U>", r)
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// Summary is text as one short line.
func Summary(text string) string {
	const limit = 200
	line := strings.Join(strings.Fields(Visible(clip.To(text, 4*limit))), " ")
	return clip.Marked(line, limit)
}

var (
	// A heading, a fence or a rule frames a message, and says little of it.
	framing = regexp.MustCompile("(?m)^ {0,3}(?:#{1,6} .*|```.*|[-*_=]{3,})\r?$")
	markup  = regexp.MustCompile("(?m)^[ \t]*(?:#{1,6}|[-*+>]) +|\\*\\*(\\S[^*\n]*)\\*\\*|`([^`\n]+)`")
)

// gist is the start of an agent's message as one line, without the Markdown that it is written in.
func gist(message string) string {
	message = clip.To(message, 4096)
	plain := func(text string) string { return Summary(markup.ReplaceAllString(text, "$1$2")) }
	if body := plain(framing.ReplaceAllString(message, "")); body != "" {
		return body
	}
	return plain(message)
}

// TypedDelegation is a delegation as it is typed into an agent, whose hooks may take its reply.
func TypedDelegation(id int64, from, text string, hooks bool) string {
	how := "Your final message is sent back as the reply."
	if !hooks {
		how = fmt.Sprintf("Answer with the reply tool, or with: berth reply --to %d TEXT", id)
	}
	return typed(fmt.Sprintf("[Berth delegation %d from %s. %s]", id, Summary(from), how), text)
}

// TypedReply is a reply as it is typed into an agent. thread is 0 for one that has none.
func TypedReply(thread int64, from, text string) string {
	from = Summary(from)
	if thread != 0 {
		from += fmt.Sprintf(" to your delegation %d", thread)
	}
	return typed("[Berth reply from "+from+". It needs no answer.]", text)
}

// TypedPrompt is a person's own prompt as it is typed into an agent.
func TypedPrompt(text string) string {
	return spell(strings.ReplaceAll(text, "\r\n", "\n"), unicode.IsControl)
}

// typed leaves no control character to act as a key. The heading keeps a leading ! or / from being
// a command, and the last space closes any list of completions, which would take the Enter.
func typed(heading, text string) string {
	return heading + "\n" + TypedPrompt(text) + " "
}

var heading = regexp.MustCompile(`\[Berth (?:delegation (\d{1,18})|reply) from `)

// delegationIn reads the first heading only: any other is the message's own text.
func delegationIn(prompt string) int64 {
	found := heading.FindStringSubmatch(prompt)
	if found == nil {
		return 0
	}
	id, _ := strconv.ParseInt(found[1], 10, 64)
	return id
}
