package host

import (
	"time"

	"berth/backend/api"
	"berth/backend/internal/crash"
)

// panelsState is what the operations behind the page's panels keep.
type panelsState struct {
	pageErrors      map[string]bool // those told apart since pageErrorsSince
	pageErrorsSince time.Time
	pastesExpire    time.Time // when the oldest saved paste does
}

func (h *Host) startPanels() error {
	h.trimPastes(h.clock.Now())
	h.onSweep(h.sweepPastes)
	return nil
}

func (h *Host) panelsCollections(c map[string]api.Collection) {
	c["page_errors"] = api.Collection{Size: len(h.panels.pageErrors), Bound: maxPageErrors}
	c["pasted_images"] = api.Collection{Size: len(h.pastes()), Bound: maxPastes}
	c["pending_crashes"] = api.Collection{Size: len(crash.Pending(h.home.Crashes)), Bound: crash.MaxPending}
}
