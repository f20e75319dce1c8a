package api

import "time"

// Operations on terminals.
const (
	OpNew     Op[NewRequest, Terminal]    = "terminal.new"
	OpList    Op[None, []Terminal]        = "terminal.list"
	OpShow    Op[Ref, Terminal]           = "terminal.show"
	OpSend    Op[SendRequest, None]       = "terminal.send"
	OpWait    Op[WaitRequest, Terminal]   = "terminal.wait"
	OpResize  Op[ResizeRequest, None]     = "terminal.resize"
	OpRename  Op[RenameRequest, Terminal] = "terminal.rename"
	OpRestart Op[Ref, Terminal]           = "terminal.restart"
	OpClose   Op[CloseRequest, None]      = "terminal.close"
	// OpReopen undoes an undoable close.
	OpReopen Op[Ref, Terminal] = "terminal.reopen"
	// OpIntroduce gives the surroundings for terminals that have none from their own caller.
	OpIntroduce Op[IntroduceRequest, None] = "terminal.introduce"
	// OpUsage measures a terminal's process tree.
	OpUsage Op[Ref, Usage] = "terminal.usage"
	// OpSetColors tells the host what to answer when a program asks for the theme's colours.
	OpSetColors Op[Colors, None] = "colors.set"
)

// Status says whether a terminal's program is alive.
type Status string

// The statuses of a terminal.
const (
	StatusRunning Status = "running"
	StatusExited  Status = "exited"
	StatusStopped Status = "stopped" // ended with the machine or the keeper, or by OpStopRun
)

// Terminal is a row, with what the host knows of its program.
type Terminal struct {
	ID      string   `json:"id" machine:"ref"`
	Name    string   `json:"name"`
	Project string   `json:"project" machine:"ref"` // its repository's main folder, or else its first folder
	Cwd     string   `json:"cwd" machine:"ref"`     // the program's latest known folder
	Command []string `json:"command"`
	Shell   bool     `json:"shell"` // the user's shell, which restarts when shown after a stop
	Restart bool     `json:"restart"`
	PID     int      `json:"pid"` // 0 unless running
	Run     int      `json:"run"` // counts processes, from 1
	Status  Status   `json:"status"`
	// ExitCode is null unless the status is exited. A signal gives 128 plus its number.
	ExitCode *int `json:"exit_code"`
	// Problem says why the program was not restarted.
	Problem    string    `json:"problem,omitempty"`
	Generation int       `json:"generation"` // counts views, from 1
	Cols       int       `json:"cols"`
	Rows       int       `json:"rows"`
	Title      string    `json:"title"`
	CreatedAt  time.Time `json:"created_at"`
	// ClosingAt is when a closed tab's row will be deleted, unless it is reopened.
	ClosingAt *time.Time `json:"closing_at,omitempty"`
	// KittyKeyboard is set while the program asks for the kitty keyboard protocol.
	KittyKeyboard bool    `json:"kitty_keyboard,omitempty"`
	Budgets       Budgets `json:"budgets"`
	// Worktree is the root of the linked worktree that it is in. A shell keeps the last that it entered.
	Worktree string `json:"worktree,omitempty" machine:"ref"`
	// Duty is set while its program is a command of berth.toml.
	Duty *Duty `json:"duty,omitempty"`
	Activity
}

// Ref names a terminal by its id, or by its name where that is unique.
type Ref struct {
	Terminal string `json:"terminal" machine:"ref"`
}

// NewRequest starts a terminal. Every field is optional.
type NewRequest struct {
	Name    string   `json:"name,omitempty"`
	Cwd     string   `json:"cwd,omitempty" machine:"ref"` // absolute; the user's home by default
	Command []string `json:"command,omitempty"`           // the user's shell by default
	Env     []string `json:"env,omitempty"`               // KEY=VALUE
	// Path is the caller's PATH, searched ahead of the host's.
	Path     string `json:"path,omitempty"`
	Cols     int    `json:"cols,omitempty"`
	Rows     int    `json:"rows,omitempty"`
	Restart  bool   `json:"restart,omitempty"` // after a failure, within the process budget
	Agent    string `json:"agent,omitempty"`   // or a profile
	Prompt   string `json:"prompt,omitempty"`
	Worktree string `json:"worktree,omitempty"` // a branch
	Base     string `json:"base,omitempty"`     // what a new branch starts from, and lands on
	// Attempts is any text that the worktrees of several attempts at one task share.
	Attempts string `json:"attempts,omitempty"`
	// Fresh is set within the host, once Worktree has been made for this request.
	Fresh bool `json:"-"`
	// Key makes the request safe to repeat: while its terminal exists, the same key returns it.
	Key string `json:"key,omitempty"`
	// Caller is what the terminal takes after. By default that is the caller's terminal, or else the window.
	Caller *Surroundings `json:"caller,omitempty"`
}

// Surroundings are what a process hands to its children. They are never written to disk.
type Surroundings struct {
	Env   []string `json:"env"`
	Umask int      `json:"umask"`
}

// IntroduceRequest gives the window's surroundings, or else those of whoever is about to start a
// terminal again, or All of them, after a reboot has taken their own.
type IntroduceRequest struct {
	Surroundings
	Terminal string `json:"terminal,omitempty" machine:"ref"`
	All      bool   `json:"all,omitempty"`
}

// SendRequest types Text, or Data where the input is not UTF-8.
type SendRequest struct {
	Terminal string `json:"terminal" machine:"ref"`
	Text     string `json:"text,omitempty"`
	Data     []byte `json:"data,omitempty"`
	Paste    bool   `json:"paste,omitempty"` // bracketed, if the program asked for that
	Enter    bool   `json:"enter,omitempty"`
}

// WaitRequest waits for exactly one of Exit, Text and State.
type WaitRequest struct {
	Terminal string   `json:"terminal" machine:"ref"`
	Exit     bool     `json:"exit,omitempty"`
	Text     string   `json:"text,omitempty"`
	State    State    `json:"state,omitempty"`
	Timeout  Duration `json:"timeout,omitempty"` // none by default
}

// ResizeRequest sets a terminal's size.
type ResizeRequest struct {
	Terminal string `json:"terminal" machine:"ref"`
	Cols     int    `json:"cols"`
	Rows     int    `json:"rows"`
}

// RenameRequest names a terminal.
type RenameRequest struct {
	Terminal string `json:"terminal" machine:"ref"`
	Name     string `json:"name"`
}

// CloseRequest deletes a row and ends its process tree.
type CloseRequest struct {
	Terminal string `json:"terminal" machine:"ref"`
	// Undoable only marks the row, and leaves the program alone for ten seconds.
	Undoable bool `json:"undoable,omitempty"`
	// Forget keeps nothing of it in the history, and cannot be undone. From an agent, it first asks the person.
	Forget bool `json:"forget,omitempty"`
}

// Usage is what a terminal's process tree holds.
type Usage struct {
	MemoryBytes uint64 `json:"memory_bytes"`
	Ports       []int  `json:"ports"` // listening TCP ports
}

// Colors are a theme's colours, each 0xRRGGBB.
type Colors struct {
	Foreground uint32     `json:"foreground"`
	Background uint32     `json:"background"`
	Cursor     uint32     `json:"cursor"`
	ANSI       [16]uint32 `json:"ansi"`
}
