package host

import (
	"cmp"
	"context"
	"crypto/rand"
	"slices"
	"strconv"
	"strings"
	"time"

	"berth/backend/api"
	"berth/backend/internal/agent"
	"berth/backend/internal/store"
)

const (
	maxApprovals = 100_000
	maxPending   = 1000
	// askedAtSlack allows for a clock that was stepped between the asker's reading and the host's.
	askedAtSlack = 10 * time.Second
)

func describeApproval(a store.Approval) api.Approval {
	return api.Approval{
		ID: optionalID(a.ID), Terminal: formatID(a.Terminal), Key: a.Key, Text: a.Text, Status: a.Status,
		AskedAt: a.AskedAt, Deadline: a.Deadline, Kind: a.Kind, Tool: a.Tool, Path: a.Path,
		Answerable: a.Answerable, Truncated: a.Truncated,
	}
}

func optionalID(id int64) string {
	if id == 0 {
		return ""
	}
	return formatID(id)
}

// parseID gives -1, which nothing has, for what is no id.
func parseID(text string) int64 {
	if id, err := strconv.ParseInt(text, 10, 64); err == nil && id > 0 {
		return id
	}
	return -1
}

func checkText(text, key string) error {
	switch {
	case strings.TrimSpace(text) == "":
		return api.Errorf(api.CodeInvalid, "the text is empty")
	case len(text) > api.MaxTextBytes:
		return api.Errorf(api.CodeInvalid, "a text of %d bytes is over the limit of 64 KiB: put it in a file, and name that", len(text))
	case len(key) > api.MaxKeyBytes:
		return api.Errorf(api.CodeInvalid, "a key of %d bytes is over the limit of %d", len(key), api.MaxKeyBytes)
	}
	return nil
}

// Ask posts an approval, or finds the one that its key has posted.
func (h *Host) Ask(ctx context.Context, r api.AskRequest) (api.Approval, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	t, err := h.ownTerminal(ctx, r.From)
	if err != nil {
		return api.Approval{}, err
	}
	card, err := h.post(t, store.Approval{Key: r.Key, AskedAt: r.AskedAt, Kind: api.ApprovalText, Text: r.Text, Answerable: true})
	if err != nil {
		return api.Approval{}, err
	}
	if r.Wait {
		err = h.await(ctx, func() (bool, error) { return card.Status != api.ApprovalPending, nil })
	}
	return describeApproval(*card), err
}

// askForAgent waits for as long as the card can answer.
func (h *Host) askForAgent(ctx context.Context, t *terminal, c agent.Card) (api.ApprovalStatus, error) {
	card, err := h.post(t, store.Approval{
		Key: c.Key, AskedAt: c.AskedAt, Hooked: true, Digest: c.Match, Answerable: c.Answerable, Truncated: c.Truncated,
		Kind: c.Kind, Tool: c.Tool, Path: c.Path, Text: c.Text,
	})
	if err != nil {
		return "", err
	}
	err = h.await(ctx, func() (bool, error) { return card.Status != api.ApprovalPending || !card.Answerable, nil })
	return card.Status, err
}

