package journal

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"strings"
	"time"

	"berth/backend/api"
	"berth/backend/internal/clip"
	"berth/backend/internal/crash"
	"berth/backend/internal/store"
)

const (
	// maxPageErrors different errors are journaled in each pageErrorSpan, and further ones only
	// counted. A page that fails in ever new ways then can't push the first failure out.
	maxPageErrors       = 20
	pageErrorSpan       = time.Hour
	maxPageMessageBytes = 500
	maxPageRepeats      = 1_000_000
	maxPageStackBytes   = 64 << 10
)

// CollectCrashes moves what was recorded without a host into the journal: every part's crashes,
// and the keeper's decisions.
func (s *Service) CollectCrashes() {
	s.collecting.Lock()
	defer s.collecting.Unlock()
	for _, r := range crash.Waiting(s.state.Home.Crashes) {
		e := store.Event{At: r.At, Kind: r.Kind, Detail: r.Detail, Fold: r.Key(), Once: true}
		err := s.state.Try(func() error {
			return s.state.UpdateLocked(func(tx *store.Tx) error { return s.AddLocked(tx, e) })
		})
		if err != nil {
			return
		}
		r.Done()
	}
}

// PageError journals an uncaught error of the page.
func (s *Service) PageError(_ context.Context, r api.PageError) (api.None, error) {
	// V8 starts a stack with the message, which may quote anything, a stack too.
	stack := r.Stack
	if head, rest, found := strings.Cut(stack, ": "+r.Message); found && !strings.Contains(head, "\n") {
		stack = rest
	}
	d := api.Detail{
		Part: "page", Cause: crash.Cause(clip.To(r.Name, 64)),
		Message: clip.To(r.Message, maxPageMessageBytes), Stack: crash.Scrub(clip.To(stack, maxPageStackBytes)),
	}
	if d.Cause == crash.Unknown {
		d.Cause = "Error"
	}
	identity := d.Stack
	if identity == "" {
		identity = d.Message
	}
	sum := sha256.Sum256([]byte(d.Cause + identity))
	fold := hex.EncodeToString(sum[:8])

	s.state.Do(func() {
		now := s.state.Clock.Now()
		if s.pageErrors == nil || now.Sub(s.pageErrorsSince).Abs() >= pageErrorSpan {
			s.pageErrors, s.pageErrorsSince = map[string]bool{}, now
		}
		if s.pageErrors[fold] || len(s.pageErrors) < maxPageErrors {
			s.pageErrors[fold] = true
		} else {
			fold, d = "further", api.Detail{Part: "page", Cause: "Error", Message: "further errors, which are only counted"}
		}
		s.RecordLocked(store.Event{Kind: api.KindCrash, Fold: fold, Detail: d, Repeats: min(max(r.Repeats, 0), maxPageRepeats)})
	})
	return api.None{}, nil
}
