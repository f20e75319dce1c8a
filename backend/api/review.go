package api

import "time"

// Operations on a checkout's changes, and on their review.
const (
	OpChanges Op[ChangesRequest, Changes] = "changes.list"
	OpDiff    Op[DiffRequest, Diff]       = "changes.diff"
	// OpFileText gives one side of a diff whole, for more context.
	OpFileText Op[FileTextRequest, FileText] = "changes.text"
	OpViewed   Op[ViewedRequest, None]       = "review.viewed"
	// OpReviewed marks the files as they were in a Changes.To as reviewed.
	OpReviewed Op[ReviewedRequest, None] = "review.done"

	OpComments      Op[CommentsRequest, []Comment]        = "comment.list"
	OpAddComment    Op[AddCommentRequest, Comment]        = "comment.add"
	OpChangeComment Op[ChangeCommentRequest, None]        = "comment.change"
	OpResolve       Op[ResolveRequest, None]              = "comment.resolve"
	OpSendComments  Op[SendCommentsRequest, SentComments] = "comment.send"
)

// TopicReviews is a number that changes whenever a comment, a mark, a checkpoint or an undo does.
const TopicReviews Topic[int64] = "reviews"

// Limits on a review.
const (
	MaxListedFiles  = 3000 // in one Changes
	MaxCommentsEach = 1000 // of one checkout
	MaxComments     = 20_000
	MaxCommentBytes = 16 << 10
)

// ChangesRequest asks what has changed in a checkout: since its base, unless one of the last three
// fields says otherwise.
type ChangesRequest struct {
	Terminal string `json:"terminal,omitempty" machine:"ref"`
	Folder   string `json:"folder,omitempty" machine:"ref"` // in place of Terminal
	// Uncommitted asks for the changes since the last commit.
	Uncommitted bool `json:"uncommitted,omitempty"`
	// Unreviewed asks for those since OpReviewed, or since the base before the first.
	Unreviewed bool `json:"unreviewed,omitempty"`
	// Turn asks for those of a turn: its id, or "last" for the terminal's newest. One that still runs
	// is compared with the files as they are.
	Turn string `json:"turn,omitempty" machine:"ref,last"`
}

// Changes lists the files that differ between two states of a checkout.
type Changes struct {
	Root   string `json:"root" machine:"ref"`
	Branch string `json:"branch"`
	// Base is the branch whose fork point is compared with, or "" for anything else.
	Base    string       `json:"base"`
	Files   []FileChange `json:"files"` // the first of Total
	Total   int          `json:"total"`
	Added   int          `json:"added"`
	Removed int          `json:"removed"`
	// From and To name the two states, for the operations that follow. They are empty if Turn has no checkpoint.
	From string `json:"from"`
	To   string `json:"to"`
	// Turn is the one that was asked for, if there is one.
	Turn *Turn `json:"turn,omitempty"`
	// ReviewedAt is the time of the last OpReviewed.
	ReviewedAt *time.Time `json:"reviewed_at,omitempty"`
}

// ChangeKind is what happened to a file.
type ChangeKind string

// The kinds of FileChange.
const (
	ChangeAdded    ChangeKind = "added"
	ChangeModified ChangeKind = "modified"
	ChangeDeleted  ChangeKind = "deleted"
	ChangeRenamed  ChangeKind = "renamed"
	// ChangeUntracked is a file that git no longer tracks, though it is still there.
	ChangeUntracked ChangeKind = "untracked"
)

// Omission is why a file's diff is not shown, or why a checkpoint does not hold the file.
type Omission string

// The omissions.
const (
	OmitBinary     Omission = "binary"
	OmitHuge       Omission = "huge"
	OmitRepository Omission = "repository" // a submodule, or a repository inside this one
	OmitFiltered   Omission = "filtered"   // by a filter that the person has not trusted
	OmitMany       Omission = "many"       // a folder with too many new files
	OmitUnreadable Omission = "unreadable"
)

// ModeChange is a change in what sort of file a path is.
type ModeChange string

// The values of ModeChange, each named for what the file has become.
const (
	ModeExecutable    ModeChange = "executable"
	ModeNotExecutable ModeChange = "not_executable"
	ModeLink          ModeChange = "link"
	ModeFile          ModeChange = "file" // it was a link
)

