package host

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"time"

	"berth/backend/api"
	"berth/backend/internal/agent"
	"berth/backend/internal/pty"
	"berth/backend/internal/store"
)

// SetState takes a program's report of its own state.
func (h *Host) SetState(ctx context.Context, r api.StateRequest) (api.None, error) {
	if !slices.Contains([]api.State{api.StateWorking, api.StateWaiting, api.StateDone, api.StateIdle}, r.State) {
		return api.None{}, api.Errorf(api.CodeInvalid, "%.40q is no state: use working, waiting, done or idle", r.State)
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	t, err := h.ownTerminal(ctx, r.From)
	if err != nil {
		return api.None{}, err
	}
	if t.Status != api.StatusRunning {
		return api.None{}, api.Errorf(api.CodeFailed, "%s has no state to report: its program has %s", t.label(), t.Status)
	}
	h.look(t) // so that the report is tied to the job that is there now
	t.agent.Report(r.State, h.clock.Now())
	h.track(t)
	return api.None{}, nil
}

// Report takes an event from an agent's hook or shim. A request for permission waits for its answer.
func (h *Host) Report(ctx context.Context, e agent.Event) (api.ApprovalStatus, error) {
	if _, err := agent.Named(e.Agent); err != nil {
		return "", err
	}
	e = e.Bounded()
	h.mu.Lock()
	defer h.mu.Unlock()
	t, err := h.ownTerminal(ctx, "")
	if err != nil || t.Status != api.StatusRunning {
		return "", err
	}
	a := &t.agent
	if e.Kind == agent.EventLaunch {
		// An agent in tmux, say, has a terminal's token but not its screen.
		if p, err := pty.Foreground(t.PID); err == nil && (e.Start.PID == t.PID || slices.Contains(pty.Ancestors(e.Start.PID), t.PID)) {
			if e.Start.Agent = e.Agent; p.Pid == t.PID {
				p.Pid = 0
			}
			a.Launch(e.Start, p.Pid)
			a.resumeBy, a.final = time.Time{}, ""
			h.track(t)
		}
		return "", nil
	}
	if a.Agent == "" {
		h.look(t)
	}
	if a.Agent != e.Agent {
		return "", nil
	}
	a.Hook(e, h.clock.Now())
	switch e.Kind {
	case agent.EventAsk:
		return h.askForAgent(ctx, t, e.Card)
	case agent.EventAnswered:
		h.withdraw(t, e.Card)
	case agent.EventPrompt, agent.EventStop:
		a.final = agent.Summary(e.Text)
	}
	h.track(t)
	return "", nil
}

// Seen records that a person is looking at a terminal.
func (h *Host) Seen(_ context.Context, r api.Ref) (api.None, error) {
	_, err := h.with(r.Terminal, func(t *terminal) error {
		h.dropAlerts(t)
		h.showPrompts(t)
		t.agent.Seen()
		h.track(t)
		return nil
	})
	return api.None{}, err
}

// alerts returns those that no window has taken, oldest first.
func (h *Host) alerts() []api.Alert {
	all := []api.Alert{}
	add := func(t *terminal, a api.Alert) {
		name, project := t.Name, filepath.Base(t.Project)
		if adapter := agent.Find(t.agent.Agent); adapter != nil {
			name = cmp.Or(name, adapter.Title)
		} else if len(t.Command) > 0 {
			name = cmp.Or(name, filepath.Base(t.Command[0]))
		}
		// A worktree's folder tells it from the other tabs of its project.
		if dir := filepath.Base(t.Dir); dir != project {
			project += " (" + dir + ")"
		}
		name = agent.Summary(cmp.Or(name, t.label()) + " in " + project)
		a.Terminal, a.Title = t.id(), name+" needs you"
		if a.State == api.StateDone {
			a.Title, a.Text = name+" is done", cmp.Or(t.agent.final, a.Text)
		}
		a.Text = cmp.Or(a.Text, agent.Summary(t.Title))
		all = append(all, a)
	}
	for _, t := range h.terminals {
		if t.agent.Alert != nil {
			add(t, *t.agent.Alert)
		}
	}
	for _, c := range h.agents.cards {
		if !c.Alerted {
			add(h.terminals[c.Terminal], api.Alert{State: api.StateWaiting, Text: agent.Summary(cmp.Or(c.Path, c.Text)), At: c.AskedAt})
		}
	}
	slices.SortStableFunc(all, func(a, b api.Alert) int { return a.At.Compare(b.At) })
	return all
}

func (h *Host) dropAlerts(t *terminal) {
	dropped := t.agent.Alert != nil
	t.agent.Alert = nil
	for _, c := range h.agents.cards {
		if c.Terminal == t.ID && !c.Alerted {
			c.Alerted, dropped = true, true
			_ = h.update(func(tx *store.Tx) error { return tx.SetApproval(*c) })
		}
	}
	if dropped {
		h.track(t)
		h.publish(string(api.TopicAlerts))
	}
}

// ClaimAlerts hands out each alert once.
func (h *Host) ClaimAlerts(ctx context.Context, r api.ClaimRequest) ([]api.Alert, error) {
	if callerOf(ctx).Program {
		return nil, api.Errorf(api.CodeForbidden, "only a window may take alerts")
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.closed {
		return nil, errLeaving
	}
	all := slices.DeleteFunc(h.alerts(), func(a api.Alert) bool {
		t, _ := h.find(a.Terminal)
		return slices.Contains(r.InView, a.Terminal) || !t.ClosingAt.IsZero()
	})
	for _, t := range h.terminals {
		h.dropAlerts(t)
	}
	return all, nil
}

// Token finds the terminal of a program whose agent has stripped its token, by its ancestors.
func (h *Host) Token(ctx context.Context, pids []int) (agent.Identity, error) {
	c := callerOf(ctx)
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, t := range h.terminals {
		if !c.Program && t.PID != 0 && slices.Contains(pids, t.PID) {
			c.Terminal = t.ID
		}
	}
	return agent.Identity{Terminal: optionalID(c.Terminal), Token: h.secret.Token(c.Terminal)}, nil
}
