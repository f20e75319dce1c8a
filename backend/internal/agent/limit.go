package agent

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"time"
)

var (
	// As in "resets 5:40pm (Europe/Berlin)", "try again at Jan 5th, 2027 5:40 PM" and "until 17:40".
	resetsAt = regexp.MustCompile(`(?i)\b(?:resets?|again|until)(?: (?:at|on))? (?:([a-z]{3})[a-z]* (\d{1,2})[a-z]*,? (?:\d{4},? )?(?:at )?)?` +
		`(\d{1,2})(?::(\d\d) ?([ap]m)?| ?([ap]m))(?: \(([\w/+-]+)\))?`)
	// As in "try again in 2 days 3 hours 5 minutes" and "will reset after 1h5m3s".
	resetsIn = regexp.MustCompile(`(?i)\b(?:resets?|again|retry) (?:in|after) ((?:\d+ ?[a-z]+,? ?(?:and )?)+)`)
	span     = regexp.MustCompile(`(?i)(\d{1,6}) ?(ms|milli|[dhms])`)
	units    = map[string]time.Duration{
		"d": 24 * time.Hour, "h": time.Hour, "m": time.Minute, "s": time.Second, "ms": time.Millisecond, "milli": time.Millisecond,
	}
)

// LimitEnd reads when a usage limit ends from what an agent says of it. It is zero if that is not said.
func LimitEnd(text string, now time.Time) time.Time {
	if m := resetsIn.FindStringSubmatch(text); m != nil {
		end := now
		for _, part := range span.FindAllStringSubmatch(m[1], -1) {
			n, _ := strconv.Atoi(part[1])
			end = end.Add(time.Duration(n) * units[strings.ToLower(part[2])])
		}
		if end.After(now) {
			return end
		}
	}
	m := resetsAt.FindStringSubmatch(text)
	if m == nil {
		return time.Time{}
	}
	if zone, err := time.LoadLocation(m[7]); err == nil && m[7] != "" {
		now = now.In(zone)
	}
	hour, _ := strconv.Atoi(m[3])
	minute, _ := strconv.Atoi(m[4])
	switch strings.ToLower(cmp.Or(m[5], m[6])) {
	case "am":
		hour %= 12
	case "pm":
		hour = hour%12 + 12
	}
	// A time is given to the minute, so one that has only just passed is today's.
	past := now.Add(-2 * time.Minute)
	if day, err := time.Parse("Jan 2", m[1]+" "+m[2]); err == nil {
		end := time.Date(now.Year(), day.Month(), day.Day(), hour, minute, 0, 0, now.Location())
		if end.Before(past) {
			return end.AddDate(1, 0, 0)
		}
		return end
	}
	end := time.Date(now.Year(), now.Month(), now.Day(), hour, minute, 0, 0, now.Location())
	if end.Before(past) {
		return end.AddDate(0, 0, 1)
	}
	return end
}
