package host

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"berth/backend/api"
	"berth/backend/internal/agent"
	"berth/backend/internal/pty"
	"berth/backend/internal/screen"
	"berth/backend/internal/store"
)

// leaveTime is how long the conversation of an agent that has left its shell is kept, in case that
// was the start of a shutdown.
const leaveTime = 10 * time.Second

// agentsState is what the host holds of agents as a whole.
type agentsState struct {
	kit      agent.Kit
	quit     chan struct{}
	cards    []*store.Approval // every pending approval, oldest first
	revision int64             // of messages
	// No fewer than the tables hold. They are counted again only at their bound.
	approvals, delegations int
}

// agentRecord is what is stored of one terminal's activity.
type agentRecord struct {
	agent.Tracker
	Alert   *api.Alert `json:"alert,omitempty"`   // for the present state, until a window takes it
	Unsent  bool       `json:"unsent,omitempty"`  // a message is in the prompt, and its turn has not begun
	Entered bool       `json:"entered,omitempty"` // Enter has been pressed on it
}

// agentState is what the host holds of one terminal's agent.
type agentState struct {
	agentRecord
	stored   []byte
	next     agent.Start // of the run that is being spawned
	resume   bool        // that run takes up the conversation
	resumeBy time.Time   // until when a shell that was told to resume is trusted to
	forgetAt time.Time
	final    string // the start of the last turn's final message
	mail     bool   // a message may be queued
	typing   bool   // deliver is running
	keyAt    time.Time
}

// startAgents runs after the rows are restored, before any output is heard of.
func (h *Host) startAgents() error {
	berth := h.env.binary
	if link := filepath.Join(h.env.bin, "berth"); runtime.GOOS != "windows" && h.env.bin != filepath.Dir(berth) {
		berth = link // which follows an upgrade
	}
	now := h.clock.Now()
	h.agents = agentsState{
		kit: agent.KitIn(h.home.Dir, berth), quit: make(chan struct{}), revision: now.UnixMicro(),
		approvals: maxApprovals, delegations: maxDelegations,
	}
	var records map[int64][]byte
	var pending []store.Approval
	err := h.view(func(tx *store.Tx) (err error) {
		if records, err = tx.Activities(); err == nil {
			pending, err = tx.Approvals(false)
		}
		return err
	})
	if err != nil {
		return err
	}
	for i := range pending {
		h.agents.cards = append(h.agents.cards, &pending[i])
	}
	h.settleCards(api.ApprovalExpired, func(c *store.Approval) bool {
		t := h.terminals[c.Terminal]
		return t == nil || t.Run != c.Run || t.Status != api.StatusRunning
	})
	_ = h.update(func(tx *store.Tx) error { return tx.DropOrphanMessages(0) })
	for _, t := range h.sorted() {
		a := &t.agent
		if a.stored, a.mail = records[t.ID], true; json.Unmarshal(a.stored, &a.agentRecord) != nil || a.Run != t.Run {
			a.Begin(t.Run, agent.Start{}, now)
		}
		if t.Status != api.StatusRunning {
			h.endActivity(t)
		}
		h.track(t)
	}
	offer(h, api.TopicApprovals, func() ([]api.Approval, error) { return h.pendingCards(api.MaxCards), nil })
	offer(h, api.TopicMessages, func() (int64, error) { return h.agents.revision, nil })
	offer(h, api.TopicAlerts, func() (int, error) { return len(h.alerts()), nil })
	h.onSweep(h.sweepApprovals)
	h.onSweep(h.sweepMessages)
	h.onSweep(h.sweepConversations)
	return nil
}

// stopAgents runs without the mutex, after the host has closed and even if it never started.
func (h *Host) stopAgents() {
	if h.agents.quit != nil {
		close(h.agents.quit)
	}
}

func (h *Host) agentsStarted(t *terminal) {
	a := &t.agent
	a.Lost = a.Lost && t.Shell
	a.Begin(t.Run, a.next, h.clock.Now())
	a.Unsent, a.final, a.resumeBy = false, "", time.Time{}
	h.track(t)
}

