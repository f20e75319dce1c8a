package mail

import (
	"cmp"
	"context"
	"strings"
	"time"

	"berth/backend/api"
	"berth/backend/internal/agent"
	"berth/backend/internal/clock"
	"berth/backend/internal/host/activity"
	"berth/backend/internal/host/caller"
	"berth/backend/internal/host/state"
	"berth/backend/internal/host/terminals"
	"berth/backend/internal/qualified"
	"berth/backend/internal/store"
)

// takesMailLocked reports whether a message for that terminal is to be typed: an agent has it, or
// will when it is resumed or its setup is done.
func (s *Service) takesMailLocked(terminal int64) bool {
	p := s.programs.OfLocked(terminal)
	return p != nil && (p.Agent != "" || p.Lost || p.Terminal.HeldUp() && p.Terminal.Agent != "")
}

// checkMailbox checks that one more message can wait for a terminal.
func checkMailbox(tx *store.Tx, to int64) error {
	here, all, err := tx.Queued(to)
	if err == nil && (here >= api.MaxMailbox || all >= maxQueued) {
		return api.Errorf(api.CodeRefused, "the mailbox of terminal %d is full: %d messages wait for its agent to be idle", to, here)
	}
	return err
}

// draftLocked begins a message from a terminal, or else from the caller.
func (s *Service) draftLocked(ctx context.Context, from, key, text string) (store.Message, error) {
	m := store.Message{Key: key, Text: text, At: s.now()}
	sender, err := s.programs.SpeakerLocked(ctx, from)
	if sender != nil {
		m.From = sender.Terminal.ID
	} else {
		m.FromProgram = caller.Of(ctx).Program
	}
	return m, err
}

func (s *Service) now() time.Time { return clock.AsStored(s.state.Clock.Now()) }

// senderLocked names whoever sent m.
func (s *Service) senderLocked(m store.Message) string {
	switch p := s.programs.OfLocked(m.From); {
	case p != nil:
		return p.Terminal.Label()
	case m.From != 0:
		return "terminal " + store.FormatID(m.From)
	case m.Abroad != "":
		machine, terminal := qualified.Split(m.Abroad)
		return "terminal " + terminal + " on " + machine
	case m.FromProgram:
		return "a program outside Berth"
	}
	return "the user"
}

// sendLocked stores m once address has filled it in, unless the sender's key has made one already.
func (s *Service) sendLocked(m store.Message, address func(*store.Tx, *store.Message) error) (api.Message, error) {
	if err := api.CheckText(m.Text, m.Key); err != nil {
		return api.Message{}, err
	}
	err := s.state.UpdateLocked(func(tx *store.Tx) error {
		known, err := tx.MessageByKey(m.From, m.Key)
		if err != nil || known.ID != 0 {
			m = known
			return err
		}
		if err := address(tx, &m); err != nil {
			return err
		}
		m.ID, err = tx.AddMessage(m, maxSettled)
		return err
	})
	if err != nil {
		return api.Message{}, err
	}
	s.sentLocked(m)
	return m.Describe(), nil
}

func (s *Service) sentLocked(m store.Message) {
	s.state.SweepByLocked(m.At.Add(s.staleAfter()))
	s.changedLocked()
	if to := s.programs.OfLocked(m.To); to != nil && m.Queued {
		s.boxLocked(to).empty = false
		s.SettledLocked(to)
	}
}

// Delegate hands work to a terminal.
func (s *Service) Delegate(ctx context.Context, r api.DelegateRequest) (api.Message, error) {
	return s.DelegateWith(ctx, r, func(*store.Tx) error { return nil })
}

