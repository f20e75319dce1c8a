package api

// TopicSettings is the settings in force.
const TopicSettings Topic[Settings] = "settings"

// Settings are the contents of config.toml, with defaults filled in.
type Settings struct {
	Terminal    TerminalSettings   `json:"terminal" toml:"terminal"`
	Recovery    RecoverySettings   `json:"recovery" toml:"recovery"`
	Approvals   ApprovalSettings   `json:"approvals" toml:"approvals"`
	Delegations DelegationSettings `json:"delegations" toml:"delegations"`
	Journal     JournalSettings    `json:"journal" toml:"journal"`
}

// TerminalSettings apply to every terminal.
type TerminalSettings struct {
	Scrollback    int    `json:"scrollback" toml:"scrollback"`
	PersistOutput bool   `json:"persist_output" toml:"persist_output"`
	Shell         string `json:"shell" toml:"shell"`
}

// RecoverySettings hold the policy of each budget.
type RecoverySettings struct {
	View       Policy `json:"view" toml:"view"`
	Process    Policy `json:"process" toml:"process"`
	Window     Policy `json:"window" toml:"window"`
	Host       Policy `json:"host" toml:"host"`
	Delegation Policy `json:"delegation" toml:"delegation"`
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
