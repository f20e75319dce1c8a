package host_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"berth/backend/api"
	bt "berth/backend/internal/testkit/berthtest"
)

func TestPageErrorsAreCountedAndBounded(t *testing.T) {
	r := newRig(t, "")
	fail := func(line int) {
		message := "bad\n    at quoted (http://127.0.0.1:1/assets/quoted.js:1:1)" + strings.Repeat("\né", 1000)
		bt.Do(t, r.Client, api.OpPageError, api.PageError{
			Name: "TypeError", Message: message,
			Stack: fmt.Sprintf("TypeError: %s\n    at draw (http://127.0.0.1:1/assets/index.js:%d:2)", message, line),
		})
	}
	for i := range 100 {
		fail(1)
		fail(i + 2)
	}
	entries, count := r.entries(api.KindCrash)
	if len(entries) != 21 || count != 200 {
		t.Fatalf("%d entries stand for %d errors", len(entries), count)
	}
	if e := entries[0]; e.Count != 100 || e.Detail.Part != "page" || e.Detail.Cause != "TypeError" ||
		e.Detail.Stack != "draw @ index.js:1:2" || len(e.Detail.Message) > 500 {
		t.Errorf("the first is %+v", e)
	}
	r.Clock.Advance(time.Hour)
	fail(777)
	if entries, _ = r.entries(api.KindCrash); entries[len(entries)-1].Detail.Stack != "draw @ index.js:777:2" {
		t.Errorf("an hour later, a new error has no stack: %+v", entries[len(entries)-1])
	}
}
