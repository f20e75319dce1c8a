package api

import "time"

// Operations on the journal.
const (
	// OpPageError puts an uncaught error of the page in the journal, as a crash of the part "page".
	OpPageError Op[PageError, None] = "page.error"
	// OpBundle builds the diagnostics bundle, for a browser to download.
	OpBundle  Op[None, Bundle]            = "diagnostics.bundle"
	OpJournal Op[JournalRequest, []Entry] = "journal.list"
)

// Topics of the journal.
const (
	// TopicJournal is a number that changes whenever the journal does.
	TopicJournal Topic[int64] = "journal"
)

// PageError is a JavaScript error that nothing caught.
type PageError struct {
	Name    string `json:"name,omitempty"` // such as TypeError
	Message string `json:"message,omitempty"`
	Stack   string `json:"stack,omitempty"`
	Repeats int    `json:"repeats,omitempty"` // how many more like it there were
}

// Bundle is a zip file, and a name to save it under.
type Bundle struct {
	Name string `json:"name"`
	Data []byte `json:"data"`
}

// BundleName is the name to save a bundle under that was made at a time.
func BundleName(at time.Time) string { return at.Format("berth-diagnostics-20060102-150405.zip") }

// JournalRequest selects entries, which come oldest first.
type JournalRequest struct {
	Terminal string `json:"terminal,omitempty" machine:"ref"` // a closed terminal's id works too
	Limit    int    `json:"limit,omitempty"`                  // only the newest so many
}

// Entry stands for Count like events between At and LastAt.
type Entry struct {
	Seq      int64     `json:"seq"`
	At       time.Time `json:"at"`
	LastAt   time.Time `json:"last_at"`
	Kind     Kind      `json:"kind"`
	Terminal string    `json:"terminal" machine:"ref"` // "" if it concerns none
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
	Machine    int     `json:"machine,omitempty"` // counts machines in the order in which they were added
	// By is who asked for it, and ByTerminal the terminal that they asked from.
	By         Actor  `json:"by,omitempty"`
	ByTerminal string `json:"by_terminal,omitempty" machine:"ref"`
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
	KindRemountAdmitted  Kind = "remount.admitted"
	KindRemountRefused   Kind = "remount.refused"
	KindRestartAdmitted  Kind = "restart.admitted"
	KindRestartRefused   Kind = "restart.refused"
	KindRestartFailed    Kind = "restart.failed"
	KindReloadAdmitted   Kind = "reload.admitted"
	KindReloadRefused    Kind = "reload.refused"
	KindCreated          Kind = "terminal.created"
	KindExited           Kind = "terminal.exited"
	KindStopped          Kind = "terminal.stopped"
	KindRestarted        Kind = "terminal.restarted" // on request
	KindAdopted          Kind = "terminal.adopted"   // its row came back from the keeper
	KindClosed           Kind = "terminal.closed"
	KindHostStarted      Kind = "host.started"
	KindHostStopped      Kind = "host.stopped"
	KindHostRequested    Kind = "host.requested" // Reason says what; the host.stopped before it says by whom
	KindHostAdmitted     Kind = "host.admitted"
	KindHostRefused      Kind = "host.refused" // at the cap, Berth gives up until a person starts one
	KindHostFailed       Kind = "host.failed"  // it could not start
	KindCrash            Kind = "crash"
	KindStorageFailed    Kind = "storage.failed"
	KindStorageResumed   Kind = "storage.resumed"
	KindDatabaseDamaged  Kind = "database.damaged"
	KindOutputDamaged    Kind = "output.damaged"
	KindContinueAdmitted Kind = "continue.admitted" // after a usage limit
	KindContinueRefused  Kind = "continue.refused"
	KindPaused           Kind = "terminal.paused" // for its memory
	KindWorktreeRemoved  Kind = "worktree.removed"
	KindLanded           Kind = "worktree.landed"
	KindPushed           Kind = "worktree.pushed"
	KindTrusted          Kind = "project.trusted"
	KindUntrusted        Kind = "project.untrusted"
	KindLinkConnected    Kind = "link.connected"
	KindLinkLost         Kind = "link.lost"
	KindLinkFailed       Kind = "link.failed"  // it could not be made
	KindLinkRefused      Kind = "link.refused" // by its budget, for now
	KindUndone           Kind = "changes.undone"
)