// post returns the approval that a stands for. While that is pending, the result follows it.
func (h *Host) post(t *terminal, a store.Approval) (*store.Approval, error) {
	if err := checkText(a.Text, a.Key); err != nil {
		return nil, err
	}
	now, timeout := h.clock.Now(), time.Duration(h.settings.Approvals.Timeout)
	a.Terminal, a.Run, a.Key = t.ID, t.Run, cmp.Or(a.Key, rand.Text())
	if a.AskedAt.IsZero() {
		a.AskedAt = now
	}
	if a.AskedAt.Sub(now) > askedAtSlack {
		return nil, api.Errorf(api.CodeInvalid, "asked_at (%s) is in the future", a.AskedAt.Format(time.RFC3339))
	}
	// The deadline runs from AskedAt, so a request that outlasts its record is born expired.
	a.AskedAt = a.AskedAt.Truncate(time.Microsecond).UTC()
	a.Deadline, a.EvictAt = a.AskedAt.Add(timeout), a.AskedAt.Add(timeout).Add(timeout+timeout/12)
	// An agent that has said that it is blocked has raised the alert for this card already.
	first := h.countCards(t) == 0
	a.Alerted = a.Hooked && first && t.agent.Prompting() && t.agent.Alert == nil

	var known store.Approval
	err := h.view(func(tx *store.Tx) (err error) {
		known, err = tx.ApprovalByKey(t.ID, t.Run, a.Key)
		return err
	})
	switch {
	case err != nil:
		return nil, err
	case known.ID != 0 && known.Text != a.Text:
		return nil, api.Errorf(api.CodeInvalid, "the key %q has already asked something else in this run of %s", a.Key, t.label())
	case known.ID != 0:
		return h.current(known), nil
	case !a.Deadline.After(now) || t.Status != api.StatusRunning:
		a.Status = api.ApprovalExpired
		return &a, nil
	case len(h.agents.cards) >= maxPending:
		return nil, api.Errorf(api.CodeRefused, "%d approvals are pending, which is the limit", maxPending)
	}
	a.Status = api.ApprovalPending
	err = h.update(func(tx *store.Tx) (err error) {
		if err = room(tx, "approvals", &h.agents.approvals, maxApprovals); err == nil {
			a.ID, err = tx.AddApproval(a)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	h.agents.cards = append(h.agents.cards, &a)
	if a.Hooked {
		t.agent.Alert = nil
	}
	h.sweepAt(a.Deadline)
	h.cardsChanged()
	h.track(t)
	return &a, nil
}

// current brings a stored approval up to date. One that ended while the disk was full is still
// stored as pending.
func (h *Host) current(a store.Approval) *store.Approval {
	if a.Status == api.ApprovalPending {
		if i := slices.IndexFunc(h.agents.cards, func(c *store.Approval) bool { return c.ID == a.ID }); i >= 0 {
			return h.agents.cards[i]
		}
		a.Status = api.ApprovalExpired
	}
	return &a
}

func (h *Host) cardsChanged() {
	h.publish(string(api.TopicApprovals))
	h.publish(string(api.TopicAlerts))
}

func (h *Host) countCards(t *terminal) (n int) {
	for _, c := range h.agents.cards {
		if c.Terminal == t.ID {
			n++
		}
	}
	return n
}

func (h *Host) pendingCards(limit int) []api.Approval {
	all := []api.Approval{}
	for _, c := range h.agents.cards[:min(limit, len(h.agents.cards))] {
		all = append(all, describeApproval(*c))
	}
	return all
}

// settleCards ends the chosen cards without a decision, and returns them. The caller tracks their terminals.
func (h *Host) settleCards(status api.ApprovalStatus, chosen func(*store.Approval) bool) (ended []*store.Approval) {
	h.agents.cards = slices.DeleteFunc(h.agents.cards, func(c *store.Approval) bool {
		if !chosen(c) {
			return false
		}
		c.Status, ended = status, append(ended, c)
		return true
	})
	if len(ended) == 0 {
		return nil
	}
	_ = h.update(func(tx *store.Tx) (err error) {
		for _, c := range ended {
			err = cmp.Or(err, tx.SetApproval(*c))
		}
		return err
	})
	h.cardsChanged()
	return ended
}

// withdraw ends the oldest card that an agent's later event names.
func (h *Host) withdraw(t *terminal, named agent.Card) {
	found := false
	h.settleCards(api.ApprovalAnswered, func(c *store.Approval) bool {
		same := c.Key == named.Key || named.Key == "" && c.Digest == named.Match
		if found || c.Terminal != t.ID || !c.Hooked || !same {
			return false
		}
		found = true
		return true
	})
}

// showPrompts lets go of the hooks behind which an agent hides its own prompt, for a person who
// has turned to its terminal.
func (h *Host) showPrompts(t *terminal) {
	if a := agent.Find(t.agent.Agent); a == nil || !a.HidesPrompt {
		return
	}
	for _, c := range h.agents.cards {
		if c.Terminal == t.ID && c.Hooked && c.Answerable {
			c.Answerable = false
			_ = h.update(func(tx *store.Tx) error { return tx.SetApproval(*c) })
			h.cardsChanged()
		}
	}
}

// Approvals lists the pending approvals, or all that are kept.
func (h *Host) Approvals(_ context.Context, r api.ApprovalsRequest) ([]api.Approval, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if !r.All {
		return h.pendingCards(maxPending), nil
	}
	all := []api.Approval{}
	err := h.view(func(tx *store.Tx) error {
		kept, err := tx.Approvals(true)
		for _, a := range kept {
			all = append(all, describeApproval(*h.current(a)))
		}
		return err
	})
	return all, err
}

// Decide is the only way to approve. A decision that can't be stored is not made.
func (h *Host) Decide(ctx context.Context, r api.DecideRequest) (api.Approval, error) {
	if callerOf(ctx).Program {
		return api.Approval{}, api.Errorf(api.CodeForbidden, "a program in a terminal cannot decide an approval: use the inbox, or a terminal outside Berth")
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	var stored store.Approval
	err := h.view(func(tx *store.Tx) (err error) {
		stored, err = tx.Approval(parseID(r.ID))
		return err
	})
	if err != nil {
		return api.Approval{}, err
	}
	h.expireCards(h.clock.Now()) // the timer is late after a laptop's sleep
	card, want := h.current(stored), api.ApprovalDenied
	if r.Allow {
		want = api.ApprovalApproved
	}
	switch {
	case card.ID == 0:
		return api.Approval{}, api.Errorf(api.CodeNotFound, "no approval has the id %.40q; `berth approvals` lists them", r.ID)
	case card.Status == want:
		return describeApproval(*card), nil
	case card.Status != api.ApprovalPending:
		return api.Approval{}, api.Errorf(api.CodeRefused, "approval %d is already %s", card.ID, card.Status)
	case !card.Answerable:
		return api.Approval{}, api.Errorf(api.CodeRefused, "approval %d can only be answered in terminal %d itself", card.ID, card.Terminal)
	}
	decided := *card
	decided.Status = want
	if err := h.update(func(tx *store.Tx) error { return tx.SetApproval(decided) }); err != nil {
		return api.Approval{}, err
	}
	card.Status = want
	h.agents.cards = slices.DeleteFunc(h.agents.cards, func(c *store.Approval) bool { return c == card })
	h.cardsChanged()
	t := h.terminals[card.Terminal]
	if card.Hooked {
		t.agent.Decided()
	}
	h.track(t)
	return describeApproval(decided), nil
}

func (h *Host) expireCards(now time.Time) {
	for _, c := range h.settleCards(api.ApprovalExpired, func(c *store.Approval) bool { return !c.Deadline.After(now) }) {
		h.track(h.terminals[c.Terminal])
	}
}

func (h *Host) sweepApprovals(now time.Time) (next time.Time) {
	h.expireCards(now)
	_ = h.update(func(tx *store.Tx) (err error) {
		next, err = tx.EvictApprovals(now)
		return err
	})
	for _, c := range h.agents.cards {
		next = earliest(next, c.Deadline)
	}
	return next
}
