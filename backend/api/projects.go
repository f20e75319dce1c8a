package api

import "time"

// Operations on a checkout's berth.toml.
const (
	// OpCommands reads the commands that a checkout names.
	OpCommands Op[FolderRef, Commands] = "project.commands"
	// OpTrust allows commands by their text, in every worktree of a repository. From an agent, it first asks the person.
	OpTrust Op[TrustRequest, Commands] = "project.trust"
	// OpRun starts one of the run commands, or returns the terminal in which it runs already.
	OpRun Op[RunRequest, Terminal] = "project.run"
	// OpCheck runs the check command in a terminal, and waits for its end.
	OpCheck Op[FolderRef, Check] = "project.check"
)

// Limits on trust. The oldest make way.
const MaxTrusted = 10_000

// Role is what a command of a project is for.
type Role string

// The roles.
const (
	RoleSetup    Role = "setup"
	RoleRun      Role = "run"
	RoleCheck    Role = "check"
	RoleTeardown Role = "teardown"
	RoleFilter   Role = "filter" // one of git's, such as that of git-crypt or LFS
)

// Command is a command that a repository names.
type Command struct {
	Role    Role   `json:"role"`
	Name    string `json:"name,omitempty"` // of a run command or a filter
	Text    string `json:"text"`
	Trusted bool   `json:"trusted"`
}

// Commands are those of one checkout.
type Commands struct {
	Root     string    `json:"root"`
	Project  string    `json:"project"`
	Commands []Command `json:"commands"`
	// Problem names a mistake in berth.toml, with its line.
	Problem string `json:"problem,omitempty"`
}

// TrustRequest has the texts that the person has seen.
type TrustRequest struct {
	Folder string   `json:"folder"`
	Texts  []string `json:"texts"`
}

// RunRequest names a run command of the checkout that Folder is in.
type RunRequest struct {
	Folder string `json:"folder"`
	Name   string `json:"name"`
}

// Duty says which command of berth.toml a terminal runs.
type Duty struct {
	Role Role   `json:"role"`
	Name string `json:"name,omitempty"` // of a run command
}

// CheckResult is how a check stands.
type CheckResult string

// The values of CheckResult.
const (
	CheckRunning CheckResult = "running"
	CheckPassed  CheckResult = "passed"
	CheckFailed  CheckResult = "failed"
)

// Check is the last run of a checkout's check command.
type Check struct {
	Result   CheckResult `json:"result"`
	Command  string      `json:"command"`
	State    string      `json:"state"`    // the files that it ran on, as in Changes.To
	Terminal string      `json:"terminal"` // in which it runs or failed, while that exists
	ExitCode int         `json:"exit_code"`
	Output   string      `json:"output,omitempty"` // its last lines, if it failed
	At       time.Time   `json:"at"`
}
