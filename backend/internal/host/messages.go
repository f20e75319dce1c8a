package host

import (
	"cmp"
	"context"
	"strings"
	"time"

	"berth/backend/api"
	"berth/backend/internal/store"
)

const (
	maxDelegations = 100_000
	maxMessages    = 10_000
	// maxQueued leaves delivered messages to evict, however many mailboxes are full.
	maxQueued   = maxMessages / 2
	messageLife = 30 * 24 * time.Hour
)

func describeMessage(m store.Message) api.Message {
	d := api.Message{
		ID: formatID(m.ID), From: optionalID(m.From), To: optionalID(m.To), Text: m.Text, At: m.At,
		Reply: m.Reply, Queued: m.Queued, Pending: m.Pending,
	}
	if m.Thread != 0 {
		d.Thread = new(formatID(m.Thread))
	}
	return d
}

func (h *Host) messagesChanged() {
	h.agents.revision++
	h.publish(string(api.TopicMessages))
}

// takesMail reports whether a message for that terminal is to be typed: an agent has it, or will
// again when it is resumed.
func (h *Host) takesMail(id int64) bool {
	t := h.terminals[id]
	return t != nil && (t.agent.Agent != "" || t.agent.Lost)
}

// mailboxRoom checks that one more message can wait for a terminal.
func mailboxRoom(tx *store.Tx, to int64) error {
	here, all, err := tx.Queued(to)
	if err == nil && (here >= api.MaxMailbox || all >= maxQueued) {
		return api.Errorf(api.CodeRefused, "the mailbox of terminal %d is full: %d messages wait for its agent to be idle", to, here)
	}
	return err
}

// sendMessage stores the message that compose fills in, unless the sender's key has made one already.
func (h *Host) sendMessage(from *terminal, key, text string, compose func(*store.Tx, *store.Message) error) (api.Message, error) {
	if err := checkText(text, key); err != nil {
		return api.Message{}, err
	}
	m := store.Message{Key: key, Text: text, At: h.clock.Now().Truncate(time.Microsecond).UTC()}
	if from != nil {
		m.From = from.ID
	}
	err := h.update(func(tx *store.Tx) error {
		known, err := tx.MessageByKey(m.From, key)
		if err != nil || known.ID != 0 {
			m = known
			return err
		}
		if err := compose(tx, &m); err != nil {
			return err
		}
		m.ID, err = tx.AddMessage(m, maxMessages)
		return err
	})
	if err != nil {
		return api.Message{}, err
	}
	h.sweepAt(m.At.Add(min(messageLife, time.Duration(h.settings.Delegations.StaleAfter))))
	h.messagesChanged()
	if to := h.terminals[m.To]; to != nil && m.Queued {
		to.agent.mail = true
		h.considerMail(to)
	}
	return describeMessage(m), nil
}

// Delegate hands work to a terminal.
func (h *Host) Delegate(ctx context.Context, r api.DelegateRequest) (api.Message, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	from, err := h.speaker(ctx, r.From)
	if err != nil {
		return api.Message{}, err
	}
	to, err := h.find(r.To)
	if err != nil {
		return api.Message{}, err
	}
	if from == to {
		return api.Message{}, api.Errorf(api.CodeInvalid, "%s cannot delegate to itself", to.label())
	}
	return h.sendMessage(from, r.Key, r.Text, func(tx *store.Tx, m *store.Message) error {
		m.To, m.Pending, m.Queued = to.ID, true, h.takesMail(to.ID)
		if m.Queued {
			if err := mailboxRoom(tx, to.ID); err != nil {
				return err
			}
		}
		if err := room(tx, "delegations", &h.agents.delegations, maxDelegations); err != nil || from == nil {
			return err
		}
		policy := h.settings.Recovery.Delegation
		v, err := h.spend(tx, store.Account{Policy: store.PolicyDelegation, Terminal: from.ID, Peer: to.ID}, policy)
		if err == nil && !v.Admitted() {
			return api.Errorf(api.CodeRefused, "%s has used its budget of %d delegations to %s in %s: the next is allowed in %s",
				from.label(), policy.Max, to.label(), policy.Window, api.Duration(v.RetryIn.Round(time.Second)))
		}
		return err
	})
}

// Reply answers a delegation.
func (h *Host) Reply(ctx context.Context, r api.ReplyRequest) (api.Message, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	speaker := h.speaker
	if r.To == "" || callerOf(ctx).Program {
		speaker = h.ownTerminal
	}
	from, err := speaker(ctx, r.From)
	if err != nil {
		return api.Message{}, err
	}
	return h.sendMessage(from, r.Key, r.Text, func(tx *store.Tx, m *store.Message) error {
		asked, err := findAsked(tx, m.From, r.To)
		switch {
		case err != nil:
			return err
		case asked.ID == 0 && r.To == "":
			return api.Errorf(api.CodeNotFound, "nobody has written to %s, so there is nothing to reply to", from.label())
		case asked.ID == 0:
			return api.Errorf(api.CodeNotFound, "no message has the id %.40q; `berth messages` lists them", r.To)
		case from != nil && asked.To != from.ID:
			return api.Errorf(api.CodeRefused, "message %d was not sent to %s", asked.ID, from.label())
		}
		if err := h.address(tx, m, asked); err != nil || !m.Queued {
			return err
		}
		return mailboxRoom(tx, m.To)
	})
}

