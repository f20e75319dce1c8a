package api

import "time"

// Operations on the host itself.
const (
	OpStatus  Op[None, HostStatus] = "host.status"
	OpDismiss Op[NoticeRef, None]  = "notice.dismiss"
	// OpAnnounce says that the caller is about to stop or restart the host, so that the journal names it.
	OpAnnounce Op[None, None] = "host.announce"
)

// TopicNotices is what the user should be told, until it is dismissed or no longer true.
const TopicNotices Topic[[]Notice] = "notices"

// Endpoint is where a host listens, and the token that it wants.
type Endpoint struct {
	URL   string `json:"url"` // http://127.0.0.1:PORT
	Token string `json:"token"`
}

// HostStatus describes the host and its keeper.
type HostStatus struct {
	Running       bool   `json:"running"`
	PID           int    `json:"pid"`
	KeeperPID     int    `json:"keeper_pid"`
	Version       string `json:"version"`
	KeeperVersion string `json:"keeper_version"`
	// Problem says why no host runs although a keeper does, or that one of them does not answer.
	Problem     string                `json:"problem,omitempty"`
	Collections map[string]Collection `json:"collections"`
	// Budgets has the "window" and "host" budgets.
	Budgets    map[string]Budget `json:"budgets"`
	Notices    []Notice          `json:"notices"`
	Goroutines int               `json:"goroutines"`
	HeapBytes  uint64            `json:"heap_bytes"`
}

// Collection is the size of something that grows, and what stops it.
type Collection struct {
	Size  int `json:"size"`
	Bound int `json:"bound"`
}

// NoticeKind identifies a Notice: there is at most one of each kind.
type NoticeKind string

// The kinds of Notice.
const (
	NoticeRestored NoticeKind = "restored"
	NoticeStorage  NoticeKind = "storage"
	NoticeDamaged  NoticeKind = "damaged"
	NoticeOutput   NoticeKind = "output"
	NoticeConfig   NoticeKind = "config"
	NoticeWorktree NoticeKind = "worktree"
	NoticeProfile  NoticeKind = "profile"
	NoticeNotifier NoticeKind = "notifier"
	NoticeHistory  NoticeKind = "history"
	NoticeUndo     NoticeKind = "undo"
)

// NoticeKinds lists them.
var NoticeKinds = []NoticeKind{
	NoticeRestored, NoticeStorage, NoticeDamaged, NoticeOutput, NoticeConfig, NoticeWorktree, NoticeProfile, NoticeNotifier, NoticeHistory,
	NoticeUndo,
}

// Notice is something that the user is told once.
type Notice struct {
	Kind      NoticeKind `json:"kind"`
	Text      string     `json:"text"`
	At        time.Time  `json:"at"`
	Terminals []string   `json:"terminals,omitempty" machine:"ref"` // the ids that it concerns
}

// NoticeRef names a Notice.
type NoticeRef struct {
	Kind NoticeKind `json:"kind"`
}
