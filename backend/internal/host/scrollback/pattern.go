package scrollback

import (
	"regexp"
	"strings"
	"unicode/utf16"

	"berth/backend/api"
	"berth/backend/internal/screen"
)

// Pattern is what a search looks for.
type Pattern struct {
	screen.Matcher
	locate func(line string) []int
}

// NewPattern checks a search, and returns its Pattern.
func NewPattern(r api.SearchRequest) (Pattern, error) {
	re, err := expression(r)
	switch {
	case err != nil:
		return Pattern{}, err
	case r.Regex || r.IgnoreCase:
		return Pattern{screen.Regexp(re), re.FindStringIndex}, nil
	}
	return Pattern{screen.Literal(r.Text), func(line string) []int {
		at := strings.Index(line, r.Text)
		return []int{at, at + len(r.Text)}
	}}, nil
}

// Locate returns a line that matches with the place of its first match.
func (p Pattern) Locate(m api.Match) api.Match {
	if at := p.locate(m.Text); at != nil {
		m.Start, m.End = utf16Length(m.Text[:at[0]]), utf16Length(m.Text[:at[1]])
	}
	return m
}

func expression(r api.SearchRequest) (*regexp.Regexp, error) {
	switch {
	case r.Text == "":
		return nil, api.Errorf(api.CodeInvalid, "there is no text to search for")
	case len(r.Text) > api.MaxSearchBytes:
		return nil, api.Errorf(api.CodeInvalid, "a search text of %d bytes is over the limit of %d", len(r.Text), api.MaxSearchBytes)
	}
	pattern := r.Text
	if !r.Regex {
		pattern = regexp.QuoteMeta(pattern)
	}
	re, err := regexp.Compile(pattern) // as it was written, so that an error quotes that
	if err == nil && r.IgnoreCase {
		re, err = regexp.Compile("(?i)" + pattern)
	}
	if err != nil {
		return nil, api.Errorf(api.CodeInvalid, "not a regular expression: %s", strings.TrimPrefix(err.Error(), "error parsing regexp: "))
	}
	return re, nil
}

func utf16Length(text string) (n int) {
	for _, r := range text {
		n += utf16.RuneLen(r)
	}
	return n
}