// FileChange is one changed file. Its paths are relative to the root, with forward slashes. Here and
// in every other operation, a path that is not UTF-8 is quoted, as in "caf\xe9.txt".
type FileChange struct {
	Path    string     `json:"path"`
	OldPath string     `json:"old_path,omitempty"`
	Kind    ChangeKind `json:"kind"`
	Mode    ModeChange `json:"mode,omitempty"`
	Added   int        `json:"added"`
	Removed int        `json:"removed"`
	Bytes   int64      `json:"bytes"` // its size now
	Omitted Omission   `json:"omitted,omitempty"`
	// Stamp changes whenever this file's diff does.
	Stamp string `json:"stamp"`
	// Viewed holds from OpViewed until the file changes again.
	Viewed bool `json:"viewed,omitempty"`
}

// DiffRequest asks for the diff of one FileChange.
type DiffRequest struct {
	ChangesRequest
	Path    string `json:"path"`
	OldPath string `json:"old_path,omitempty"`
	// From and To are those of the Changes. Without them, the checkout is looked at afresh.
	From string `json:"from,omitempty"`
	To   string `json:"to,omitempty"`
}

// Diff is one file's unified diff, from its first "@@" line on.
type Diff struct {
	Hunks   string   `json:"hunks"`
	Omitted Omission `json:"omitted,omitempty"`
}

// FileTextRequest asks for a file as it was in the From or the To of a Changes.
type FileTextRequest struct {
	Folder string `json:"folder" machine:"ref"`
	State  string `json:"state"`
	Path   string `json:"path"`
}

// FileText is a whole file.
type FileText struct {
	Text string `json:"text"`
}

// ViewedRequest marks a file, as it is in a Changes.To, as viewed or as not.
type ViewedRequest struct {
	Folder string `json:"folder" machine:"ref"`
	To     string `json:"to"`
	Path   string `json:"path"`
	Viewed bool   `json:"viewed"`
}

// ReviewedRequest names the Changes.To that has been reviewed.
type ReviewedRequest struct {
	Folder string `json:"folder" machine:"ref"`
	To     string `json:"to"`
}

// Comment is a remark on a line. It belongs to the checkout, until it is resolved.
type Comment struct {
	ID   string `json:"id" machine:"ref"`
	Path string `json:"path"`
	// Removed says that Line is a line of From, and not of To.
	Removed bool `json:"removed"`
	// Line is where its line is in the states that were asked about, from 1. If it is Outdated, that
	// line is not there, and Line is where it was.
	Line     int    `json:"line"`
	Outdated bool   `json:"outdated"`
	Code     string `json:"code"` // the line, as it read
	Text     string `json:"text"` // "" while it is a blank draft
	Sent     bool   `json:"sent"` // to an agent, and not changed since
}

// CommentsRequest asks for a checkout's comments, oldest first, placed in the states of a Changes.
// Without those they are placed in the files as they are.
type CommentsRequest struct {
	Folder string `json:"folder" machine:"ref"`
	From   string `json:"from,omitempty"`
	To     string `json:"to,omitempty"`
}

// AddCommentRequest begins a comment on a line of a Changes.To or, if Removed, of its From.
type AddCommentRequest struct {
	Folder  string `json:"folder" machine:"ref"`
	State   string `json:"state"` // that To or From
	Path    string `json:"path"`  // in that state
	Line    int    `json:"line"`
	Removed bool   `json:"removed,omitempty"`
	Text    string `json:"text,omitempty"`
	Key     string `json:"key,omitempty"` // makes the request safe to repeat
}

// ChangeCommentRequest gives a comment another text.
type ChangeCommentRequest struct {
	ID   string `json:"id" machine:"ref"`
	Text string `json:"text"`
}

// ResolveRequest deletes comments. One that is gone already is no error.
type ResolveRequest struct {
	IDs []string `json:"ids" machine:"ref"`
}

// SendCommentsRequest makes one message of a checkout's written comments that are not yet Sent.
type SendCommentsRequest struct {
	Folder string `json:"folder" machine:"ref"`
	// Terminal is the agent that gets it. Without one nothing is sent, and the text has all written comments.
	Terminal string `json:"terminal,omitempty" machine:"ref"`
}

// SentComments is that message.
type SentComments struct {
	Count  int    `json:"count"`
	Text   string `json:"text"`
	Queued bool   `json:"queued"` // until the agent is free
}