func (h *Host) agentsSignals(t *terminal, signals []screen.Signal) {
	if len(signals) == 0 || t.Status != api.StatusRunning {
		return
	}
	now := h.clock.Now()
	for _, s := range signals {
		switch s.Kind {
		case screen.SignalTitle:
			t.agent.SetTitle(s.Text, now)
		case screen.SignalBell:
			t.agent.Bell(now)
		case screen.SignalOSC:
			t.agent.OSC(s.Code, s.Text, now)
		}
	}
	h.track(t)
}

// agentsPulse follows output, which every change of the foreground process comes with.
func (h *Host) agentsPulse(t *terminal, _ bool) {
	if t.Status == api.StatusRunning {
		h.look(t)
		h.track(t)
	}
}

// look tells the tracker which process has a running terminal.
func (h *Host) look(t *terminal) {
	a := &t.agent
	if !t.Shell && a.Agent != "" && a.Job == 0 && a.PID == 0 {
		return // the agent is the program
	}
	p, err := pty.Foreground(t.PID)
	if err != nil {
		return
	}
	f := agent.Foreground{Args: p.Args, Dir: t.Cwd, FullScreen: t.modes.AltScreen}
	if p.Pid != t.PID {
		f.Job = p.Pid
	}
	f.AgentGone = a.PID != 0 && a.PID != t.PID && !slices.Contains(pty.Ancestors(a.PID), t.PID)
	was := a.Agent
	if a.SetForeground(f, h.clock.Now()); a.Agent != was && was == "" {
		a.SetTitle(t.Title, h.clock.Now())
	}
}

func (h *Host) endActivity(t *terminal) {
	a := &t.agent
	a.End(t.Status, !t.Shell && a.Agent != "" && a.Job == 0, h.clock.Now())
	a.resumeBy = time.Time{}
}

func (h *Host) agentsEnded(t *terminal) {
	h.settleCards(api.ApprovalExpired, func(c *store.Approval) bool { return c.Terminal == t.ID })
	h.endActivity(t)
	h.track(t)
}

func (h *Host) agentsClosed(t *terminal) {
	h.settleCards(api.ApprovalExpired, func(c *store.Approval) bool { return c.Terminal == t.ID })
	_ = h.update(func(tx *store.Tx) error { return tx.DropOrphanMessages(t.ID) })
	h.messagesChanged()
	h.publish(string(api.TopicAlerts))
}

func (h *Host) agentsInput(t *terminal, c Caller, data []byte) error {
	a := &t.agent
	if c.Program && a.Blocked() {
		return api.Errorf(api.CodeForbidden, "%s awaits an approval, so only a person may type into it", t.label())
	}
	if a.Input(data, h.clock.Now()) {
		a.keyAt, a.Unsent = time.Now(), false
		h.showPrompts(t)
		h.track(t)
	}
	return nil
}

// track acts on all that a terminal's tracker was fed, and stores the result.
func (h *Host) track(t *terminal) {
	a, now := &t.agent, h.clock.Now()
	if ended := a.Ended(); ended.Over || ended.Answered || ended.Reply != 0 {
		adapter := agent.Find(a.Agent)
		hidden := adapter != nil && adapter.HidesPrompt
		h.settleCards(api.ApprovalAnswered, func(c *store.Approval) bool {
			return c.Terminal == t.ID && c.Hooked && (ended.Over || ended.Answered && (!hidden || !c.Answerable))
		})
		if ended.Reply != 0 {
			h.replyWithFinal(t, ended.Reply, ended.Final)
		}
	}
	a.Cards = h.countCards(t) > 0
	if news, changed := a.Settle(now); changed {
		// A card is its own alert.
		if a.Alert = nil; news.State != "" && !a.Cards {
			a.Alert = &news
		}
		h.publish(string(api.TopicAlerts))
	}
	if a.Agent == "" || t.Status != api.StatusRunning || a.Entered && !a.Resting() {
		a.Unsent = false
	}
	a.Entered = a.Entered && a.Unsent
	switch {
	case a.Agent != "" || a.Lost || a.Conversation.Agent == "":
		a.forgetAt = time.Time{}
	case a.forgetAt.IsZero():
		a.forgetAt = now.Add(leaveTime)
		h.sweepAt(a.forgetAt)
	}
	if record, _ := json.Marshal(a.agentRecord); !bytes.Equal(record, a.stored) {
		if !h.storage.failing && h.update(func(tx *store.Tx) error { return tx.SetActivity(t.ID, record) }) == nil {
			a.stored = record
		}
		h.changed(t)
	}
	h.considerMail(t)
}

