package api

// Operations that take a worktree's work to its base. From an agent, each that changes anything first
// asks the person, on a card. Each of those gives a refusal as a Landed with a Hitch, not as an Error.
const (
	// OpLanding says how far a worktree's work has come, and what is next. It changes nothing.
	OpLanding Op[WorktreeRef, Landing] = "worktree.landing"
	// OpCommit commits all that is uncommitted.
	OpCommit Op[LandRequest, Landed] = "worktree.commit"
	// OpUpdate commits, and merges the base into the branch.
	OpUpdate Op[LandRequest, Landed] = "worktree.update"
	// OpLand commits, updates, checks, and merges the branch into its base.
	OpLand Op[LandRequest, Landed] = "worktree.land"
	// OpPush pushes the branch, and can open a pull request.
	OpPush Op[PushRequest, Landed] = "worktree.push"
)

// TopicPullRequests has, by root, the pull request of each checkout that is known to have one.
const TopicPullRequests Topic[map[string]PullRequest] = "pull_requests"

// MaxCommitMessage bounds, in bytes, a commit's message, and a pull request's title and body.
const MaxCommitMessage = 64 << 10

// WorktreeRef names a worktree of the repository that Folder is in.
type WorktreeRef struct {
	Folder string `json:"folder" machine:"ref"`
	Branch string `json:"branch" machine:"maybe"` // or the worktree's path
}

// Step is one step from a worktree's edits to its removal.
type Step string

// The steps.
const (
	StepNone        Step = "none"    // it has no work, or waits for its pull request
	StepResolve     Step = "resolve" // a merge or a rebase is under way in it
	StepCommit      Step = "commit"
	StepUpdate      Step = "update"
	StepCheck       Step = "check"
	StepMerge       Step = "merge"
	StepPush        Step = "push"
	StepPullRequest Step = "pull_request"
	StepCleanUp     Step = "clean_up"
)

// Landing is how far a worktree's work has come.
type Landing struct {
	Worktree Worktree `json:"worktree"`
	// Next is the next step toward a merge here, and NextRemote toward a pull request. That is StepNone without a remote.
	Next       Step `json:"next"`
	NextRemote Step `json:"next_remote"`
	// ByPullRequest says that this worktree, or else its repository's last, went that way.
	ByPullRequest bool `json:"by_pull_request"`
	// Squash says that the repository's last landing was one.
	Squash  bool   `json:"squash"`
	Remote  string `json:"remote"`  // that a push would go to
	HasGh   bool   `json:"has_gh"`  // gh is installed
	Message string `json:"message"` // a commit message to suggest
	// HasCheck says that berth.toml has a check, and Check is its result for the files as they are.
	HasCheck    bool         `json:"has_check"`
	Check       *Check       `json:"check,omitempty"`
	PullRequest *PullRequest `json:"pull_request,omitempty"`
	// Hitch is what stopped the last step, while the worktree is as it was then.
	Hitch *Hitch `json:"hitch,omitempty"`
}

// LandRequest commits, updates or lands a worktree.
type LandRequest struct {
	WorktreeRef
	Message string `json:"message,omitempty"` // of the commit, and of a squash
	Squash  bool   `json:"squash,omitempty"`
	Remove  bool   `json:"remove,omitempty"` // the worktree afterwards, unless something would be lost
	// Caller is whose environment git and its hooks get. By default that is the window's.
	Caller *Surroundings `json:"caller,omitempty"`
}

// PushRequest pushes a worktree's branch.
type PushRequest struct {
	WorktreeRef
	PullRequest bool   `json:"pull_request,omitempty"`
	Title       string `json:"title,omitempty"` // by default, it and Body are made from the commits
	Body        string `json:"body,omitempty"`
	// Caller is as in LandRequest.
	Caller *Surroundings `json:"caller,omitempty"`
}

// Landed says what was done, and what stopped the rest.
type Landed struct {
	Branch      string       `json:"branch"`
	Base        string       `json:"base"`
	Done        []Step       `json:"done"`
	Commit      string       `json:"commit,omitempty"` // where the base now is, after a merge
	PullRequest *PullRequest `json:"pull_request,omitempty"`
	Removal     *Removal     `json:"removal,omitempty"`
	Hitch       *Hitch       `json:"hitch,omitempty"`
	// Remote is where a push went, and Uncommitted what it did not take along.
	Remote      string `json:"remote,omitempty"`
	Uncommitted *Names `json:"uncommitted,omitempty"`
	// Kept says why a worktree that has landed was not removed, for a person to read.
	Kept string `json:"kept,omitempty"`
}

// HitchKind is what sort of thing stopped a step.
type HitchKind string

// The kinds of Hitch.
const (
	HitchConflict     HitchKind = "conflict"
	HitchInTheWay     HitchKind = "in_the_way" // edits in the base's own folder
	HitchHook         HitchKind = "hook"
	HitchCheckFailed  HitchKind = "check_failed"
	HitchUntrusted    HitchKind = "untrusted"     // the check is
	HitchCheckRemoved HitchKind = "check_removed" // by the branch
	HitchRejected     HitchKind = "rejected"      // the push was
	HitchNoGh         HitchKind = "no_gh"
	HitchOther        HitchKind = "other"
)

// Hitch is what stopped a step.
type Hitch struct {
	Kind    HitchKind `json:"kind"`
	Step    Step      `json:"step"`
	Message string    `json:"message"` // one or two sentences, that name neither a command nor a button
	Files   Names     `json:"files"`
	Output  string    `json:"output,omitempty"` // the last lines of a hook, a check, git or gh
	// Prompt asks an agent to mend it, if one could.
	Prompt string `json:"prompt,omitempty"`
}

// PullRequestState is where a pull request stands.
type PullRequestState string

// The values of PullRequestState.
const (
	PullRequestOpen   PullRequestState = "open"
	PullRequestDraft  PullRequestState = "draft"
	PullRequestMerged PullRequestState = "merged"
	PullRequestClosed PullRequestState = "closed"
)

// PullRequest is a branch's pull request, as the forge last described it.
type PullRequest struct {
	Number int              `json:"number"`
	URL    string           `json:"url"` // http or https
	Title  string           `json:"title"`
	State  PullRequestState `json:"state"`
	Checks CheckResult      `json:"checks,omitempty"` // of all its checks together, if it has any
	Failed []string         `json:"failed,omitempty"` // the names of those that failed
	// Prompt asks an agent to mend them.
	Prompt string `json:"prompt,omitempty"`
}
