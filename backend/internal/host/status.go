package host

import (
	"context"
	"fmt"
	"os"
	"runtime"
	"runtime/metrics"

	"berth/backend/api"
	"berth/backend/internal/budget"
	"berth/backend/internal/crash"
	"berth/backend/internal/folder"
	"berth/backend/internal/host/approvals"
	"berth/backend/internal/host/checkouts"
	"berth/backend/internal/host/machines"
	"berth/backend/internal/host/mail"
	"berth/backend/internal/host/review"
	"berth/backend/internal/keeper"
	"berth/backend/internal/report"
	"berth/backend/internal/store"
)

// Status describes the host, and lists everything that grows beside what stops it.
func (h *Host) Status(context.Context, api.None) (api.HostStatus, error) {
	policies, at := h.Settings.Now().Recovery, h.state.Home
	status := api.HostStatus{
		Running: true, PID: os.Getpid(), Version: api.Version, KeeperPID: h.link.Hello.PID, KeeperVersion: h.link.Hello.Version,
		Goroutines: runtime.NumGoroutine(), HeapBytes: heapBytes(), Budgets: map[string]api.Budget{},
	}
	err := h.state.Try(func() error {
		status.Collections, status.Notices = h.state.MeasureLocked(), h.Journal.NoticesLocked()
		status.Budgets["window"] = h.Budgets.UsedLocked(store.Account{Policy: store.PolicyWindow}, policies.Window)
		return nil
	})
	if err != nil {
		return status, err
	}
	c := status.Collections
	outputs, _ := os.ReadDir(at.Output)
	// An output file, its replacement while it is compacted, and one that was damaged.
	c["output_files"] = api.Collection{Size: len(outputs), Bound: 3 * api.MaxTerminals}
	c["pending_crashes"] = api.Collection{Size: len(crash.Waiting(at.Crashes)), Bound: crash.MaxPending}
	c["hung_folders"] = api.Collection{Size: folder.Stuck(), Bound: folder.MaxStuck}

	switch kept, err := h.link.Status(); {
	case api.CodeOf(err) == api.CodeTimeout:
		status.Problem = err.Error()
	case err != nil:
		return status, err
	default:
		c["keeper_programs"] = api.Collection{Size: kept.Programs, Bound: api.MaxTerminals}
		c["keeper_output_bytes"] = api.Collection{Size: kept.Buffered, Bound: max(kept.Programs, 1) * keeper.MaxBuffered}
		c["host_attempts"] = api.Collection{Size: len(kept.Attempts), Bound: policies.Host.Max}
		status.Budgets["host"] = budget.State(policies.Host, kept.Attempts, h.state.Clock.Now())
	}
	return status, h.state.Read(func(tx *store.Tx) error {
		for table, bound := range h.tableBounds() {
			if _, taken := c[table]; taken {
				return fmt.Errorf("two collections are named %s", table)
			}
			size, err := tx.Count(table)
			if err != nil {
				return err
			}
			c[table] = api.Collection{Size: size, Bound: bound}
		}
		return nil
	})
}

func (h *Host) tableBounds() map[string]int {
	const rows = api.MaxTerminals
	settings := h.Settings.Now()
	r := settings.Recovery
	return map[string]int{
		"attempts":       rows*(r.View.Max+r.Process.Max+r.Limit.Max+rows*r.Delegation.Max) + r.Window.Max,
		"journal":        settings.Journal.MaxEvents,
		"activities":     rows,
		"approvals":      approvals.MaxKept,
		"delegations":    mail.MaxPending,
		"messages":       mail.MaxMessages,
		"turns":          api.MaxTurns,
		"prompts":        api.MaxPrompts + 2*rows, // with each agent's first, and its continuation
		"checkouts":      checkouts.MaxKept,
		"checkout_notes": checkouts.MaxKept * checkouts.MaxKinds,
		"trusted":        api.MaxTrusted,
		"checkpoints":    api.MaxCheckpoints + api.MaxTerminals,
		"repositories":   api.MaxCheckpoints + checkouts.MaxKept,
		"undos":          api.MaxUndos,
		"comments":       api.MaxComments,
		"viewed":         review.MaxViewed,
		"sightings":      machines.MaxSightings,
		"errands":        mail.MaxErrands,
		"reviews":        checkouts.MaxKept,
	}
}

func heapBytes() uint64 {
	heap := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(heap)
	return heap[0].Value.Uint64()
}

// Entries lists the journal, oldest first.
func (h *Host) Entries(_ context.Context, r api.JournalRequest) (_ []api.Entry, err error) {
	var id int64
	if r.Terminal != "" {
		if id, err = h.Terminals.EverID(r.Terminal); err != nil {
			return nil, err
		}
	}
	return h.Journal.Entries(id, r.Limit)
}

// Bundle builds the diagnostics bundle. It reads the data folder as `berth diagnostics export` does.
func (h *Host) Bundle(ctx context.Context, _ api.None) (api.Bundle, error) {
	status, _ := h.Status(ctx, api.None{}) // a bundle matters most when something is failing
	b := report.Gather(h.state.Home, status, h.state.Clock.Now())
	others, _ := h.Machines.Bundles(ctx, api.None{})
	b.AddMachines(others)
	data, err := b.Zip()
	return api.Bundle{Name: b.FileName(), Data: data}, err
}
