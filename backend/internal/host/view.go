package host

import (
	"context"
	"time"

	"berth/backend/api"
	"berth/backend/internal/store"
	"berth/backend/internal/term"
)

const (
	// reattachTime is how soon after its last attach a page's next one is a remount.
	reattachTime = time.Minute
	// maxPages bounds the page loads that one terminal remembers. The oldest makes way.
	maxPages     = 64
	maxPageBytes = 64
	maxViewers   = 4096
)

// pageLoad is what one load of the page has done with a terminal. It is not stored, which makes the
// attach that follows a host restart free.
type pageLoad struct {
	at   time.Time
	free bool // a remount was admitted, and its attach is still to come
}

func (h *Host) notePage(t *terminal, page string, free bool) {
	page = page[:min(len(page), maxPageBytes)]
	if t.pages == nil {
		t.pages = map[string]pageLoad{}
	}
	if _, known := t.pages[page]; !known && len(t.pages) >= maxPages {
		oldest := ""
		for id, load := range t.pages {
			if oldest == "" || load.at.Before(t.pages[oldest].at) {
				oldest = id
			}
		}
		delete(t.pages, oldest)
	}
	now := h.clock.Now()
	t.pages[page] = pageLoad{now, free}
	h.sweepAt(now.Add(reattachTime))
}

func (h *Host) sweepPages(now time.Time) (next time.Time) {
	for _, t := range h.terminals {
		for page, load := range t.pages {
			if !load.counts(now) {
				delete(t.pages, page)
			} else {
				next = earliest(next, load.at.Add(reattachTime))
			}
		}
	}
	return next
}

func (l pageLoad) counts(now time.Time) bool { return now.Sub(l.at).Abs() < reattachTime }

// View is one viewer of one terminal. Use, Hide and Input are for one goroutine.
type View struct {
	*term.Viewer
	host       *Host
	terminal   *terminal
	cols, rows int // the room that it has; 0 while it is hidden
}

// Attach adds a viewer. For a page that attached a moment ago this is a remount, and if the budget
// refuses it, Attach returns the Decision and no View.
func (h *Host) Attach(ref, page string, safe bool) (*View, *api.Decision, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	t, err := h.find(ref)
	if err != nil {
		return nil, nil, err
	}
	if h.viewers >= maxViewers {
		return nil, nil, api.Errorf(api.CodeRefused, "there are %d viewers, which is the limit", maxViewers)
	}
	if page != "" && !safe {
		if load, known := t.pages[page[:min(len(page), maxPageBytes)]]; known && !load.free && load.counts(h.clock.Now()) {
			if d := h.remount(t, api.RemountRequest{Generation: t.Generation, Reason: api.ReasonReattach}); !d.Admitted {
				return nil, &d, nil
			}
		}
		h.notePage(t, page, false)
	}
	h.viewers++
	return &View{Viewer: t.term.View(safe), host: h, terminal: t}, nil, nil
}

// Close removes the viewer. A view's disposal touches no history.
func (v *View) Close() {
	v.Viewer.Close()
	v.host.locked(func() { v.host.viewers-- })
}

// Use says that the viewer is shown, and how much room it has.
func (v *View) Use(cols, rows int) {
	v.cols, v.rows = min(max(cols, api.MinSize), api.MaxCols), min(max(rows, api.MinSize), api.MaxRows)
	h, t := v.host, v.terminal
	h.locked(func() {
		if h.stillThere(t) != nil {
			return
		}
		h.resize(t, v.cols, v.rows)
		if t.Shell && t.Status == api.StatusStopped && t.Problem == "" && t.ClosingAt.IsZero() {
			h.respawn(t, store.Event{Kind: api.KindRestarted})
		}
	})
}

// Hide says that the viewer is off screen.
func (v *View) Hide() { v.cols, v.rows = 0, 0 }

// Input types data, which makes this the viewer that was used last.
func (v *View) Input(ctx context.Context, data []byte) error {
	h, t := v.host, v.terminal
	h.mu.Lock()
	err := h.admitInput(ctx, t, data)
	if err == nil && v.cols != 0 && !isReport(data) {
		h.resize(t, v.cols, v.rows)
	}
	h.mu.Unlock()
	if err != nil {
		return err
	}
	return h.input(t, data)
}

// isReport is true of what a terminal sends when it loses focus, which is no use of it.
func isReport(data []byte) bool { return string(data) == "\x1b[O" }
