package api

import "time"

// Operations on a checkout's berth.toml.
const (
	// OpCommands reads the commands that a checkout names.
	OpCommands Op[FolderRef, Commands] = "project.commands"
	// OpProjectFile is OpCommands without git's filters, and so runs no git.
	OpProjectFile Op[FolderRef, Commands] = "project.file"
	// OpTrust allows commands by their text, in every worktree of a repository. From an agent, it first asks the person.
	OpTrust Op[TrustRequest, Commands] = "project.trust"
	// OpUntrust takes back all that is allowed in a repository. From an agent, it first asks the person.
	OpUntrust Op[FolderRef, None] = "project.untrust"
	// OpSetup starts a checkout's setup, or returns the terminal in which it runs already.
	OpSetup Op[RunRequest, Terminal] = "project.setup"
	// OpSkipSetup does without a checkout's setup, and starts the programs that it holds up.
	OpSkipSetup Op[SkipRequest, None] = "project.skip-setup"
	// OpAwaitSetup waits until no setup runs in a checkout, and gives its exit code.
	OpAwaitSetup Op[FolderRef, int] = "project.await-setup"
	// OpStopRun ends a run command, and keeps its terminal.
	OpStopRun Op[RunRequest, None] = "project.stop"
	// OpRun starts one of the run commands, or returns the terminal in which it runs already.
	OpRun Op[RunRequest, Terminal] = "project.run"
	// OpCheck runs the check command in a terminal, and waits for its end.
	OpCheck Op[CheckRequest, Check] = "project.check"
)

// TopicProjects changes with trust, setups and checks.
const TopicProjects Topic[Projects] = "projects"

// Projects is the value of TopicProjects.
type Projects struct {
	Revision int64 `json:"revision"`
	// Unprepared has the roots of the checkouts whose setup is due, and has neither passed nor been skipped.
	Unprepared []string `json:"unprepared" machine:"ref"`
}

// Limits on projects.
const (
	MaxTrusted      = 10_000    // commands. The oldest make way.
	MaxProjectBytes = 256 << 10 // of berth.toml
	MaxScriptBytes  = 16 << 10  // of one of its commands
	MaxRunCommands  = 100
)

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
	Root     string    `json:"root" machine:"ref"`
	Project  string    `json:"project" machine:"ref"`
	Commands []Command `json:"commands"`
	// Problem names a mistake in berth.toml, with its line.
	Problem string `json:"problem,omitempty"`
	// Unprepared says that the checkout is among Projects.Unprepared.
	Unprepared bool `json:"unprepared,omitempty"`
}

// TrustRequest has the texts that the person has seen.
type TrustRequest struct {
	Folder string   `json:"folder" machine:"ref"`
	Texts  []string `json:"texts"`
}

// RunRequest names a run command of the checkout that Folder is in.
type RunRequest struct {
	Folder string `json:"folder" machine:"ref"`
	Name   string `json:"name"`
	// Path and Caller are as in NewRequest.
	Path   string        `json:"path,omitempty"`
	Caller *Surroundings `json:"caller,omitempty"`
}

// CheckRequest names the checkout that Folder is in.
type CheckRequest struct {
	Folder string `json:"folder" machine:"ref"`
	// Caller is whose environment the check gets. By default that is the window's.
	Caller *Surroundings `json:"caller,omitempty"`
}

// SkipRequest names a terminal that a setup holds up, or else a folder, for all such terminals of its checkout.
type SkipRequest struct {
	Terminal string `json:"terminal,omitempty" machine:"ref"`
	Folder   string `json:"folder,omitempty" machine:"ref"`
}

// Duty says which command of berth.toml a terminal runs.
type Duty struct {
	Role Role   `json:"role"`
	Name string `json:"name,omitempty"`     // of a run command
	Root string `json:"root" machine:"ref"` // of the checkout
	// First says that the terminal's own program follows, once this setup has passed.
	First bool `json:"first,omitempty"`
	// Waits says that another terminal runs the setup, and this one only waits for it.
	Waits bool `json:"waits,omitempty"`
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
	State    string      `json:"state"`                  // the files that it ran on, as in Changes.To
	Terminal string      `json:"terminal" machine:"ref"` // in which it runs or failed, while that exists
	ExitCode int         `json:"exit_code"`
	Output   string      `json:"output,omitempty"` // its last lines, if it failed
	At       time.Time   `json:"at"`
}
