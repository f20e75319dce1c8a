package api

import (
	"encoding/json"
	"time"
)

// Operations on budgets, the layout and the journal.
const (
	// OpRemount is what a broken view asks. A refusal is a Decision, not an Error.
	OpRemount Op[RemountRequest, Decision] = "view.remount"
	// OpReload is what the window asks before it reloads its page by itself.
	OpReload Op[ReloadRequest, Decision] = "window.reload"
	// OpGetLayout gives null until a layout is set.
	OpGetLayout Op[None, json.RawMessage] = "layout.get"
	// OpSetLayout stores its whole body, unread.
	OpSetLayout Op[json.RawMessage, None]   = "layout.set"
	OpJournal   Op[JournalRequest, []Entry] = "journal.list"
)

// Topics of the layout and the journal.
const (
	TopicLayout Topic[json.RawMessage] = "layout"
	// TopicJournal is a number that changes whenever the journal does.
	TopicJournal Topic[int64] = "journal"
)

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
	Terminal   string `json:"terminal"`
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

// JournalRequest selects entries, which come oldest first.
type JournalRequest struct {
	Terminal string `json:"terminal,omitempty"` // a closed terminal's id works too
	Limit    int    `json:"limit,omitempty"`    // only the newest so many
}

// Entry stands for Count like events between At and LastAt.
type Entry struct {
	Seq      int64     `json:"seq"`
	At       time.Time `json:"at"`
	LastAt   time.Time `json:"last_at"`
	Kind     Kind      `json:"kind"`
	Terminal string    `json:"terminal"` // "" if it concerns none
	Count    int       `json:"count"`
	Detail   Detail    `json:"detail"`
}

// Detail is what an Entry knows beyond its kind. Reason, Message and Cause may hold users' text.
type Detail struct {
	Reason     Reason  `json:"reason,omitempty"`
	Refusal    Refusal `json:"refusal,omitempty"`
	Manual     bool    `json:"manual,omitempty"`
	Generation int     `json:"generation,omitempty"`
	Run        int     `json:"run,omitempty"`
	ExitCode   *int    `json:"exit_code,omitempty"`
	Terminals  int     `json:"terminals,omitempty"` // how many it concerns
	Version    string  `json:"version,omitempty"`
	Part       string  `json:"part,omitempty"`  // host, keeper, window or page
	Cause      string  `json:"cause,omitempty"` // how the part ended
	Stack      string  `json:"stack,omitempty"`
	Message    string  `json:"message,omitempty"`
	// By is who asked for it, and ByTerminal the terminal that they asked from.
	By         Actor  `json:"by,omitempty"`
	ByTerminal string `json:"by_terminal,omitempty"`
	Forced     bool   `json:"forced,omitempty"` // although something was at stake
}

// Actor is who asked for what an Entry records.
type Actor string

// The actors.
const (
	ActorPerson Actor = "person" // in the window, or in a terminal with no agent
	ActorAgent  Actor = "agent"  // or a program in a terminal that one made, or in none
)

// Kind is what an Entry records. Later releases add kinds.
type Kind string

// The kinds of Entry.
const (
	KindRemountAdmitted Kind = "remount.admitted"
	KindRemountRefused  Kind = "remount.refused"
	KindRestartAdmitted Kind = "restart.admitted"
	KindRestartRefused  Kind = "restart.refused"
	KindRestartFailed   Kind = "restart.failed"
	KindReloadAdmitted  Kind = "reload.admitted"
	KindReloadRefused   Kind = "reload.refused"
	KindCreated         Kind = "terminal.created"
	KindExited          Kind = "terminal.exited"
	KindStopped         Kind = "terminal.stopped"
	KindRestarted       Kind = "terminal.restarted" // on request
	KindAdopted         Kind = "terminal.adopted"   // its row came back from the keeper
	KindClosed          Kind = "terminal.closed"
	KindHostStarted     Kind = "host.started"
	KindHostStopped     Kind = "host.stopped"
	KindHostRequested   Kind = "host.requested" // Reason says what; the host.stopped before it says by whom
	KindHostAdmitted    Kind = "host.admitted"
	KindHostRefused     Kind = "host.refused" // at the cap, Berth gives up until a person starts one
	KindHostFailed      Kind = "host.failed"  // it could not start
	KindCrash           Kind = "crash"
	KindStorageFailed   Kind = "storage.failed"
	KindStorageResumed  Kind = "storage.resumed"
	KindDatabaseDamaged Kind = "database.damaged"
	KindOutputDamaged   Kind = "output.damaged"
	KindWorktreeRemoved Kind = "worktree.removed"
)
