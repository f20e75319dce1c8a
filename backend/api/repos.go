package api

// Operations on repositories and worktrees.
const (
	// OpProject describes the project that a folder belongs to.
	OpProject   Op[FolderRef, Project]    = "project.show"
	OpWorktrees Op[FolderRef, []Worktree] = "worktree.list"
	// OpRemoveWorktree gives a refusal as a Removal, not as an Error.
	OpRemoveWorktree Op[RemoveWorktreeRequest, Removal] = "worktree.remove"
	OpChanges        Op[ChangesRequest, Changes]        = "changes.list"
	OpDiff           Op[DiffRequest, Diff]              = "changes.diff"
	// OpRefreshGit has TopicGit brought up to date with changes made outside any terminal.
	OpRefreshGit Op[None, None] = "git.refresh"
)

// Topics of repositories and worktrees.
const (
	// TopicGit has an entry, by id, for each terminal whose folder is in a repository.
	TopicGit Topic[map[string]GitStatus] = "git"
	// TopicGitWork lists the worktrees that are being made or removed.
	TopicGitWork Topic[[]GitWork] = "git.work"
)

// Project is what a new agent needs to know of a folder.
type Project struct {
	Folder  string `json:"folder"`  // the one asked about, with "~" written out
	Project string `json:"project"` // as in Terminal
	// NoWorktree says why a worktree cannot be made here.
	NoWorktree string   `json:"no_worktree,omitempty"`
	Branch     string   `json:"branch"`   // what a new branch would start from
	Branches   []string `json:"branches"` // the names that are taken
}

// GitStatus is a checkout's branch, and how far it is from its base.
type GitStatus struct {
	Project string `json:"project"` // the repository's main folder
	Root    string `json:"root"`    // the checkout's top folder
	Branch  string `json:"branch"`  // or a short commit id, if there is no branch
	Linked  bool   `json:"linked"`  // a worktree, not the repository's main folder
	Files   int    `json:"files"`
	Added   int    `json:"added"`
	Removed int    `json:"removed"`
	// Stamp changes whenever the diff may have.
	Stamp string `json:"stamp"`
}

// GitWork is slow work in progress.
type GitWork struct {
	Project string `json:"project"`
	Branch  string `json:"branch"`
	Step    string `json:"step"` // for a person to read
}

// Worktree is one checkout of a repository.
type Worktree struct {
	Branch    string   `json:"branch"` // "" if its HEAD is detached
	Path      string   `json:"path"`
	Head      string   `json:"head"`
	Main      bool     `json:"main"`
	Missing   bool     `json:"missing"` // its folder is gone
	Locked    bool     `json:"locked"`
	Terminals []string `json:"terminals"` // the ids of those whose folder is in it
}

// RemoveWorktreeRequest removes a worktree of the repository that Folder is in.
type RemoveWorktreeRequest struct {
	Folder string `json:"folder"`
	Branch string `json:"branch"`          // or the worktree's path
	Check  bool   `json:"check,omitempty"` // only say what would be lost
	Force  bool   `json:"force,omitempty"`
	// Accept is the Stamp of a Removal that the user has seen. It forces only while that still holds.
	Accept string `json:"accept,omitempty"`
	Close  bool   `json:"close,omitempty"` // the terminals in it are closed first
}

// Removal says whether a worktree was removed, and what was at stake.
type Removal struct {
	Removed     bool   `json:"removed"`
	Branch      string `json:"branch"`
	Path        string `json:"path"`
	Base        string `json:"base"`        // the branch that Unmerged is measured against
	Uncommitted Names  `json:"uncommitted"` // changed and new files
	Unmerged    Names  `json:"unmerged"`    // commits
	Ignored     Names  `json:"ignored"`     // files, and folders ending in "/"
	Running     Names  `json:"running"`     // terminals whose programs run in it
	// BranchDeleted is set if Berth had made the branch and all of it was merged.
	BranchDeleted bool   `json:"branch_deleted"`
	Stamp         string `json:"stamp"`
}

// Names has the first names of a list of Total.
type Names struct {
	Names []string `json:"names"`
	Total int      `json:"total"`
}

// ChangesRequest asks what has changed in a terminal's checkout.
type ChangesRequest struct {
	Terminal    string `json:"terminal"`
	Uncommitted bool   `json:"uncommitted,omitempty"` // since the last commit, not since the base
}

// Changes lists the files that differ from a checkout's base.
type Changes struct {
	Root   string `json:"root"`
	Branch string `json:"branch"`
	// Base is the branch whose fork point is compared with, or "" for the last commit.
	Base    string       `json:"base"`
	Files   []FileChange `json:"files"` // the first of Total
	Total   int          `json:"total"`
	Added   int          `json:"added"`
	Removed int          `json:"removed"`
}

// ChangeKind is what happened to a file.
type ChangeKind string

// The kinds of FileChange.
const (
	ChangeAdded    ChangeKind = "added"
	ChangeModified ChangeKind = "modified"
	ChangeDeleted  ChangeKind = "deleted"
	ChangeRenamed  ChangeKind = "renamed"
)

// Omission is why a file's diff is not shown.
type Omission string

// The omissions.
const (
	OmitBinary     Omission = "binary"
	OmitHuge       Omission = "huge"
	OmitRepository Omission = "repository" // a submodule, or a repository inside this one
)

// FileChange is one changed file. Its paths are relative to the root, with forward slashes.
type FileChange struct {
	Path    string     `json:"path"`
	OldPath string     `json:"old_path,omitempty"`
	Kind    ChangeKind `json:"kind"`
	Added   int        `json:"added"`
	Removed int        `json:"removed"`
	Bytes   int64      `json:"bytes"` // its size now
	Omitted Omission   `json:"omitted,omitempty"`
	// Stamp changes whenever this file's diff may have.
	Stamp string `json:"stamp"`
}

// DiffRequest asks for the diff of one FileChange.
type DiffRequest struct {
	ChangesRequest
	Path    string `json:"path"`
	OldPath string `json:"old_path,omitempty"`
}

// Diff is one file's unified diff, from its first "@@" line on.
type Diff struct {
	Hunks   string   `json:"hunks"`
	Omitted Omission `json:"omitted,omitempty"`
}
