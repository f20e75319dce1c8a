package host

import (
	"context"
	"os"
	"runtime"
	"runtime/metrics"

	"berth/backend/api"
	"berth/backend/internal/budget"
	"berth/backend/internal/keeper"
	"berth/backend/internal/store"
)

// noticeKinds is how many kinds of notice there are, and so how many there can be.
const noticeKinds = 5

// Status describes the host, and lists everything that grows beside what stops it.
func (h *Host) Status(context.Context, api.None) (api.HostStatus, error) {
	kept, err := h.link.Status()
	if err != nil {
		return api.HostStatus{}, err
	}
	heap := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(heap)
	files, _ := os.ReadDir(h.home.Output)

	h.mu.Lock()
	defer h.mu.Unlock()
	r := h.settings.Recovery
	pages := 0
	for _, t := range h.terminals {
		pages += len(t.pages)
	}
	const rows = api.MaxTerminals
	c := map[string]api.Collection{
		"terminals": {Size: len(h.terminals), Bound: rows},
		"attempts":  {Bound: rows*(r.View.Max+r.Process.Max+(rows-1)*r.Delegation.Max) + r.Window.Max},
		"journal":   {Bound: h.settings.Journal.MaxEvents},
		// An output file, its replacement while it is compacted, and one that was damaged.
		"output_files":        {Size: len(files), Bound: 3 * rows},
		"viewers":             {Size: h.viewers, Bound: maxViewers},
		"subscribers":         {Size: len(h.events.subscribers), Bound: maxSubscribers},
		"page_loads":          {Size: pages, Bound: rows * maxPages},
		"notices":             {Size: len(h.notices), Bound: noticeKinds},
		"unrecorded_events":   {Size: len(h.storage.unrecorded), Bound: maxUnrecorded},
		"keeper_programs":     {Size: kept.Programs, Bound: rows},
		"keeper_output_bytes": {Size: kept.Buffered, Bound: max(kept.Programs, 1) * keeper.MaxBuffered},
		"host_attempts":       {Size: len(kept.Attempts), Bound: r.Host.Max},
	}
	err = h.view(func(tx *store.Tx) error {
		for _, table := range []string{"attempts", "journal"} {
			size, err := tx.Count(table)
			if err != nil {
				return err
			}
			c[table] = api.Collection{Size: size, Bound: c[table].Bound}
		}
		return h.agentsCollections(tx, c)
	})
	h.workspaceCollections(c)
	h.panelsCollections(c)
	return api.HostStatus{
		Running: true, PID: os.Getpid(), Version: api.Version, KeeperPID: kept.PID, KeeperVersion: kept.Version,
		Collections: c, Notices: h.shownNotices(), Goroutines: runtime.NumGoroutine(), HeapBytes: heap[0].Value.Uint64(),
		Budgets: map[string]api.Budget{
			"window": h.budgetOf(store.Account{Policy: store.PolicyWindow}, r.Window),
			"host":   budget.State(r.Host, kept.Attempts, h.clock.Now()),
		},
	}, err
}
