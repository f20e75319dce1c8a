package api

import "time"

// Operations on approvals.
const (
	// OpAsk posts an approval, or finds the one that its key has posted. It is safe to repeat.
	OpAsk       Op[AskRequest, Approval]         = "approval.ask"
	OpApprovals Op[ApprovalsRequest, []Approval] = "approval.list"
	// OpDecide is refused for an approval that is not Answerable, or was settled otherwise.
	OpDecide Op[DecideRequest, Approval] = "approval.decide"
)

// Topics of approvals.
const (
	// TopicApprovals is the oldest MaxCards pending approvals, oldest first.
	TopicApprovals Topic[[]Approval] = "approvals"
)

// Limits on approvals.
const (
	MaxReasonBytes      = 4096
	MaxCards            = 100
	MaxPendingApprovals = 1000
)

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
	// ApprovalMemory is Berth's own question about a terminal that is over terminal.max_memory. To allow
	// continues it, to deny ends the process that the text names, and if it expires it continues.
	ApprovalMemory ApprovalKind = "memory"
)

// Approval is one request for permission. Its text is exact, and so may hold control and bidi
// characters, which whoever shows it must make visible.
type Approval struct {
	ID       string         `json:"id" machine:"ref"` // "" for one that was born expired
	Terminal string         `json:"terminal" machine:"ref"`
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
	// Unsandboxed says that the command would run outside the agent's sandbox.
	Unsandboxed bool `json:"unsandboxed,omitempty"`
	// Always says what DecideRequest.Always would allow from then on, where the agent can do that.
	Always        string `json:"always,omitempty"`
	AllowedAlways bool   `json:"allowed_always,omitempty"`
	Reason        string `json:"reason,omitempty"` // why it was denied, if the person said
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
	ID     string `json:"id" machine:"ref"`
	Allow  bool   `json:"allow"`
	Always bool   `json:"always,omitempty"` // with Allow: see Approval.Always
	Reason string `json:"reason,omitempty"` // without Allow: the asker is told it
}
