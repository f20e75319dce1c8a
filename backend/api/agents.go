package api

import (
	"strings"
	"time"
)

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

// Operations on approvals.
const (
	// OpAsk posts an approval, or finds the one that its key has posted. It is safe to repeat.
	OpAsk       Op[AskRequest, Approval]         = "approval.ask"
	OpApprovals Op[ApprovalsRequest, []Approval] = "approval.list"
	// OpDecide is refused for an approval that is not Answerable, or was settled otherwise.
	OpDecide Op[DecideRequest, Approval] = "approval.decide"
)

// Operations on messages.
const (
	OpDelegate Op[DelegateRequest, Message]   = "message.delegate"
	OpReply    Op[ReplyRequest, Message]      = "message.reply"
	OpMessages Op[MessagesRequest, []Message] = "message.list"
	// OpAwaitReply waits for the reply that is threaded under a delegation, which is then not
	// typed into its sender too.
	OpAwaitReply Op[AwaitRequest, Message] = "message.await"
)

// Topics of agents.
const (
	// TopicApprovals is the oldest MaxCards pending approvals, oldest first.
	TopicApprovals Topic[[]Approval] = "approvals"
	// TopicMessages is a number that changes whenever a message does.
	TopicMessages Topic[int64] = "messages"
	// TopicAlerts is how many alerts wait for OpClaimAlerts.
	TopicAlerts Topic[int] = "alerts"
)

// Limits on approvals and messages.
const (
	MaxTextBytes        = 64 << 10 // of one approval or message
	MaxKeyBytes         = 256
	MaxCards            = 100
	MaxPendingApprovals = 1000
	MaxMailbox          = 100 // messages that wait to be typed into one agent
)

// CheckText says why an approval or a message cannot have a text and a key, if it cannot.
func CheckText(text, key string) error {
	switch {
	case strings.TrimSpace(text) == "":
		return Errorf(CodeInvalid, "the text is empty")
	case len(text) > MaxTextBytes:
		return Errorf(CodeInvalid, "a text of %d bytes is over the limit of 64 KiB: put it in a file, and name that", len(text))
	case len(key) > MaxKeyBytes:
		return Errorf(CodeInvalid, "a key of %d bytes is over the limit of %d", len(key), MaxKeyBytes)
	}
	return nil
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
}

// Resumed is what became of one terminal in OpResumeAll.
type Resumed struct {
	Terminal string `json:"terminal"`
	Error    string `json:"error,omitempty"`
}

// ClaimRequest names the terminals that the user has in view. Their alerts are dropped.
type ClaimRequest struct {
	InView []string `json:"in_view,omitempty"`
}

// Alert is one event that deserves a notification: a terminal began to wait, or is done.
type Alert struct {
	Terminal string    `json:"terminal"`
	State    State     `json:"state"`
	Title    string    `json:"title"`
	Text     string    `json:"text"` // one short line, without control characters
	At       time.Time `json:"at"`
}

// ApprovalStatus is how far an approval has come.
type ApprovalStatus string

// The statuses of an approval. Only a person's decision gives ApprovalApproved.
const (
	ApprovalPending  ApprovalStatus = "pending"
	ApprovalApproved ApprovalStatus = "approved"
	ApprovalDenied   ApprovalStatus = "denied"
	ApprovalExpired  ApprovalStatus = "expired"
	ApprovalAnswered ApprovalStatus = "answered" // in the agent's own prompt, one way or the other
	// ApprovalWithdrawn says that its asker stopped waiting. Asking again under its key brings it back.
	ApprovalWithdrawn ApprovalStatus = "withdrawn"
)

// ApprovalKind says how to read an approval's text.
type ApprovalKind string

// The kinds of approval.
const (
	ApprovalCommand ApprovalKind = "command" // a shell command
	ApprovalEdit    ApprovalKind = "edit"    // a diff, whose changed lines begin with + or -
	ApprovalText    ApprovalKind = "text"    // a question, or another tool's input
)

// Approval is one request for permission. Its text is exact, and so may hold control and bidi
// characters, which whoever shows it must make visible.
type Approval struct {
	ID       string         `json:"id"` // "" for one that was born expired
	Terminal string         `json:"terminal"`
	Key      string         `json:"key"`
	Text     string         `json:"text"`
	Status   ApprovalStatus `json:"status"`
	AskedAt  time.Time      `json:"asked_at"`
	Deadline time.Time      `json:"deadline"`
	Kind     ApprovalKind   `json:"kind"`
	Tool     string         `json:"tool,omitempty"` // the agent's name for it
	Path     string         `json:"path,omitempty"` // the file of an edit
	// Answerable is false where only the agent's own prompt can take the answer.
	Answerable bool `json:"answerable"`
	// Truncated says that Text is only the start. Such an approval is never Answerable.
	Truncated bool `json:"truncated,omitempty"`
}

// AskRequest asks a person's permission for From, which is by default the caller's terminal. Whoever
// may repeat it sets Key and AskedAt, once.
type AskRequest struct {
	From    string    `json:"from,omitempty"`
	Text    string    `json:"text"`
	Key     string    `json:"key,omitempty"`
	AskedAt time.Time `json:"asked_at,omitzero"`
	Wait    bool      `json:"wait,omitempty"` // until it is no longer pending
}

// ApprovalsRequest selects the pending approvals, or all that are kept, oldest first.
type ApprovalsRequest struct {
	All bool `json:"all,omitempty"`
}

// DecideRequest is a person's answer to an approval.
type DecideRequest struct {
	ID    string `json:"id"`
	Allow bool   `json:"allow"`
}

// Message is a delegation or a reply. From or To is "" for a person, and may name a closed terminal.
type Message struct {
	ID      string    `json:"id"`
	From    string    `json:"from"`
	To      string    `json:"to"`
	Text    string    `json:"text"`
	Thread  *string   `json:"thread"` // the delegation that it answers
	At      time.Time `json:"at"`
	Reply   bool      `json:"reply"`   // threaded or not
	Queued  bool      `json:"queued"`  // it waits for its agent to be idle, with an empty prompt
	Pending bool      `json:"pending"` // a delegation that waits for its first reply
	// FromProgram says that an empty From is no person, but a program outside any terminal.
	FromProgram bool `json:"from_program,omitempty"`
}

// DelegateRequest hands work to a terminal. From is by default the caller's terminal, or a person.
type DelegateRequest struct {
	From string `json:"from,omitempty"`
	To   string `json:"to"`
	Text string `json:"text"`
	Key  string `json:"key,omitempty"` // makes the request safe to repeat
}

// ReplyRequest answers the delegation To, or else the oldest that is pending for From.
type ReplyRequest struct {
	From string `json:"from,omitempty"`
	To   string `json:"to,omitempty"`
	Text string `json:"text"`
	Key  string `json:"key,omitempty"` // makes the request safe to repeat
}

// MessagesRequest selects messages, which come oldest first.
type MessagesRequest struct {
	Terminal string `json:"terminal,omitempty"` // only those from or to it
	Limit    int    `json:"limit,omitempty"`    // only the newest so many
	// After and First take the list in parts: at most First of the messages after the id After.
	After string `json:"after,omitempty"`
	First int    `json:"first,omitempty"`
}

// AwaitRequest waits for the reply to the delegation ID. It times out too when the delegation is
// no longer pending.
type AwaitRequest struct {
	ID      string   `json:"id"`
	Timeout Duration `json:"timeout,omitempty"`
}
