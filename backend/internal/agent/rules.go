package agent

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"berth/backend/api"
)

// ruledRows is how many of a screen's last non-blank rows the rules are tried on.
const ruledRows = 8

// rules tell an agent's state from its title or its screen. Any may be nil.
type rules struct{ ready, working, waiting *regexp.Regexp }

func (r rules) any() bool { return r != rules{} }

func matches(rule *regexp.Regexp, text string) bool { return rule != nil && rule.MatchString(text) }

// lowest returns the index of the lowest row that, right-trimmed, matches a rule, or -1.
func lowest(rule *regexp.Regexp, rows []string) int {
	for i, row := range slices.Backward(rows) {
		if matches(rule, strings.TrimRightFunc(row, unicode.IsSpace)) {
			return i
		}
	}
	return -1
}

// of returns the state that a line tells, or "".
func (r rules) of(line string) api.State {
	switch {
	case matches(r.waiting, line):
		return api.StateWaiting
	case matches(r.working, line):
		return api.StateWorking
	case matches(r.ready, line):
		return api.StateIdle
	}
	return ""
}

// lastRows returns a screen's last non-blank rows, right-trimmed.
func lastRows(rows []string) (last []string) {
	for _, row := range rows {
		if row = strings.TrimRightFunc(row, unicode.IsSpace); row != "" {
			last = append(last, row)
		}
	}
	return last[max(len(last)-ruledRows, 0):]
}

// onScreen returns the state that the lowest matching row tells, or "". A working row above the
// prompt may be a spinner or may be old, so above says that there is one.
func (r rules) onScreen(rows []string) (state api.State, above bool) {
	for _, row := range slices.Backward(lastRows(rows)) {
		if told := r.of(row); state == "" {
			state = told
		} else if state == api.StateIdle && told == api.StateWorking {
			return state, true
		}
	}
	return state, false
}

// atPrompt reports whether the screen is ready. After keys, that must be the cursor's own row.
func (r rules) atPrompt(s Screen, typedIn bool) bool {
	rows := s.Rows()
	if _, y := s.Cursor(); typedIn {
		rows = rows[y : y+1]
	}
	state, _ := r.onScreen(rows)
	return state == api.StateIdle
}

// withoutOldWork blanks those of the first old rows that tell of work, which was an earlier program's.
func (r rules) withoutOldWork(rows []string, old int) []string {
	rows = slices.Clone(rows)
	for i, row := range rows[:old] {
		if matches(r.working, row) {
			rows[i] = ""
		}
	}
	return rows
}

// question returns the lowest row that tells of waiting, or "".
func (r rules) question(rows []string) string {
	last := lastRows(rows)
	if at := lowest(r.waiting, last); at >= 0 {
		return last[at]
	}
	return ""
}

// lastTurn returns the rows below the last prompt that was entered, if the screen still shows it.
func (r rules) lastTurn(rows []string) []string {
	at := lowest(r.ready, rows)
	if at < 0 {
		return rows
	}
	entered := strings.TrimRightFunc(rows[at], unicode.IsSpace) + " "
	for i, row := range slices.Backward(rows[:at]) {
		if strings.HasPrefix(row, entered) {
			return rows[i+1:]
		}
	}
	return rows
}

// lastWords returns the paragraph above an agent's prompt, which is the best guess at its final message.
func (r rules) lastWords(rows []string) string {
	var words []string
	for _, row := range slices.Backward(rows[:max(lowest(r.ready, rows), 0)]) {
		row = strings.TrimSpace(row)
		if strings.ContainsFunc(row, unicode.IsLetter) && r.of(row) == "" {
			words = slices.Insert(words, 0, row)
		} else if words != nil {
			break
		}
	}
	return strings.Join(words, "\n")
}

// errorIn returns the error that ends a screen, as far as the next blank row, or "".
func (a *Adapter) errorIn(rows []string) string {
	if !inLastRows(a.code.errorMark, rows) {
		return ""
	}
	var words []string
	for _, row := range slices.Backward(rows) {
		if strings.TrimSpace(row) == "" {
			words = nil
		}
		words = append(strings.Fields(row), words...)
		if a.code.errorMark.MatchString(row) {
			break
		}
	}
	return strings.Join(words[1:], " ")
}

// limitIn returns what a screen says of a usage limit, from the row that says so, or "".
func (a *Adapter) limitIn(rows []string) string {
	last := lastRows(rows)
	at := lowest(a.limited, last)
	if at < 0 {
		return ""
	}
	said := last[at]
	if at+1 < len(last) && a.screen.of(last[at+1]) == "" { // it may go on there
		said += " " + last[at+1]
	}
	return strings.Join(strings.Fields(said), " ")
}

// Refused reports whether a screen's last rows say that the agent has exited on the flags that Berth gave it.
func (a *Adapter) Refused(rows []string) bool { return inLastRows(a.refuses, rows) }

func inLastRows(rule *regexp.Regexp, rows []string) bool {
	return lowest(rule, lastRows(rows)) >= 0
}