// findAsked returns the message that a reply from a terminal is about: the one named, or else its
// oldest pending delegation, or else the last that it got.
func findAsked(tx *store.Tx, from int64, named string) (asked store.Message, err error) {
	pending, kept, id := tx.Delegation, tx.Message, parseID(named)
	if named == "" {
		pending, kept, id = tx.OldestDelegation, tx.LastMessageTo, from
	}
	if asked, err = pending(id); err != nil || asked.ID != 0 {
		return asked, err
	}
	return kept(id)
}

// address makes m the reply to asked. Replies are free of the budget, so of a terminal's only the
// first to each delegation is typed: two agents can't keep each other going with them.
func (h *Host) address(tx *store.Tx, m *store.Message, asked store.Message) error {
	first := !asked.Reply && !asked.Answered
	m.To, m.Reply = asked.From, true
	m.Queued = h.takesMail(m.To) && (first || m.From == 0)
	if asked.Pending {
		m.Thread = asked.ID
	}
	if !first {
		return nil
	}
	return tx.Answer(asked.ID)
}

// replyWithFinal answers a delegation with the final message of its turn, unless the agent has replied.
func (h *Host) replyWithFinal(t *terminal, id int64, text string) {
	text = cmp.Or(strings.TrimSpace(text), "(The turn ended without a message.)")
	_, _ = h.sendMessage(t, "", text, func(tx *store.Tx, m *store.Message) error {
		asked, err := findAsked(tx, t.ID, formatID(id))
		if err != nil || asked.ID == 0 || asked.Answered {
			return cmp.Or(err, api.Errorf(api.CodeRefused, "it has its reply"))
		}
		err = h.address(tx, m, asked)
		m.Queued = m.Queued && mailboxRoom(tx, m.To) == nil // there is no sender to refuse
		return err
	})
}

// Messages lists messages, oldest first.
func (h *Host) Messages(_ context.Context, r api.MessagesRequest) ([]api.Message, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	var id int64
	if r.Terminal != "" {
		t, err := h.find(r.Terminal)
		if err != nil {
			return nil, err
		}
		id = t.ID
	}
	all := []api.Message{}
	err := h.view(func(tx *store.Tx) error {
		kept, err := tx.Messages(id, r.Limit)
		for _, m := range kept {
			all = append(all, describeMessage(m))
		}
		return err
	})
	return all, err
}

// AwaitReply waits for the reply that is threaded under a delegation, which is then not typed too.
func (h *Host) AwaitReply(ctx context.Context, r api.AwaitRequest) (api.Message, error) {
	if r.Timeout != 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, time.Duration(r.Timeout), api.Errorf(api.CodeTimeout, "no reply after %s", r.Timeout))
		defer cancel()
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	var reply, asked store.Message
	var looked int64
	err := h.await(ctx, func() (bool, error) {
		if looked == h.agents.revision {
			return false, nil
		}
		looked = h.agents.revision
		err := h.view(func(tx *store.Tx) (err error) {
			if reply, err = tx.ReplyTo(parseID(r.ID)); err == nil && reply.ID == 0 {
				asked, err = findAsked(tx, 0, formatID(parseID(r.ID)))
			}
			return err
		})
		switch {
		case err != nil || reply.ID != 0:
			return true, err
		case h.terminals[asked.To] == nil:
			return false, api.Errorf(api.CodeNotFound, "no reply to %.40q will come: its terminal was closed, or it is no delegation", r.ID)
		case !asked.Pending:
			return false, api.Errorf(api.CodeTimeout, "delegation %d went stale without a reply; a late one will be in `berth messages`", asked.ID)
		}
		return false, nil
	})
	if err != nil {
		return api.Message{}, err
	}
	if c := callerOf(ctx); reply.Queued && (!c.Program || c.Terminal == reply.To) {
		reply.Queued = h.update(func(tx *store.Tx) error { return tx.SetQueued(reply.ID, false) }) != nil
		h.messagesChanged()
	}
	return describeMessage(reply), nil
}

func (h *Host) sweepMessages(now time.Time) (next time.Time) {
	var stale, old int64
	_ = h.update(func(tx *store.Tx) (err error) {
		if stale, next, err = tx.EvictDelegations(time.Duration(h.settings.Delegations.StaleAfter), now); err != nil {
			return err
		}
		var at time.Time
		old, at, err = tx.EvictMessages(messageLife, now)
		next = earliest(next, at)
		return err
	})
	if stale+old > 0 {
		h.messagesChanged()
	}
	return next
}
