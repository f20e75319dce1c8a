package api

// Operations on budgets.
const (
	// OpRemount is what a broken view asks. A refusal is a Decision, not an Error.
	OpRemount Op[RemountRequest, Decision] = "view.remount"
	// OpReload is what the window asks before it reloads its page by itself.
	OpReload Op[ReloadRequest, Decision] = "window.reload"
)

// Budgets are the two budgets that hang off a row.
type Budgets struct {
	View    Budget `json:"view"`
	Process Budget `json:"process"`
}

// Budget is how much of a policy is spent.
type Budget struct {
	Used int `json:"used"`
	Max  int `json:"max"`
}

// Refusal is why a recovery was refused.
type Refusal string

// The refusals, in the order in which they are checked.
const (
	RefusalGone     Refusal = "gone"
	RefusalStale    Refusal = "stale"
	RefusalCap      Refusal = "cap"
	RefusalCooldown Refusal = "cooldown"
	RefusalStorage  Refusal = "storage"
)

// Reason is why a recovery was asked for. Any text will do, but a bundle shows only these.
type Reason string

// The reasons that Berth itself gives.
const (
	ReasonWriteStalled   Reason = "write-stalled"
	ReasonRendererLost   Reason = "renderer-lost"
	ReasonException      Reason = "exception"
	ReasonReattach       Reason = "reattach"
	ReasonRetry          Reason = "retry"
	ReasonRendererKilled Reason = "renderer-killed"
	ReasonRendererHung   Reason = "renderer-hung"
)

// The reasons for which the keeper asks the host budget: how the last host ended.
const (
	ReasonKilled      Reason = "killed"
	ReasonTerminated  Reason = "terminated"
	ReasonHung        Reason = "hung"
	ReasonCrashed     Reason = "crashed"
	ReasonFailedStart Reason = "failed-start"
)

// What a person asks of the host, and why a host leaves in good order.
const (
	ReasonStart    Reason = "start"
	ReasonRestart  Reason = "restart"
	ReasonStop     Reason = "stop"
	ReasonShutdown Reason = "shutdown" // the system told it to end
)

// RemountRequest asks to replace the view of one generation.
type RemountRequest struct {
	Terminal   string `json:"terminal" machine:"ref"`
	Generation int    `json:"generation"`
	Reason     Reason `json:"reason,omitempty"`
	Manual     bool   `json:"manual,omitempty"` // a person's Retry, which skips the cooldown
	Page       string `json:"page,omitempty"`   // the page load whose next attach is then free
}

// ReloadRequest asks to reload the page.
type ReloadRequest struct {
	Reason Reason `json:"reason,omitempty"`
}

// Decision is a budget's answer.
type Decision struct {
	Admitted   bool    `json:"admitted"`
	Refusal    Refusal `json:"refusal"`    // "" when admitted
	Generation int     `json:"generation"` // the current one, after the decision
	RetryInMS  int64   `json:"retry_in_ms"`
}
