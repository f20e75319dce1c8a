package host

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"strings"
	"time"

	"berth/backend/api"
	"berth/backend/internal/crash"
	"berth/backend/internal/report"
	"berth/backend/internal/store"
)

const (
	// maxPageErrors different errors are journaled in each pageErrorSpan, and further ones only
	// counted. A page that fails in ever new ways then can't push the first failure out.
	maxPageErrors       = 20
	pageErrorSpan       = time.Hour
	maxPageMessageBytes = 500
	maxPageStackBytes   = 64 << 10
)

// clip cuts text to at most n bytes of whole characters.
func clip(text string, n int) string { return strings.ToValidUTF8(text[:min(len(text), n)], "") }

// PageError journals an uncaught error of the page.
func (h *Host) PageError(_ context.Context, r api.PageError) (api.None, error) {
	// V8 starts a stack with the message, which may quote anything, a stack too.
	stack := r.Stack
	if head, rest, found := strings.Cut(stack, ": "+r.Message); found && !strings.Contains(head, "\n") {
		stack = rest
	}
	d := api.Detail{
		Part: "page", Cause: crash.Cause(clip(r.Name, 64)),
		Message: clip(r.Message, maxPageMessageBytes), Stack: crash.Scrub(clip(stack, maxPageStackBytes)),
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

	h.locked(func() {
		p, now := &h.panels, h.clock.Now()
		if p.pageErrors == nil || now.Sub(p.pageErrorsSince).Abs() >= pageErrorSpan {
			p.pageErrors, p.pageErrorsSince = map[string]bool{}, now
		}
		if p.pageErrors[fold] || len(p.pageErrors) < maxPageErrors {
			p.pageErrors[fold] = true
		} else {
			fold, d = "further", api.Detail{Part: "page", Cause: "Error", Message: "further errors, which are only counted"}
		}
		h.record(store.Event{Kind: api.KindCrash, Fold: fold, Detail: d})
	})
	return api.None{}, nil
}

// Bundle builds the diagnostics bundle. It reads the data folder as `berth diagnostics export` does.
func (h *Host) Bundle(ctx context.Context, _ api.None) (api.Bundle, error) {
	status, _ := h.Status(ctx, api.None{}) // a bundle matters most when something is failing
	status.Running = true
	b := report.Gather(h.home, status, h.clock.Now())
	data, err := b.Zip()
	return api.Bundle{Name: b.FileName(), Data: data}, err
}