// DelegateWith is Delegate, with more to be stored if and only if the message is.
func (s *Service) DelegateWith(ctx context.Context, r api.DelegateRequest, more func(*store.Tx) error) (api.Message, error) {
	return state.Get(s.state, func() (none api.Message, _ error) {
		m, err := s.draftLocked(ctx, r.From, r.Key, r.Text)
		if err != nil {
			return none, err
		}
		target, err := s.programs.FindLocked(r.To)
		if err != nil {
			return none, err
		}
		to := target.Terminal
		if m.From == to.ID {
			return none, api.Errorf(api.CodeInvalid, "%s cannot delegate to itself", to.Label())
		}
		if caller.Of(ctx).Linked && m.From == 0 {
			m.Abroad = agent.Summary(r.Abroad)
		}
		m.To, m.Pending, m.Queued = to.ID, true, s.takesMailLocked(to.ID)
		return s.sendLocked(m, func(tx *store.Tx, m *store.Message) error { return cmp.Or(s.admitLocked(tx, *m, to), more(tx)) })
	})
}

// admitLocked checks a delegation against every bound, and charges a program's to its budget.
func (s *Service) admitLocked(tx *store.Tx, m store.Message, to *terminals.Terminal) error {
	pending, err := tx.Count("delegations")
	if err == nil && pending >= MaxPending {
		err = api.Errorf(api.CodeRefused, "%d delegations wait for a reply, which is the limit: "+
			"try again when some are answered or have gone stale", MaxPending)
	}
	if err == nil && m.Queued {
		err = checkMailbox(tx, to.ID)
	}
	if byPerson := m.From == 0 && !m.FromProgram; err != nil || byPerson {
		return err
	}
	policy := s.settings.Now().Recovery.Delegation
	v, err := s.budgets.SpendLocked(tx, store.Account{Policy: store.PolicyDelegation, Terminal: m.From, Peer: to.ID}, policy)
	if err == nil && !v.Admitted() {
		return api.Errorf(api.CodeRefused, "%s has used its budget of %d delegations to %s in %s: the next is allowed in %s",
			s.senderLocked(m), policy.Max, to.Label(), policy.Window, api.Duration(v.RetryIn.Round(time.Second)))
	}
	return err
}

// Reply answers a delegation.
func (s *Service) Reply(ctx context.Context, r api.ReplyRequest) (api.Message, error) {
	return state.Get(s.state, func() (none api.Message, _ error) {
		m, err := s.draftLocked(ctx, r.From, r.Key, r.Text)
		if err != nil {
			return none, err
		}
		if m.From == 0 && (r.To == "" || m.FromProgram) {
			return none, terminals.ErrNoTerminal
		}
		return s.sendLocked(m, func(tx *store.Tx, m *store.Message) error {
			asked, err := findAsked(tx, m.From, r.To)
			switch {
			case err != nil:
				return err
			case asked.ID == 0 && r.To == "":
				return api.Errorf(api.CodeNotFound, "nobody has written to %s, so there is nothing to reply to", s.senderLocked(*m))
			case asked.ID == 0:
				return api.Errorf(api.CodeNotFound, "no message has the id %.40q; `berth messages` lists them", r.To)
			case m.From != 0 && asked.To != m.From:
				return api.Errorf(api.CodeRefused, "message %d was not sent to %s", asked.ID, s.senderLocked(*m))
			}
			if err := s.threadLocked(tx, m, asked); err != nil || !m.Queued {
				return err
			}
			return checkMailbox(tx, m.To)
		})
	})
}

// findAsked returns the message that a reply from a terminal is about: the one named, or else its
// oldest pending delegation, or else the last that it got.
func findAsked(tx *store.Tx, from int64, named string) (store.Message, error) {
	if named != "" {
		return findMessage(tx, store.ParseID(named))
	}
	if asked, err := tx.OldestDelegation(from); err != nil || asked.ID != 0 {
		return asked, err
	}
	return tx.LastMessageTo(from)
}

// findMessage also finds a pending delegation whose text an earlier release evicted.
func findMessage(tx *store.Tx, id int64) (store.Message, error) {
	if asked, err := tx.Message(id); err != nil || asked.ID != 0 {
		return asked, err
	}
	return tx.Delegation(id)
}

// threadLocked makes m the reply to asked. Replies are free of the budget, so of a terminal's only
// the first to each delegation is typed: two agents can't keep each other going with them.
func (s *Service) threadLocked(tx *store.Tx, m *store.Message, asked store.Message) error {
	first := !asked.Reply && !asked.Answered
	m.To, m.Reply = asked.From, true
	m.Queued = s.takesMailLocked(m.To) && (first || m.From == 0)
	if asked.Pending {
		m.Thread = asked.ID
	}
	if !first {
		return nil
	}
	return tx.Answer(asked.ID)
}

