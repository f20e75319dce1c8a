package mail

import (
	"cmp"
	"context"
	"slices"

	"berth/backend/api"
	"berth/backend/internal/host/activity"
	"berth/backend/internal/host/state"
	"berth/backend/internal/store"
)

const unsavedTyping state.Handover[int64] = "typed prompt"

func describePrompt(p *activity.Program, prompt store.Prompt) api.Prompt {
	return api.Prompt{
		ID: store.FormatID(prompt.ID), Terminal: store.FormatID(prompt.Terminal), Text: prompt.Text,
		Paused: p.QueuePaused(), Held: slices.Contains(p.Held, prompt.ID), Obstacle: p.Obstacle(),
	}
}

// waitingLocked counts what the person has queued for a terminal.
func (s *Service) waitingLocked(p *activity.Program) (prompts, messages int) {
	_ = s.state.ViewLocked(func(tx *store.Tx) (err error) {
		prompts, messages, err = tx.Waiting(p.Terminal.ID)
		return err
	})
	return prompts, messages
}

// recountLocked follows every change of a queue. One that is empty is not paused.
func (s *Service) recountLocked(p *activity.Program) {
	prompts, messages := s.waitingLocked(p)
	s.boxLocked(p).empty = false
	s.programs.ChangeLocked(p, func() {
		p.Queued = prompts
		if prompts+messages == 0 {
			p.Paused, p.Held = "", nil
		}
	})
	s.revision++
	s.queues.ChangedLocked()
	s.feed.TerminalChangedLocked(p.Terminal.ID)
}

// CutShortLocked implements activity.Mail. What the person queued was meant to follow a turn that went well.
func (s *Service) CutShortLocked(p *activity.Program, outcome api.Outcome, delegation int64) {
	if delegation != 0 {
		s.state.SaveLocked(state.Fact{Write: func(tx *store.Tx) error { return tx.SetOutcome(delegation, outcome) }, Stored: s.changedLocked})
	}
	if outcome == api.OutcomeLimited {
		s.state.SweepByLocked(s.state.Clock.Now())
	}
	_ = s.state.PeekLocked(func(tx *store.Tx) error {
		prompts, messages, err := tx.Waiting(p.Terminal.ID)
		if prompts+messages > 0 && p.Paused == "" {
			p.Paused = outcome
		}
		return err
	})
}

// QueueFirstLocked implements activity.Mail.
func (s *Service) QueueFirstLocked(p *activity.Program, text string) {
	s.state.SaveLocked(state.Fact{
		Write: func(tx *store.Tx) error {
			_, err := addPrompt(tx, store.Prompt{Terminal: p.Terminal.ID, Text: text}, true)
			return err
		},
		Stored: func() { s.recountLocked(p) },
	})
}

// dropPromptLocked records that a prompt has been typed. p may be nil.
func (s *Service) dropPromptLocked(p *activity.Program, id int64) {
	s.state.SaveLocked(state.Fact{
		Parcel: unsavedTyping.Of(func() int64 { return id }),
		Write:  func(tx *store.Tx) error { return tx.DeletePrompt(id) },
		Stored: func() {
			if p != nil && s.programs.OfLocked(p.Terminal.ID) == p {
				s.recountLocked(p)
			}
		},
	})
}

// Queue lists a terminal's prompts, in order.
func (s *Service) Queue(_ context.Context, r api.Ref) ([]api.Prompt, error) {
	var p *activity.Program
	var prompts []store.Prompt
	err := s.state.Try(func() (err error) {
		p, err = s.programs.FindLocked(r.Terminal)
		return err
	})
	if err == nil {
		err = s.state.Read(func(tx *store.Tx) (err error) {
			prompts, err = tx.Prompts(p.Terminal.ID)
			return err
		})
	}
	return state.Get(s.state, func() ([]api.Prompt, error) {
		all := []api.Prompt{}
		for _, prompt := range prompts {
			all = append(all, describePrompt(p, prompt))
		}
		return all, err
	})
}

// Add queues a prompt.
func (s *Service) Add(_ context.Context, r api.QueueRequest) (api.Prompt, error) {
	return state.Get(s.state, func() (none api.Prompt, _ error) {
		p, err := s.programs.FindLocked(r.Terminal)
		if err == nil {
			err = api.CheckText(r.Text, r.Key)
		}
		if err != nil {
			return none, err
		}
		var prompt store.Prompt
		err = s.state.UpdateLocked(func(tx *store.Tx) (err error) {
			if prompt, err = tx.PromptByKey(p.Terminal.ID, r.Key); err != nil || prompt.ID != 0 {
				return err
			}
			if err := checkRoom(tx, p); err != nil {
				return err
			}
			prompt, err = addPrompt(tx, store.Prompt{Terminal: p.Terminal.ID, Key: r.Key, Text: r.Text}, r.First)
			return err
		})
		s.programs.ChangeLocked(p, func() { p.Paused = cmp.Or(p.Paused, s.pauseForLocked(p)) })
		s.recountLocked(p)
		return describePrompt(p, prompt), err
	})
}

