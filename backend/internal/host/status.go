package host

import (
	"cmp"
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
	"berth/backend/internal/host/state"
	"berth/backend/internal/keeper"
	"berth/backend/internal/report"
	"berth/backend/internal/store"
)

// Status describes the host, and lists everything that grows beside what stops it.
func (h *Host) Status(context.Context, api.None) (api.HostStatus, error) {
	status := api.HostStatus{
		Running: true, PID: os.Getpid(), Version: api.Version, KeeperPID: h.link.Hello.PID, KeeperVersion: h.link.Hello.Version,
		Goroutines: runtime.NumGoroutine(), HeapBytes: heapBytes(), Budgets: map[string]api.Budget{},
		Collections: state.Collections{},
	}
	var groups []state.Collections
	err := h.state.Try(func() error {
		groups, status.Notices = h.state.MeasureLocked(), h.Journal.NoticesLocked()
		status.Budgets["window"] = h.Budgets.UsedLocked(store.Account{Policy: store.PolicyWindow}, h.Settings.Now().Recovery.Window)
		return nil
	})
	if err != nil {
		return status, err
	}
	ofKeeper, keeperErr := h.measureKeeper(&status)
	tables, tablesErr := h.measureTables()
	for _, group := range append(groups, h.measureFiles(), ofKeeper, tables) {
		for name, c := range group {
			if _, taken := status.Collections[name]; taken {
				return status, fmt.Errorf("two collections are named %s", name)
			}
			status.Collections[name] = c
		}
	}
	return status, cmp.Or(keeperErr, tablesErr)
}

func (h *Host) measureFiles() state.Collections {
	outputs, _ := os.ReadDir(h.state.Home.Output)
	return state.Collections{
		// An output file, its replacement while it is compacted, and one that was damaged.
		"output_files":    {Size: len(outputs), Bound: 3 * api.MaxTerminals},
		"pending_crashes": {Size: len(crash.Waiting(h.state.Home.Crashes)), Bound: crash.MaxPending},
		"hung_folders":    {Size: folder.Stuck(), Bound: folder.MaxStuck},
	}
}

// measureKeeper also gives status the host's budget, or the Problem of a keeper that does not answer.
func (h *Host) measureKeeper(status *api.HostStatus) (state.Collections, error) {
	kept, err := h.link.Status()
	if api.CodeOf(err) == api.CodeTimeout {
		status.Problem = err.Error()
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	policy := h.Settings.Now().Recovery.Host
	status.Budgets["host"] = budget.State(policy, kept.Attempts, h.state.Clock.Now())
	return state.Collections{
		"keeper_programs":     {Size: kept.Programs, Bound: api.MaxTerminals},
		"keeper_output_bytes": {Size: kept.Buffered, Bound: max(kept.Programs, 1) * keeper.MaxBuffered},
		"host_attempts":       {Size: len(kept.Attempts), Bound: policy.Max},
	}, nil
}

func (h *Host) measureTables() (state.Collections, error) {
	tables := state.Collections{}
	err := h.state.Read(func(tx *store.Tx) error {
		for table, bound := range h.tableBounds() {
			size, err := tx.Count(table)
			if err != nil {
				return err
			}
			tables[table] = api.Collection{Size: size, Bound: bound}
		}
		return nil
	})
	return tables, err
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