// FinishedLocked implements activity.Mail. Unless the agent has replied, its final message is the
// reply. Nobody could send that again, so it is a fact, which waits for a full disk.
func (s *Service) FinishedLocked(p *activity.Program, delegation int64, final string) {
	text := cmp.Or(strings.TrimSpace(final), "(The turn ended without a message.)")
	s.saveReplyLocked(finalReply{delegation, store.Message{From: p.Terminal.ID, At: s.now(), Text: text}})
}

type finalReply struct {
	Delegation int64
	Draft      store.Message
}

const (
	unsavedReply    state.Handover[finalReply] = "reply"
	unsavedDelivery state.Handover[int64]      = "delivery"
)

func (s *Service) saveReplyLocked(reply finalReply) {
	var m store.Message
	s.state.SaveLocked(state.Fact{
		Parcel: unsavedReply.Of(func() finalReply { return reply }),
		Write: func(tx *store.Tx) error {
			m = reply.Draft
			asked, err := findMessage(tx, reply.Delegation)
			if err != nil || asked.ID == 0 || asked.Answered {
				return err
			}
			if err := s.threadLocked(tx, &m, asked); err != nil {
				return err
			}
			m.Queued = m.Queued && checkMailbox(tx, m.To) == nil // there is no sender to refuse
			m.ID, err = tx.AddMessage(m, maxSettled)
			return err
		},
		Stored: func() { s.sentLocked(m) },
	})
}

// AwaitReply waits for the reply that is threaded under a delegation, which is then not typed too.
func (s *Service) AwaitReply(ctx context.Context, r api.AwaitRequest) (api.Message, error) {
	if r.Timeout != 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, time.Duration(r.Timeout), api.Errorf(api.CodeTimeout, "no reply after %s", r.Timeout))
		defer cancel()
	}
	var reply store.Message
	var looked int64
	err := s.state.Await(ctx, func() (found bool, err error) {
		if looked == s.revision {
			return false, nil
		}
		looked = s.revision
		if reply, err = s.replyToLocked(r.ID); err != nil || reply.ID == 0 {
			return false, err
		}
		if c := caller.Of(ctx); reply.Queued && (!c.Program || c.Terminal == reply.To) {
			reply.Queued = false
			s.unqueueLocked(reply.ID)
		}
		return true, nil
	})
	return reply.Describe(), err
}

// replyToLocked returns a delegation's reply, if it has one, or else why it never will.
func (s *Service) replyToLocked(id string) (reply store.Message, err error) {
	var asked store.Message
	err = s.state.ViewLocked(func(tx *store.Tx) (err error) {
		if reply, err = tx.ReplyTo(store.ParseID(id)); err == nil && reply.ID == 0 {
			asked, err = findMessage(tx, store.ParseID(id))
		}
		return err
	})
	switch {
	case err != nil || reply.ID != 0:
	case s.programs.OfLocked(asked.To) == nil:
		err = api.Errorf(api.CodeNotFound, "no reply to %.40q will come: its terminal was closed, or it is no delegation", id)
	case asked.Outcome != "":
		err = api.Errorf(api.CodeFailed, "no reply to delegation %d: the turn that it began ended as %s", asked.ID, asked.Outcome)
	case !asked.Pending:
		err = api.Errorf(api.CodeTimeout, "delegation %d went stale without a reply; a late one will be in `berth messages`", asked.ID)
	}
	return reply, err
}

// unqueueLocked records that a message has reached its target.
func (s *Service) unqueueLocked(id int64) {
	type unqueued int64
	now := s.now()
	s.state.SweepByLocked(now.Add(s.staleAfter()))
	s.state.SaveLocked(state.Fact{
		Key:    unqueued(id),
		Parcel: unsavedDelivery.Of(func() int64 { return id }),
		Write:  func(tx *store.Tx) error { return tx.Unqueue(id, now, MaxPending) },
		Stored: s.changedLocked,
	})
}
