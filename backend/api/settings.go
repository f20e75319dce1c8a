package api

import "encoding/json"

// Operations on the settings.
const (
	OpSettings Op[None, SettingsFile] = "settings.get"
	// OpSetSettings edits config.toml in place, and returns once the new values are in force.
	OpSetSettings Op[SetSettingsRequest, Settings] = "settings.set"
	// OpEditSettings opens config.toml in the user's editor, and first makes it if there is none.
	OpEditSettings Op[None, OpenedFile] = "settings.edit"
	// OpShells lists the shells found on this machine.
	OpShells Op[None, []string] = "settings.shells"
)

// TopicSettings is the settings in force.
const TopicSettings Topic[Settings] = "settings"

// Settings are the contents of config.toml, with defaults filled in.
type Settings struct {
	Terminal    TerminalSettings   `json:"terminal" toml:"terminal"`
	Recovery    RecoverySettings   `json:"recovery" toml:"recovery"`
	Approvals   ApprovalSettings   `json:"approvals" toml:"approvals"`
	Delegations DelegationSettings `json:"delegations" toml:"delegations"`
	Journal     JournalSettings    `json:"journal" toml:"journal"`

	Appearance    AppearanceSettings   `json:"appearance" toml:"appearance"`
	Colors        ColorSettings        `json:"colors" toml:"colors"`
	Notifications NotificationSettings `json:"notifications" toml:"notifications"`
	Worktrees     WorktreeSettings     `json:"worktrees" toml:"worktrees"`
	Editor        EditorSettings       `json:"editor" toml:"editor"`
	History       HistorySettings      `json:"history" toml:"history"`
	Limits        LimitSettings        `json:"limits" toml:"limits"`
	// Agents are the user's own profiles, less those that BadProfiles names.
	Agents      map[string]Profile `json:"agents" toml:"agents"`
	BadProfiles []BadProfile       `json:"bad_profiles,omitempty" toml:"-"`
	// Keys maps a command's id to the binding that replaces its usual one; "" unbinds it.
	Keys map[string]string `json:"keys" toml:"keys"`
	// DeadKeys are those of Keys that have no effect. Their commands keep their usual keys.
	DeadKeys []DeadKey `json:"dead_keys,omitempty" toml:"-"`
}

// DeadKey is a line of [keys] that has no effect.
type DeadKey struct {
	Command string `json:"command"`
	Line    int    `json:"line"`
	Text    string `json:"text"` // the line, and what is wrong with it
}

// BadProfile is a profile that is left out, for its first mistake.
type BadProfile struct {
	Name string `json:"name"`
	Line int    `json:"line"`
	Text string `json:"text"`
}

// SettingsFile is the settings in force, and where they come from.
type SettingsFile struct {
	File     string   `json:"file"`
	Settings Settings `json:"settings"`
	// Problem says why the file is not in force, and the last good settings are.
	Problem string `json:"problem,omitempty"`
}

// SetSettingsRequest changes all of Values or none.
type SetSettingsRequest struct {
	// Values maps a full key, such as "appearance.theme" or "keys.tab.new", to its value. Null takes
	// the key out of the file.
	Values map[string]json.RawMessage `json:"values"`
}

// DefaultScrollback is the default of terminal.scrollback, in lines.
const DefaultScrollback = 10_000

// TerminalSettings apply to every terminal.
type TerminalSettings struct {
	Scrollback    int    `json:"scrollback" toml:"scrollback"`
	PersistOutput bool   `json:"persist_output" toml:"persist_output"`
	Shell         string `json:"shell" toml:"shell"`
	OptionAsMeta  bool   `json:"option_as_meta" toml:"option_as_meta"` // on macOS
	// CopyFromPrograms lets the program in the focused terminal set the clipboard, by OSC 52.
	CopyFromPrograms bool `json:"copy_from_programs" toml:"copy_from_programs"`
	// MaxMemory is a size such as "4GiB", or a share of the machine such as "50%". Above it a terminal is paused.
	MaxMemory string `json:"max_memory" toml:"max_memory"`
}

// RecoverySettings hold the policy of each budget.
type RecoverySettings struct {
	View       Policy `json:"view" toml:"view"`
	Process    Policy `json:"process" toml:"process"`
	Window     Policy `json:"window" toml:"window"`
	Host       Policy `json:"host" toml:"host"`
	Delegation Policy `json:"delegation" toml:"delegation"`
	Limit      Policy `json:"limit" toml:"limit"`
	Link       Policy `json:"link" toml:"link"`
}

// Policy admits Max attempts in any Window, at least Cooldown apart.
type Policy struct {
	Max      int      `json:"max" toml:"max"`
	Window   Duration `json:"window" toml:"window"`
	Cooldown Duration `json:"cooldown" toml:"cooldown"`
}

