package host

import (
	"context"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"berth/backend/api"
	"berth/backend/internal/agent"
	"berth/backend/internal/store"
)

// resumeTime is how long a shell has to start its agent before Resume is offered again.
const resumeTime = time.Minute

// agentsPrepare runs without the mutex, before a new terminal's command is looked for.
func (h *Host) agentsPrepare(r *api.NewRequest) error {
	if r.Agent != "" {
		a, err := agent.Named(r.Agent)
		switch {
		case err != nil:
			return err
		case len(r.Command) == 0:
			r.Command = []string{a.Name}
		case agent.ForCommand(r.Command[0]) != a:
			return api.Errorf(api.CodeInvalid, "the command %.80q is not the agent %s: to give it arguments, use -- %[2]s ARG...", r.Command[0], a.Name)
		}
	}
	if r.Prompt != "" && (len(r.Command) == 0 || agent.ForCommand(r.Command[0]) == nil) {
		return api.Errorf(api.CodeInvalid, "a prompt needs an agent to go to: add --agent")
	}
	return nil
}

// agentsLaunch wires a run up. The request is nil for all runs but the first.
func (h *Host) agentsLaunch(t *terminal, first *api.NewRequest, p *plan) error {
	a, kit := &t.agent, h.agents.kit
	a.next = agent.Start{}
	if len(p.argv) == 0 {
		return nil
	}
	// The host may have been started from inside an agent.
	c := agent.Command{Argv: slices.Clone(p.argv), Dir: p.dir, Env: slices.DeleteFunc(p.env, func(pair string) bool {
		return names(pair, agent.EnvAgent) && !slices.Contains(t.Env, pair)
	})}
	adapter := agent.ForCommand(c.Argv[0])
	resume := a.Lost && (a.resume || adapter != nil && !t.RestartAt.IsZero())
	if lost := agent.Find(a.Conversation.Agent); resume && lost != nil && lost != adapter {
		adapter, c.Argv = lost, []string{lost.Name}
	}
	if adapter != nil {
		if c.Argv[0] == adapter.Name {
			if c.Argv[0] = adapter.Path(c.Env); c.Argv[0] == "" {
				return api.Errorf(api.CodeInvalid, "cannot start %q: not on PATH", adapter.Name)
			}
		} else if filepath.Base(c.Argv[0]) != c.Argv[0] && !filepath.IsAbs(c.Argv[0]) {
			c.Argv[0] = filepath.Join(c.Dir, c.Argv[0])
		}
		if resume {
			c, a.next = kit.Resume(adapter, c, a.Conversation)
		} else {
			c, a.next = kit.Wire(adapter, c, valueOf(first).Prompt)
		}
	}
	c = kit.Terminal(c)
	p.argv, p.env, p.dir = c.Argv, c.Env, c.Dir
	return nil
}

// Resume starts a terminal's agent in the conversation that it had.
func (h *Host) Resume(_ context.Context, r api.Ref) (api.Terminal, error) {
	return h.with(r.Terminal, h.resume)
}

func (h *Host) resume(t *terminal) error {
	a := &t.agent
	if h.activity(t).Resumable == "" || t.ending {
		return api.Errorf(api.CodeRefused, "%s has no conversation to resume", t.label())
	}
	if !t.Shell {
		a.resume = true
		defer func() { a.resume = false }()
		return h.spawn(t, nil, store.Event{Kind: api.KindRestarted})
	}
	// The shell starts the agent, which so gets what the shell's own files set up.
	keys := "berth resume\r"
	if t.Status != api.StatusRunning {
		if err := h.spawn(t, nil, store.Event{Kind: api.KindRestarted}); err != nil {
			return err
		}
	} else if h.look(t); a.Job != 0 || a.Agent != "" {
		h.track(t)
		return api.Errorf(api.CodeRefused, "the shell of %s is running something: end that, and resume again", t.label())
	} else if runtime.GOOS == "windows" {
		keys = "\x1b[1;5F\x1b[1;5H" + keys // Ctrl+End and Ctrl+Home clear the line
	} else {
		keys = "\x05\x15" + keys // as do Ctrl+E and Ctrl+U, and Ctrl+Y brings it back
	}
	a.resumeBy = h.clock.Now().Add(resumeTime)
	h.sweepAt(a.resumeBy)
	h.changed(t)
	return h.input(t, []byte(keys))
}

// ResumeAll resumes the agents that a reboot ended, and not those that quit.
func (h *Host) ResumeAll(context.Context, api.None) ([]api.Resumed, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.closed {
		return nil, errLeaving
	}
	all := []api.Resumed{}
	for _, t := range h.sorted() {
		if h.activity(t).Resumable != "" && t.Status != api.StatusExited && t.ClosingAt.IsZero() {
			r := api.Resumed{Terminal: t.id()}
			if err := h.resume(t); err != nil {
				r.Error = err.Error()
			}
			all = append(all, r)
		}
	}
	return all, nil
}

// Conversation returns what the caller's terminal has to resume.
func (h *Host) Conversation(ctx context.Context, _ api.None) (agent.Conversation, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	t, err := h.ownTerminal(ctx, "")
	if err != nil {
		return agent.Conversation{}, err
	}
	if !t.agent.Lost {
		return agent.Conversation{}, api.Errorf(api.CodeRefused, "%s has no conversation to resume", t.label())
	}
	return t.agent.Conversation, nil
}

// agentsEnv is the environment in which a new terminal would look for agents. It takes the mutex.
func (h *Host) agentsEnv(refresh bool) []string {
	h.mu.Lock()
	shell := h.settings.Terminal.Shell
	h.mu.Unlock()
	return h.env.with(h.env.path("", shell, refresh), nil)
}

// Agents lists the agents that Berth knows.
func (h *Host) Agents(context.Context, api.None) ([]api.Agent, error) {
	env := h.agentsEnv(true)
	var all []api.Agent
	for _, a := range agent.All() {
		all = append(all, h.agents.kit.Describe(a, env))
	}
	return all, nil
}

// SetUpAgent writes or removes Berth's own files in an agent's folder.
func (h *Host) SetUpAgent(_ context.Context, r api.SetupRequest) (api.Agent, error) {
	a, err := agent.Named(r.Agent)
	if err != nil {
		return api.Agent{}, err
	}
	env, apply := h.agentsEnv(false), h.agents.kit.Decline
	if r.Install {
		apply = h.agents.kit.Install
	}
	h.locked(func() {
		if err = apply(a, env); err != nil {
			return
		}
		for _, t := range h.terminals {
			if t.agent.Agent == a.Name {
				t.agent.NeedsSetup = false
				h.track(t)
			}
		}
	})
	return h.agents.kit.Describe(a, env), err
}
