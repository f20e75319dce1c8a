package activity

import (
	"fmt"
	"sync"
	"time"

	"berth/backend/api"
	"berth/backend/internal/agent"
	"berth/backend/internal/host/terminals"
)

// Record is what is stored of one terminal's activity.
type Record struct {
	agent.Tracker
	Alert *api.Alert `json:"alert,omitempty"` // for the present state, until a window takes it

	LastTurn   int64            `json:"last_turn,omitempty"` // the id of the present turn, or else of the last
	Transcript agent.Transcript `json:"transcript,omitzero"` // where that began
	Unseen     bool             `json:"unseen,omitempty"`    // some of its turns may be
	EndedAt    time.Time        `json:"ended_at,omitzero"`   // of the last turn
	Question   string           `json:"question,omitempty"`  // what it said as it began to wait

	Pasting *Paste `json:"pasting,omitempty"` // until the keeper has it
	Unsent  bool   `json:"unsent,omitempty"`  // a message is in the prompt, and its turn has not begun
	Entered bool   `json:"entered,omitempty"` // Enter has been pressed on it
	// Unheard says that a prompt went to a program whose screen tells nothing, and that it has not answered.
	Unheard bool `json:"unheard,omitempty"`
	// Paused is the outcome for which the person's queue waits.
	Paused    api.Outcome `json:"paused,omitempty"`
	Prompts   int64       `json:"prompts,omitempty"`   // how many of that queue have been typed
	Held      []int64     `json:"held,omitempty"`      // the prompts that are being edited
	Continued int64       `json:"continued,omitempty"` // the last limited turn that Berth has seen to

	Memory Memory `json:"memory,omitzero"`
}

// Paste is a message or a person's prompt on its way into an agent.
type Paste struct {
	Message int64  `json:"message"`
	Prompt  int64  `json:"prompt,omitempty"`
	Keys    []byte `json:"keys"`
}

// Memory is where a run stands with its limit on memory.
type Memory struct {
	Card    string `json:"card,omitempty"`    // the key of the card that is up, or is yet to be acted on
	Paused  bool   `json:"paused,omitempty"`  // Berth has stopped its processes, or is about to
	Largest int    `json:"largest,omitempty"` // the process that the card names
	Asleep  []int  `json:"asleep,omitempty"`  // the jobs that the person had stopped before, which stay so
	Limit   uint64 `json:"limit,omitempty"`   // that the card tells of
	Allowed uint64 `json:"allowed,omitempty"` // the bytes from which it gets another card
}

// Program is one terminal's program, an agent or not. It changes only within Service.ChangeLocked.
type Program struct {
	Record
	Terminal *terminals.Terminal
	KeyAt    time.Time // of the last key, by the machine's clock
	Queued   int       // the person's prompts that wait

	saved    []byte
	changing bool
	resumeBy time.Time // until when a shell that was told to resume is trusted to
	forgetAt time.Time
	job      string     // the name of what its shell is running
	untold   *api.Alert // until the Notifier has had it
	trial    *trial
	watch    watch

	looking sync.Mutex // from a look at its processes until that is acted on; taken before the state lock
}

func (p *Program) begin(start agent.Start, now time.Time) {
	p.Begin(p.Terminal.Run, start, now)
	if p.Terminal.Doing().Role == api.RoleSetup {
		p.BeginSetup(now)
	}
	p.Pasting, p.Unsent, p.Unheard, p.Memory, p.resumeBy = nil, false, false, Memory{}, time.Time{}
}

func (p *Program) end(now time.Time) {
	t := p.Terminal
	if t.Doing().Role == api.RoleSetup {
		p.endSetup(now)
		return
	}
	p.End(t.Status, t.ExitCode, !t.Shell && p.Agent != "" && p.Job == 0, now)
	p.resumeBy = time.Time{}
}

// endSetup calls the person to a setup that has failed. One that a run follows goes on working.
func (p *Program) endSetup(now time.Time) {
	switch t := p.Terminal; {
	case !p.SettingUp(): // an earlier host saw it end
	case t.Status == api.StatusExited && !t.Over() && t.HeldUp():
	case t.Status == api.StatusExited && t.Over() && t.ExitCode != 0 && !t.Setup.Waits:
		p.FailSetup(fmt.Sprintf("Setup failed with exit code %d.", t.ExitCode), now)
	default:
		p.EndSetup(t.Status, t.ExitCode, now)
	}
}

// TakesPrompts reports whether what has the terminal now is something to type a prompt into.
func (r *Record) TakesPrompts() bool { return r.Agent != "" || r.Reports }

// QueuePaused reports whether what the person has queued waits for them.
func (r *Record) QueuePaused() bool { return r.Paused != "" || len(r.Held) > 0 && r.Resting() }

// Obstacle is what would keep a queued prompt from being typed now, or "".
func (p *Program) Obstacle() api.Obstacle {
	switch a := p.Adapter(); {
	case p.Terminal.HeldUp() && !p.Terminal.Over():
	case !p.Terminal.Running() || !p.TakesPrompts():
		return api.ObstacleNoAgent
	case a != nil && a.Hooks == "" && a.Ready == "" && a.TitleReady == "" && !p.Reports && p.Status == "":
		return api.ObstacleNoRule
	case p.Draft && p.Resting():
		return api.ObstacleDraft
	}
	return ""
}

// Continuable reports whether the agent is at a limit with a known end, which Berth has yet to see to.
func (p *Program) Continuable() bool {
	return !p.Until.IsZero() && p.Continued != p.LastTurn && p.Terminal.Running() && p.TakesPrompts()
}

// goesOn reports whether a turn has ended well and the next prompt follows it, so that nobody is needed.
func (p *Program) goesOn() bool {
	return p.Own == api.StateDone && p.Result == api.OutcomeOK && p.Queued > 0 && !p.QueuePaused() && p.Obstacle() == ""
}
