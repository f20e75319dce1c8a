package api

// Profile describes an agent. The built-in agents are files in this form, and [agents.NAME] in
// config.toml adds one or changes one. docs/profiles.md explains each key.
type Profile struct {
	// Extends names the agent that gives every key which this one leaves out.
	Extends string            `json:"extends,omitempty" toml:"extends"`
	Title   string            `json:"title,omitempty" toml:"title"`
	Command []string          `json:"command,omitempty" toml:"command"`
	Env     map[string]string `json:"env,omitempty" toml:"env"`

	// These are arguments. Prompt holds {prompt}, and the other two may hold {session}.
	Prompt  []string `json:"prompt,omitempty" toml:"prompt"`
	Resume  []string `json:"resume,omitempty" toml:"resume"`
	Session []string `json:"session,omitempty" toml:"session"` // gives a new conversation its id

	// In Flags and OtherFlags, "=" ends a flag that takes a value, and "..." one that takes several.
	Flags      []string `json:"flags,omitempty" toml:"flags"` // a resumed conversation gets them again
	OtherFlags []string `json:"other_flags,omitempty" toml:"other_flags"`
	Picks      []string `json:"picks,omitempty" toml:"picks"`       // flags that choose a conversation
	Batch      []string `json:"batch,omitempty" toml:"batch"`       // flags and subcommands that hold none
	KeepEnv    []string `json:"keep_env,omitempty" toml:"keep_env"` // variables that a resume gets again

	// Hooks names the built-in agent whose hooks it has.
	Hooks string `json:"hooks,omitempty" toml:"hooks"`

	// These are RE2, for the screen's last rows.
	Ready   string `json:"ready,omitempty" toml:"ready"`
	Working string `json:"working,omitempty" toml:"working"`
	Waiting string `json:"waiting,omitempty" toml:"waiting"`
	Limited string `json:"limited,omitempty" toml:"limited"`
	Refuses string `json:"refuses,omitempty" toml:"refuses"` // it has exited on Berth's flags

	// These are RE2, for the terminal's title.
	TitleReady   string `json:"title_ready,omitempty" toml:"title_ready"`
	TitleWorking string `json:"title_working,omitempty" toml:"title_working"`
	TitleWaiting string `json:"title_waiting,omitempty" toml:"title_waiting"`

	// Untested marks a built-in agent that was described from its manual alone.
	Untested bool `json:"untested,omitempty" toml:"untested"`
}

// MaxProfiles bounds the [agents] of config.toml.
const MaxProfiles = 100