// pauseForLocked is why a new prompt has to wait even in a queue that was empty, or "".
func (s *Service) pauseForLocked(p *activity.Program) api.Outcome {
	switch {
	case !p.Terminal.Running():
		return api.OutcomeInterrupted
	case p.Result == api.OutcomeLimited && (p.Until.IsZero() || p.Until.After(s.state.Clock.Now())):
		return api.OutcomeLimited
	}
	return ""
}

func checkRoom(tx *store.Tx, p *activity.Program) error {
	all, err := tx.Count("prompts")
	switch {
	case p.Queued >= api.MaxPromptsEach:
		return api.Errorf(api.CodeRefused, "%d prompts are queued for %s, which is the limit", p.Queued, p.Terminal.Label())
	case all >= api.MaxPrompts:
		return api.Errorf(api.CodeRefused, "%d prompts are queued in all, which is the limit", all)
	}
	return err
}

func addPrompt(tx *store.Tx, prompt store.Prompt, first bool) (_ store.Prompt, err error) {
	if prompt.ID, err = tx.AddPrompt(prompt); err == nil && first {
		err = tx.MovePrompt(prompt, 1)
	}
	return prompt, err
}

// Prompt returns a prompt that still waits.
func (s *Service) Prompt(id string) (found api.Prompt, err error) {
	err = s.edit(id, nil, func(_ *store.Tx, p *activity.Program, prompt store.Prompt) error {
		found = describePrompt(p, prompt)
		return nil
	})
	return found, err
}

// Change edits, moves or holds a prompt.
func (s *Service) Change(_ context.Context, r api.ChangePromptRequest) (api.None, error) {
	if r.Text != "" || r.Place < 1 && r.Hold == nil {
		if err := api.CheckText(r.Text, ""); err != nil {
			return api.None{}, err
		}
	}
	return api.None{}, s.edit(r.ID, r.Hold, func(tx *store.Tx, _ *activity.Program, prompt store.Prompt) (err error) {
		if r.Text != "" {
			err = tx.SetPrompt(prompt.ID, r.Text)
		}
		if err == nil && r.Place > 0 {
			err = tx.MovePrompt(prompt, min(r.Place, api.MaxPrompts))
		}
		return err
	})
}

// Cancel takes a prompt off its queue.
func (s *Service) Cancel(_ context.Context, r api.PromptRef) (api.None, error) {
	return api.None{}, s.edit(r.ID, new(false), func(tx *store.Tx, _ *activity.Program, prompt store.Prompt) error {
		return tx.DeletePrompt(prompt.ID)
	})
}

// edit runs change on a prompt, unless it is too late. Then it holds the prompt or lets it go, if hold says which.
func (s *Service) edit(id string, hold *bool, change func(*store.Tx, *activity.Program, store.Prompt) error) error {
	return s.state.Try(func() error {
		var p *activity.Program
		err := s.state.UpdateLocked(func(tx *store.Tx) error {
			prompt, err := tx.Prompt(store.ParseID(id))
			switch p = s.programs.OfLocked(prompt.Terminal); {
			case err != nil:
				return err
			case p == nil:
				return api.Errorf(api.CodeNotFound, "no queued prompt has the id %.40q: it may have been typed already", id)
			case p.Pasting != nil && p.Pasting.Prompt == prompt.ID && p.Terminal.Running():
				return api.Errorf(api.CodeRefused, "prompt %d is being typed already", prompt.ID)
			}
			return change(tx, p, prompt)
		})
		if err != nil {
			return err
		}
		if hold != nil {
			s.holdLocked(p, store.ParseID(id), *hold)
		}
		s.recountLocked(p)
		return nil
	})
}

func (s *Service) holdLocked(p *activity.Program, prompt int64, hold bool) {
	held := slices.DeleteFunc(slices.Clone(p.Held), func(id int64) bool { return id == prompt })
	if hold {
		held = append(held, prompt)
	}
	s.programs.ChangeLocked(p, func() { p.Held = held })
}

// Continue ends a queue's pause.
func (s *Service) Continue(_ context.Context, r api.Ref) (api.None, error) {
	return api.None{}, s.state.Try(func() error {
		p, err := s.programs.FindLocked(r.Terminal)
		if err == nil {
			s.programs.ChangeLocked(p, func() { p.Paused, p.Held, p.Unheard = "", nil, false })
			s.recountLocked(p)
		}
		return err
	})
}