// sweepConversations also stores the records that waited for the disk.
func (h *Host) sweepConversations(now time.Time) (next time.Time) {
	for _, t := range h.terminals {
		a := &t.agent
		if !a.forgetAt.IsZero() && !a.forgetAt.After(now) {
			a.Conversation = agent.Conversation{}
			h.track(t)
		}
		if !a.resumeBy.IsZero() && !a.resumeBy.After(now) {
			a.resumeBy = time.Time{}
			h.changed(t)
		}
		if record, _ := json.Marshal(a.agentRecord); !bytes.Equal(record, a.stored) {
			h.track(t)
		}
		next = earliest(next, a.forgetAt, a.resumeBy)
	}
	return next
}

func (h *Host) activity(t *terminal) api.Activity {
	d := t.agent.Activity()
	if !t.agent.resumeBy.IsZero() {
		d.Resumable = ""
	}
	return d
}

func (h *Host) agentsCollections(tx *store.Tx, c map[string]api.Collection) error {
	c["alerts"] = api.Collection{Size: len(h.alerts()), Bound: api.MaxTerminals + maxPending}
	c["pending_approvals"] = api.Collection{Size: len(h.agents.cards), Bound: maxPending}
	bounds := map[string]int{"approvals": maxApprovals, "delegations": maxDelegations, "messages": maxMessages, "activities": api.MaxTerminals}
	for table, bound := range bounds {
		size, err := tx.Count(table)
		if err != nil {
			return err
		}
		c[table] = api.Collection{Size: size, Bound: bound}
	}
	return nil
}

// speaker returns the terminal that a request speaks as, or nil for a person.
func (h *Host) speaker(ctx context.Context, from string) (*terminal, error) {
	c := callerOf(ctx)
	switch {
	case h.closed:
		return nil, errLeaving
	case from == "" && c.Terminal == 0:
		return nil, nil
	case from == "" && h.terminals[c.Terminal] == nil:
		return nil, api.Errorf(api.CodeNotFound, "terminal %d, which this program ran in, was closed", c.Terminal)
	}
	t, err := h.find(cmp.Or(from, formatID(c.Terminal)))
	if err == nil && c.Program && t.ID != c.Terminal {
		return nil, api.Errorf(api.CodeForbidden, "a program cannot speak as %s, which is not its own", t.label())
	}
	return t, err
}

// ownTerminal is speaker for what only a terminal can say.
func (h *Host) ownTerminal(ctx context.Context, from string) (*terminal, error) {
	t, err := h.speaker(ctx, from)
	if err == nil && t == nil {
		err = api.Errorf(api.CodeInvalid, "this is about a terminal: run it inside one, or name one with --from")
	}
	return t, err
}

// room checks that a table can take one more row. size is never less than it holds.
func room(tx *store.Tx, table string, size *int, bound int) (err error) {
	if *size >= bound {
		if *size, err = tx.Count(table); err != nil {
			*size = bound
			return err
		}
	}
	if *size >= bound {
		return api.Errorf(api.CodeRefused, "Berth holds %d %s, which is the limit: try again when some have aged out", bound, table)
	}
	*size++
	return nil
}
