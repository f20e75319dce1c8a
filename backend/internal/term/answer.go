package term

import (
	"errors"
	"math"
	"regexp"
	"regexp/syntax"
	"strings"

	"berth/backend/api"
	"berth/backend/internal/screen"
)

// Output and keys wait for an answer, so each does a bounded part of the work.
const (
	linesPerFind = 10_000
	linesPerText = 5000
	// maxTextBytes is the most that those lines may hold. Fewer are taken if they hold more.
	maxTextBytes = 32 << 20
)

// Answer replies to a ViewAsk.
func (v *Viewer) Answer(ask api.ViewMessage) api.ViewMessage {
	reply := api.ViewMessage{Type: api.ViewAnswer, Seq: ask.Seq}
	if answer, err := v.term.answer(ask.Question); err != nil {
		reply.Text = err.Error()
	} else {
		reply.Answer = &answer
	}
	return reply
}

func (t *Term) answer(q *api.Question) (a api.Answer, err error) {
	switch {
	case q == nil || *q == api.Question{}:
		err = errors.New("the question asks nothing")
	case q.Rows != nil:
		before, after := min(max(q.Rows.Before, 0), api.MaxRowsAsked), min(max(q.Rows.After, 0), api.MaxRowsAsked)
		var rows []screen.Row
		t.Screen(func(s *screen.Screen) { rows = s.RowsAround(screen.Place(q.Rows.At), before, after) })
		a.Rows = wireRows(rows)
	case q.Text != nil:
		t.Screen(func(s *screen.Screen) { a, err = textPart(s, *q.Text) })
	case q.Find != nil:
		var matcher screen.Matcher
		if matcher, err = compile(q.Find.Pattern); err == nil {
			t.Screen(func(s *screen.Screen) { a = findPart(s, matcher, *q.Find) })
		}
	case q.Prompt != nil:
		t.Screen(func(s *screen.Screen) { a = nearestPrompt(s, *q.Prompt) })
	case q.Output != nil:
		t.Screen(func(s *screen.Screen) {
			if command, ok := s.CommandAt(q.Output.Line); ok {
				a.Spans = []api.Span{wireSpan(command.Output)}
			}
		})
	}
	return a, err
}

// textPart gives whole lines, so that the parts only have to be joined.
func textPart(s *screen.Screen, span api.Span) (api.Answer, error) {
	from := span.From
	if first := extentOf(s).First; from.Before(first) {
		from = first
	}
	if !from.Before(span.To) || from.Line >= s.End() {
		return api.Answer{}, nil
	}
	for lines := int64(linesPerText); lines > 0; lines /= 8 {
		var a api.Answer
		to, end := span.To, ""
		if next := from.Line + lines; next <= to.Line && next < s.End() {
			a.Next = &api.Place{Line: next}
			to, end = api.Place{Line: next - 1, Cell: math.MaxInt32}, "\n"
		}
		if text, whole := s.TextBetween(screen.Place(from), screen.Place(to), maxTextBytes); whole {
			a.Text = text + end
			return a, nil
		}
	}
	return api.Answer{}, errors.New("a line is longer than 32 MiB, which is the limit for copying")
}

func compile(p api.Pattern) (screen.Matcher, error) {
	switch {
	case p.Text == "" || len(p.Text) > api.MaxPatternBytes:
		return screen.Matcher{}, api.Errorf(api.CodeInvalid, "the text to find must have from 1 to %d bytes", api.MaxPatternBytes)
	case !p.Regex && p.MatchCase:
		return screen.Literal(p.Text), nil
	case !p.Regex:
		p.Text = regexp.QuoteMeta(p.Text)
	}
	if !p.MatchCase {
		p.Text = "(?i)" + p.Text
	}
	re, err := regexp.Compile(p.Text)
	if bad := (*syntax.Error)(nil); errors.As(err, &bad) {
		return screen.Matcher{}, api.Errorf(api.CodeInvalid, "%s: %s", bad.Code, strings.TrimPrefix(bad.Expr, "(?i)"))
	} else if err != nil {
		return screen.Matcher{}, err
	}
	return screen.Regexp(re), nil
}

func findPart(s *screen.Screen, matcher screen.Matcher, q api.FindQuestion) (a api.Answer) {
	first, end := extentOf(s).First.Line, s.End()
	from := min(max(q.From.Line, first), end)
	to := min(from+linesPerFind, end)
	if q.Backward {
		to = min(from+1, end)
		from = max(to-linesPerFind, first)
	}
	for match := range s.Find(matcher, from, to, q.Backward) {
		if span := wireSpan(match); span.From.Before(q.From) == q.Backward {
			a.Spans = append(a.Spans, span)
		}
		if len(a.Spans) >= min(max(q.Limit, 1), api.MaxMatchesAsked) {
			return a
		}
	}
	if q.Backward && from > first {
		a.Next = &api.Place{Line: from}
	} else if !q.Backward && to < end {
		a.Next = &api.Place{Line: to}
	}
	return a
}

func nearestPrompt(s *screen.Screen, q api.PromptQuestion) (a api.Answer) {
	nearest := s.PromptAfter
	if q.Backward {
		nearest = s.PromptBefore
	}
	if line, ok := nearest(q.Line); ok {
		last := line
		if command, ok := s.CommandAt(line); ok && command.Prompt == line {
			last = max(line, command.Output.From.Line-1)
		}
		a.Spans = []api.Span{{From: api.Place{Line: line}, To: api.Place{Line: last, Cell: math.MaxInt32}}}
	}
	return a
}