// ApprovalSettings say how long an approval waits for an answer.
type ApprovalSettings struct {
	Timeout Duration `json:"timeout" toml:"timeout"`
}

// DelegationSettings say how long a delegation waits for a reply.
type DelegationSettings struct {
	StaleAfter Duration `json:"stale_after" toml:"stale_after"`
}

// JournalSettings bound the journal.
type JournalSettings struct {
	MaxEvents int      `json:"max_events" toml:"max_events"`
	MaxAge    Duration `json:"max_age" toml:"max_age"`
}

// HistorySettings bound what is kept of closed terminals.
type HistorySettings struct {
	MaxAge  Duration `json:"max_age" toml:"max_age"`
	MaxSize string   `json:"max_size" toml:"max_size"` // such as "1GiB"; "0" keeps none
}

// LimitSettings say what happens when an agent's usage limit ends.
type LimitSettings struct {
	Continue bool   `json:"continue" toml:"continue"`
	Prompt   string `json:"prompt" toml:"prompt"` // typed to continue it
}

// Theme is the window's set of colours.
type Theme string

// The themes.
const (
	ThemeSystem Theme = "system"
	ThemeLight  Theme = "light"
	ThemeDark   Theme = "dark"
)

// Scheme is the terminals' set of colours. Each has a light and a dark form, which the theme picks.
type Scheme string

// The schemes.
const (
	SchemeBerth      Scheme = "berth"
	SchemeCatppuccin Scheme = "catppuccin"
	SchemeGruvbox    Scheme = "gruvbox"
	SchemeSolarized  Scheme = "solarized"
	SchemeContrast   Scheme = "contrast"
)

// Renderer is accepted, and has no effect: there is one way to draw.
type Renderer string

// The renderers.
const (
	RendererDOM   Renderer = "dom"
	RendererWebGL Renderer = "webgl"
)

// AppearanceSettings say how the window looks.
type AppearanceSettings struct {
	Theme        Theme    `json:"theme" toml:"theme"`
	Scheme       Scheme   `json:"scheme" toml:"scheme"`
	FontFamily   string   `json:"font_family" toml:"font_family"` // "" for the bundled font
	FontSize     int      `json:"font_size" toml:"font_size"`     // in pixels
	Renderer     Renderer `json:"renderer" toml:"renderer"`
	ScreenReader bool     `json:"screen_reader" toml:"screen_reader"`
}

// ColorSettings are the user's own colours, each as "#rrggbb", or "" for the scheme's.
type ColorSettings struct {
	Foreground    string `json:"foreground" toml:"foreground"`
	Background    string `json:"background" toml:"background"`
	Cursor        string `json:"cursor" toml:"cursor"`
	Black         string `json:"black" toml:"black"`
	Red           string `json:"red" toml:"red"`
	Green         string `json:"green" toml:"green"`
	Yellow        string `json:"yellow" toml:"yellow"`
	Blue          string `json:"blue" toml:"blue"`
	Magenta       string `json:"magenta" toml:"magenta"`
	Cyan          string `json:"cyan" toml:"cyan"`
	White         string `json:"white" toml:"white"`
	BrightBlack   string `json:"bright_black" toml:"bright_black"`
	BrightRed     string `json:"bright_red" toml:"bright_red"`
	BrightGreen   string `json:"bright_green" toml:"bright_green"`
	BrightYellow  string `json:"bright_yellow" toml:"bright_yellow"`
	BrightBlue    string `json:"bright_blue" toml:"bright_blue"`
	BrightMagenta string `json:"bright_magenta" toml:"bright_magenta"`
	BrightCyan    string `json:"bright_cyan" toml:"bright_cyan"`
	BrightWhite   string `json:"bright_white" toml:"bright_white"`
}

// NotificationSettings say which changes of state send a native notification.
type NotificationSettings struct {
	Waiting bool `json:"waiting" toml:"waiting"`
	Done    bool `json:"done" toml:"done"`
	// Command is run for each alert, with the Alert as JSON on its standard input.
	Command []string `json:"command" toml:"command"`
}

// WorktreeSettings say how a worktree is made.
type WorktreeSettings struct {
	// Copy has .gitignore patterns. The ignored files that match are copied into a new worktree.
	Copy   []string `json:"copy" toml:"copy"`
	Folder string   `json:"folder" toml:"folder"` // "" for one in the data folder
}

// EditorSettings say what opens a file that was clicked.
type EditorSettings struct {
	// Command may hold {file}, {line} and {column}. If it is "", an editor is looked for.
	Command    string `json:"command" toml:"command"`
	InTerminal bool   `json:"in_terminal" toml:"in_terminal"` // Command needs a terminal
}
