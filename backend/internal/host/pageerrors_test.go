package host_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"berth/backend/api"
	"berth/backend/internal/testkit/berthtest"
)

func TestPageErrorsAreCountedAndBounded(t *testing.T) {
	b := berthtest.Start(t, "")
	fail := func(line int) {
		message := "bad\n    at quoted (http://127.0.0.1:1/assets/quoted.js:1:1)" + strings.Repeat("\né", 1000)
		berthtest.Do(t, b.Client, api.OpPageError, api.PageError{
			Name: "TypeError", Message: message,
			Stack: fmt.Sprintf("TypeError: %s\n    at draw (http://127.0.0.1:1/assets/index.js:%d:2)", message, line),
		})
	}
	crashes := func() (entries []api.Entry, count int) {
		for _, e := range berthtest.Do(t, b.Client, api.OpJournal, api.JournalRequest{}) {
			if e.Kind == api.KindCrash {
				entries, count = append(entries, e), count+e.Count
			}
		}
		return entries, count
	}
	for i := range 100 {
		fail(1)
		fail(i + 2)
	}
	entries, count := crashes()
	if len(entries) != 21 || count != 200 {
		t.Fatalf("%d entries stand for %d errors", len(entries), count)
	}
	if e := entries[0]; e.Count != 100 || e.Detail.Part != "page" || e.Detail.Cause != "TypeError" ||
		e.Detail.Stack != "draw @ index.js:1:2" || len(e.Detail.Message) > 500 {
		t.Errorf("the first is %+v", e)
	}
	b.Clock.Advance(time.Hour)
	fail(777)
	if entries, _ = crashes(); entries[len(entries)-1].Detail.Stack != "draw @ index.js:777:2" {
		t.Errorf("an hour later, a new error has no stack: %+v", entries[len(entries)-1])
	}
}
