package host

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"berth/backend/api"
	"berth/backend/internal/budget"
	"berth/backend/internal/store"
)

const maxReasonBytes = 200

// spend asks a budget within a transaction, and charges it if it admits.
func (h *Host) spend(tx *store.Tx, a store.Account, p api.Policy) (budget.Verdict, error) {
	now := h.clock.Now()
	h.sweepAt(now.Add(budget.Life(p)))
	return tx.Spend(a, p, now)
}

func decision(v budget.Verdict, generation int) api.Decision {
	// Rounded up, so that a retry at that time is admitted.
	ms := int64((v.RetryIn + time.Millisecond - 1) / time.Millisecond)
	return api.Decision{Admitted: v.Admitted(), Refusal: v.Refusal, Generation: generation, RetryInMS: ms}
}

var ownReasons = []api.Reason{
	api.ReasonWriteStalled, api.ReasonRendererLost, api.ReasonException, api.ReasonReattach,
	api.ReasonRetry, api.ReasonRendererKilled, api.ReasonRendererHung,
}

// decided is the journal entry of a Decision. Refusals fold together, all free-text reasons as one,
// so that no storm can push out its own cause.
func decided(d api.Decision, admitted, refused api.Kind, reason api.Reason) store.Event {
	reason = api.Reason(strings.ToValidUTF8(string(reason[:min(len(reason), maxReasonBytes)]), ""))
	e := store.Event{Kind: admitted, Detail: api.Detail{Reason: reason, Refusal: d.Refusal, Generation: d.Generation}}
	if !d.Admitted {
		e.Kind, e.Fold = refused, string(d.Refusal)
		if slices.Contains(ownReasons, reason) {
			e.Fold += " " + string(reason)
		}
	}
	return e
}

// Remount decides whether a view may be replaced.
func (h *Host) Remount(_ context.Context, r api.RemountRequest) (api.Decision, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	t, err := h.find(r.Terminal)
	if api.CodeOf(err) == api.CodeNotFound {
		return h.refuseGone(r), nil
	}
	if err != nil {
		return api.Decision{}, err
	}
	d := h.remount(t, r)
	if d.Admitted && r.Page != "" {
		h.notePage(t, r.Page, true)
	}
	return d, nil
}

func (h *Host) refuseGone(r api.RemountRequest) api.Decision {
	d := api.Decision{Refusal: api.RefusalGone}
	e := decided(d, api.KindRemountAdmitted, api.KindRemountRefused, r.Reason)
	_ = h.update(func(tx *store.Tx) error {
		last, err := tx.LastID()
		if err != nil {
			return err
		}
		if id, _ := strconv.ParseInt(r.Terminal, 10, 64); id > 0 && id <= last {
			e.Terminal = id
		}
		return h.journal(tx, e)
	})
	return d
}

// remount makes lookup, decision, charge, new generation and journal entry one transaction.
func (h *Host) remount(t *terminal, r api.RemountRequest) (d api.Decision) {
	policy := h.settings.Recovery.View
	if r.Manual {
		policy.Cooldown = 0
	}
	event := func() store.Event {
		e := decided(d, api.KindRemountAdmitted, api.KindRemountRefused, r.Reason)
		e.Terminal, e.Detail.Manual = t.ID, r.Manual
		return e
	}
	err := h.update(func(tx *store.Tx) error {
		generation, exists, err := tx.Generation(t.ID)
		switch {
		case err != nil:
			return err
		case !exists: // it was adopted, and still waits for the disk
			return api.Errorf(api.CodeStorage, "the row is not stored yet")
		case r.Generation != generation:
			d = api.Decision{Refusal: api.RefusalStale, Generation: generation}
			return h.journal(tx, event())
		}
		v, err := h.spend(tx, store.Account{Policy: store.PolicyView, Terminal: t.ID}, policy)
		if err == nil && v.Admitted() {
			generation++
			err = tx.NextGeneration(t.ID)
		}
		if err != nil {
			return err
		}
		d = decision(v, generation)
		return h.journal(tx, event())
	})
	switch {
	case err != nil:
		d = refusedForStorage(t.Generation)
		h.record(event())
	case d.Admitted:
		t.Generation = d.Generation
		h.changed(t)
	}
	return d
}

func refusedForStorage(generation int) api.Decision {
	return decision(budget.Verdict{Refusal: api.RefusalStorage, RetryIn: 5 * storageRetry}, generation)
}

// Reload decides whether the window may reload its page by itself.
func (h *Host) Reload(_ context.Context, r api.ReloadRequest) (d api.Decision, err error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	event := func() store.Event { return decided(d, api.KindReloadAdmitted, api.KindReloadRefused, r.Reason) }
	err = h.update(func(tx *store.Tx) error {
		v, err := h.spend(tx, store.Account{Policy: store.PolicyWindow}, h.settings.Recovery.Window)
		if err != nil {
			return err
		}
		d = decision(v, 0)
		return h.journal(tx, event())
	})
	if api.CodeOf(err) == api.CodeStorage {
		d, err = refusedForStorage(0), nil
		h.record(event())
	}
	return d, err
}

// Journal lists entries, oldest first.
func (h *Host) Journal(_ context.Context, r api.JournalRequest) (entries []api.Entry, err error) {
	var id int64
	h.mu.Lock()
	h.recordCrashes() // the window may have left one
	if r.Terminal != "" {
		id, err = h.everID(r.Terminal)
	}
	h.mu.Unlock()
	if err != nil {
		return nil, err
	}
	err = h.store.View(func(tx *store.Tx) error {
		entries, err = tx.Journal(id, r.Limit)
		return err
	})
	return entries, err
}

// everID is find for a terminal that may have been closed, whose id is then all that is left.
func (h *Host) everID(ref string) (int64, error) {
	t, err := h.find(ref)
	if err == nil {
		return t.ID, nil
	}
	var last int64
	_ = h.view(func(tx *store.Tx) (err error) {
		last, err = tx.LastID()
		return err
	})
	if id, _ := strconv.ParseInt(ref, 10, 64); api.CodeOf(err) == api.CodeNotFound && id > 0 && id <= last {
		return id, nil
	}
	return 0, err
}
