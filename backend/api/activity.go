package api

import "time"

// Operations on agents and their state.
const (
	// OpAgents lists the agents that Berth knows, found on this machine or not.
	OpAgents Op[None, []Agent] = "agent.list"
	// OpSetUpAgent records the user's answer about Berth's own files in an agent's folder.
	OpSetUpAgent Op[SetupRequest, Agent] = "agent.setup"
	// OpSetState is a program's report of its own state.
	OpSetState Op[StateRequest, None] = "agent.state"
	// OpSeen says that a person is looking at a terminal: done becomes idle, its alerts go, and an
	// agent that hides its own permission prompt behind a card shows it.
	OpSeen Op[Ref, None] = "agent.seen"
	// OpResume starts a Resumable terminal's agent in the conversation that it had.
	OpResume Op[Ref, Terminal] = "agent.resume"
	// OpResumeAll resumes every Resumable terminal that is stopped, or whose shell came back
	// without its agent. One failure does not stop the rest.
	OpResumeAll Op[None, []Resumed] = "agent.resume_all"
	// OpClaimAlerts takes the alerts that no window has taken. Each is handed out once.
	OpClaimAlerts Op[ClaimRequest, []Alert] = "alert.claim"
)

// Topics of agents and their state.
const (
	// TopicAlerts is how many alerts wait for OpClaimAlerts.
	TopicAlerts Topic[int] = "alerts"
)

// State is what the program in a terminal is doing.
type State string

// The states of a terminal.
const (
	StateIdle    State = "idle"
	StateWorking State = "working"
	StateWaiting State = "waiting"
	StateDone    State = "done" // until it is seen
)

// Check says that s is none of the states, if it is none.
func (s State) Check() error {
	switch s {
	case StateIdle, StateWorking, StateWaiting, StateDone:
		return nil
	}
	return Errorf(CodeInvalid, "%.40q is no state: use working, waiting, done or idle", s)
}

// Activity is what a terminal's program is doing, and how Berth knows.
type Activity struct {
	Agent       string    `json:"agent"` // "" for a program that is no agent
	State       State     `json:"state"`
	StateSince  time.Time `json:"state_since"`
	StateSource string    `json:"state_source"` // how Berth knows, for a person to read
	// Foreground names the command that a shell is running now, if it is running one.
	Foreground string `json:"foreground,omitempty"`
	// Resumable names the agent whose conversation OpResume would bring back here.
	Resumable string `json:"resumable,omitempty"`
	// NeedsSetup is set while the agent runs without hooks because its Setup is SetupUnasked.
	NeedsSetup bool `json:"needs_setup,omitempty"`
	// Profile names the profile that the agent was started as, where that is not Agent.
	Profile string `json:"profile,omitempty"`
	// Unwired says why the agent runs without Berth's hooks, for a person to read.
	Unwired string `json:"unwired,omitempty"`
	// OfCommand says that State and Outcome are those of a shell's command or a plain program, not of turns.
	OfCommand bool `json:"of_command,omitempty"`
	// Outcome is that of the last turn or command, and empty while the next runs.
	Outcome     Outcome `json:"outcome"`
	LastMessage string  `json:"last_message,omitempty"` // the start of the last turn's final message
	// TurnEndedAt is when that turn ended, and Unseen says that nobody has looked at the terminal since.
	TurnEndedAt *time.Time `json:"turn_ended_at,omitempty"`
	Unseen      bool       `json:"unseen,omitempty"`
	// Question is the start of what a waiting program asks in its terminal, where Berth can tell.
	Question string `json:"question,omitempty"`
	// OverMemory is set while Berth has paused the terminal for its memory.
	OverMemory bool `json:"over_memory,omitempty"`
	// LimitedUntil is when the agent's usage limit ends, if it has said so.
	LimitedUntil *time.Time `json:"limited_until,omitempty"`
	// Continuable says that Berth will continue the agent then, if limits.continue is on.
	Continuable bool `json:"continuable,omitempty"`
	// Queued counts the person's prompts that wait, and QueuePaused says that they wait for the person.
	Queued      int  `json:"queued,omitempty"`
	QueuePaused bool `json:"queue_paused,omitempty"`
	// Obstacle is set only while prompts are queued.
	Obstacle Obstacle `json:"obstacle,omitempty"`
}

// Setup is where Berth stands with the files that an agent needs in its own folder.
type Setup string

// The values of Setup.
const (
	SetupUnneeded  Setup = "unneeded" // the agent is wired up for each launch
	SetupUnasked   Setup = "unasked"
	SetupInstalled Setup = "installed"
	SetupDeclined  Setup = "declined"
)

// Agent is a kind of coding agent.
type Agent struct {
	Name  string   `json:"name"`  // for NewRequest.Agent
	Title string   `json:"title"` // for a person
	Path  string   `json:"path"`  // "" if it is not on this machine
	Setup Setup    `json:"setup"`
	Files []string `json:"files"` // what setting it up writes; they do nothing outside Berth
	// Profile is set for one from config.toml, and Untested for one that has never been run in Berth.
	Profile  bool `json:"profile,omitempty"`
	Untested bool `json:"untested,omitempty"`
}

// SetupRequest writes an agent's Files, or else removes them and declines. It applies from the
// agent's next launch.
type SetupRequest struct {
	Agent   string `json:"agent"`
	Install bool   `json:"install"`
}

// StateRequest reports the state of From, which is by default the caller's terminal.
type StateRequest struct {
	From  string `json:"from,omitempty"`
	State State  `json:"state"`
	// Text is the prompt of the turn that working begins, or the final message of the one that done ends.
	Text    string  `json:"text,omitempty"`
	Outcome Outcome `json:"outcome,omitempty"` // with done; ok by default
	// Until, with OutcomeLimited, is when the limit ends. By default that is read from Text.
	Until time.Time `json:"until,omitzero"`
}

// Resumed is what became of one terminal in OpResumeAll.
type Resumed struct {
	Terminal string `json:"terminal" machine:"ref"`
	Error    string `json:"error,omitempty"`
}

// ClaimRequest names the terminals that the user has in view. Their alerts are dropped.
type ClaimRequest struct {
	InView []string `json:"in_view,omitempty" machine:"ref"`
}

// Alert is one event that deserves a notification: a terminal began to wait, or is done.
type Alert struct {
	Terminal string    `json:"terminal" machine:"ref"`
	State    State     `json:"state"`
	Title    string    `json:"title"`
	Text     string    `json:"text"` // one short line, without control characters
	At       time.Time `json:"at"`
	Outcome  Outcome   `json:"outcome,omitempty"` // with StateDone
}
