package api

// Operations on repositories and worktrees.
const (
	// OpProject describes the project that a folder belongs to.
	OpProject   Op[FolderRef, Project]    = "project.show"
	OpWorktrees Op[FolderRef, []Worktree] = "worktree.list"
	// OpRemoveWorktree gives a refusal as a Removal, not as an Error.
	OpRemoveWorktree Op[RemoveWorktreeRequest, Removal] = "worktree.remove"
	// OpRemoveMerged removes every merged worktree of a repository that has nothing to lose.
	OpRemoveMerged Op[RemoveMergedRequest, []Tidied] = "worktree.prune"
	// OpRefreshGit has TopicGit brought up to date with changes made outside any terminal.
	OpRefreshGit Op[None, None] = "git.refresh"
)

// Topics of repositories and worktrees.
const (
	// TopicGit has an entry, by id, for each terminal whose folder is in a repository.
	TopicGit Topic[map[string]GitStatus] = "git"
	// TopicAttempts has, by root, the NewRequest.Attempts of each worktree that was started with others.
	TopicAttempts Topic[map[string]string] = "attempts"
	// TopicGitWork lists the worktrees that are being made, landed or removed.
	TopicGitWork Topic[[]GitWork] = "git.work"
)

// Project is what a new agent needs to know of a folder.
type Project struct {
	Folder  string `json:"folder" machine:"ref"`  // the one asked about, with "~" written out
	Project string `json:"project" machine:"ref"` // as in Terminal
	// NoWorktree says why a worktree cannot be made here.
	NoWorktree string   `json:"no_worktree,omitempty"`
	Branch     string   `json:"branch"`   // what a new branch would start from
	Branches   []string `json:"branches"` // the names that are taken
	// Occupied has the branches whose worktree has an agent in it.
	Occupied []string `json:"occupied"`
}

// GitStatus is a checkout's branch, and how far it is from its base.
type GitStatus struct {
	Project string `json:"project" machine:"ref"` // the repository's main folder
	Root    string `json:"root" machine:"ref"`    // the checkout's top folder
	Branch  string `json:"branch"`                // or a short commit id, if there is no branch
	Linked  bool   `json:"linked"`                // a worktree, not the repository's main folder
	Files   int    `json:"files"`
	Added   int    `json:"added"`
	Removed int    `json:"removed"`
	// Stamp changes whenever the diff may have.
	Stamp string `json:"stamp"`
	// The rest is as in Worktree, and is set only if Linked.
	Ahead     int  `json:"ahead"`
	Behind    int  `json:"behind"`
	Dirty     bool `json:"dirty"`
	Merged    bool `json:"merged"`
	Conflicts int  `json:"conflicts"`
	Clashes   int  `json:"clashes"`
}

// GitWork is slow work in progress.
type GitWork struct {
	Project string `json:"project" machine:"ref"`
	Branch  string `json:"branch"`
	Step    string `json:"step"` // for a person to read
}

// Worktree is one checkout of a repository.
type Worktree struct {
	Branch    string   `json:"branch"` // "" if its HEAD is detached
	Path      string   `json:"path" machine:"ref"`
	Head      string   `json:"head"`
	Main      bool     `json:"main"`
	Missing   bool     `json:"missing"` // its folder is gone
	Locked    bool     `json:"locked"`
	Terminals []string `json:"terminals" machine:"ref"` // the ids of those whose folder is in it
	Base      string   `json:"base"`
	Ahead     int      `json:"ahead"` // commits
	Behind    int      `json:"behind"`
	Dirty     bool     `json:"dirty"`
	// Merged says that it has commits of its own, and that the base has their changes: by a merge, a squash or a rebase.
	Merged bool `json:"merged"`
	// Conflicts are the files that would conflict with the base, its uncommitted work counted.
	Conflicts []string `json:"conflicts"`
	Clashes   []Clash  `json:"clashes"`
	Port      int      `json:"port"`               // its BERTH_PORT, or 0
	Attempts  string   `json:"attempts,omitempty"` // as in NewRequest
}

// Clash is another worktree whose work would conflict with this one's. Attempts at one task are none.
type Clash struct {
	Branch string   `json:"branch"`
	Path   string   `json:"path" machine:"ref"`
	Files  []string `json:"files"`
}

// RemoveMergedRequest names a repository by any folder in it.
type RemoveMergedRequest struct {
	Folder string `json:"folder" machine:"ref"`
	Check  bool   `json:"check,omitempty"` // only say which would go
}

// Tidied is what became of one worktree.
type Tidied struct {
	Branch        string `json:"branch"`
	Path          string `json:"path" machine:"ref"`
	Merged        bool   `json:"merged"`
	Removed       bool   `json:"removed"`
	BranchDeleted bool   `json:"branch_deleted"`
	// Skipped says why it stays, for a person to read. After a Check, one without it would go.
	Skipped string `json:"skipped,omitempty"`
}

// RemoveWorktreeRequest removes a worktree of the repository that Folder is in.
type RemoveWorktreeRequest struct {
	Folder string `json:"folder" machine:"ref"`
	Branch string `json:"branch" machine:"maybe"` // or the worktree's path
	Check  bool   `json:"check,omitempty"`        // only say what would be lost
	Force  bool   `json:"force,omitempty"`
	// Accept is the Stamp of a Removal that the user has seen. It forces only while that still holds.
	Accept string `json:"accept,omitempty"`
	// Close has the terminals in it closed first. In a merged one, only those that are busy are then at stake.
	Close bool `json:"close,omitempty"`
}

// Removal says whether a worktree was removed, and what was at stake.
type Removal struct {
	Removed     bool   `json:"removed"`
	Branch      string `json:"branch"`
	Path        string `json:"path" machine:"ref"`
	Base        string `json:"base"`        // the branch that Unmerged is measured against
	Uncommitted Names  `json:"uncommitted"` // changed and new files
	Unmerged    Names  `json:"unmerged"`    // commits
	Ignored     Names  `json:"ignored"`     // files, and folders ending in "/", that are no copies and cannot be rebuilt
	Running     Names  `json:"running"`     // terminals whose programs run in it
	Ended       Names  `json:"ended"`       // terminals whose agent has exited, and could not be resumed without it
	Stranded    Names  `json:"stranded"`    // commits that no branch has: of an earlier detached HEAD, or in a submodule
	Stashed     Names  `json:"stashed"`     // files whose edits a rebase or a merge has set aside
	Nested      Names  `json:"nested"`      // worktrees inside it
	Comments    Names  `json:"comments"`    // of its review, not yet sent
	// Teardown says why the teardown of berth.toml cannot run, or how it failed.
	Teardown string `json:"teardown,omitempty"`
	// Untrusted says that the teardown would run if it were trusted.
	Untrusted bool `json:"untrusted,omitempty"`
	Merged    bool `json:"merged"` // as in Worktree
	// Safe says that nothing is at stake, so it goes without Force or Accept.
	Safe bool `json:"safe"`
	// KeptOn is the branch that still holds the Unmerged commits, once it is Removed.
	KeptOn string `json:"kept_on,omitempty"`
	// LeftBehind is a folder with those of its files that the system would not delete.
	LeftBehind string `json:"left_behind,omitempty"`
	// BranchDeleted is set if Berth had made the branch and all of it was merged.
	BranchDeleted bool   `json:"branch_deleted"`
	Stamp         string `json:"stamp"`
}

// Names has the first names of a list of Total.
type Names struct {
	Names []string `json:"names"`
	Total int      `json:"total"`
}
