package agent

import (
	"cmp"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/google/uuid"

	"berth/backend/api"
	"berth/backend/internal/environ"
	"berth/backend/internal/launch"
)

const (
	// envBerth is the path of the berth binary, in every terminal.
	envBerth = "BERTH_EXE"
	// EnvAgent names the agent that a process runs under. An agent that starts with it set is left
	// as it is, and its hooks say nothing: the terminal's state is that of the outer one.
	EnvAgent = "BERTH_AGENT"
	// EnvResume tells a shim that the script which ran it was started again for a resume.
	EnvResume = "BERTH_RESUME"
)

// powerShellHook runs berth's hook, which inherits the payload as it is. A command that names $input
// would have PowerShell read that in the console's code page, and pass it on as ASCII.
func powerShellHook(agent string) string { return `& $env:` + envBerth + ` hook ` + agent }

// Conversation is what it takes to bring an agent back.
type Conversation struct {
	Agent   string   `json:"agent,omitempty"`
	Profile string   `json:"profile,omitempty"` // where that is not Agent
	Session string   `json:"session,omitempty"`
	Begun   bool     `json:"begun,omitempty"` // an agent stores nothing until the first prompt
	Flags   []string `json:"flags,omitempty"`
	Dir     string   `json:"dir,omitempty"`
	Env     []string `json:"env,omitempty"` // only those of KeepEnv, so no secret
	// Via is the script that started the agent, if one did, and ViaDir is where that ran.
	Via    []string `json:"via,omitempty"`
	ViaDir string   `json:"via_dir,omitempty"`
	// FirstMode and Mode are the permission modes that its hooks reported first and last.
	FirstMode string `json:"first_mode,omitempty"`
	Mode      string `json:"mode,omitempty"`
}

// Name is that of the conversation's Adapter.
func (c Conversation) Name() string { return cmp.Or(c.Profile, c.Agent) }

// Start describes an agent as it is launched.
type Start struct {
	Conversation
	PID        int     `json:"pid,omitempty"` // 0 if it is the terminal's own program
	NeedsSetup bool    `json:"needs_setup,omitempty"`
	Hooks      bool    `json:"hooks,omitempty"` // they are wired up
	Unwired    unwired `json:"unwired,omitempty"`
	// Program is the file that was given Berth's flags, if any was.
	Program string `json:"program,omitempty"`
	// Given is the arguments that a shim got, for a second try without those flags.
	Given []string `json:"given,omitempty"`
}

// Refused reports whether the agent was given no flags of Berth's, because it has exited on them before.
func (s Start) Refused() bool { return s.Unwired == unwiredRefused }

// Again returns the Conversation whose resume repeats a shim's launch.
func (s Start) Again() Conversation {
	c := s.Conversation
	if !c.Begun {
		c.Session, c.Flags = "", s.Given
	}
	return c
}

// unwired is why an agent that has hooks runs without them.
type unwired string

const (
	unwiredOwnProfile    unwired = "own-profile"
	unwiredOwnConfig     unwired = "own-config"
	unwiredOwnExtensions unwired = "own-extensions"
	unwiredOwnDefaults   unwired = "own-defaults"
	unwiredRefused       unwired = "refused"
	unwiredDisk          unwired = "disk"
	unwiredBatch         unwired = "batch"
	unwiredUnseen        unwired = "unseen"
)

var unwiredTexts = map[unwired]string{
	unwiredOwnProfile:    "It takes one profile, and was given yours.",
	unwiredOwnConfig:     "Berth cannot add to your OPENCODE_CONFIG_CONTENT, which is not plain JSON.",
	unwiredOwnExtensions: "It loads only the extensions that you named.",
	unwiredOwnDefaults:   "It takes one file of system defaults, and this machine has its own.",
	unwiredRefused:       "It refused Berth's flags, as an old version or a managed one does.",
	unwiredDisk:          "Berth could not write its files.",
	unwiredBatch:         "It starts through a batch file, which cannot be given Berth's flags. Install it with npm itself.",
	unwiredUnseen:        "It was started by its path, or in a shell that Berth did not start.",
}

// Command is a program about to be launched.
type Command struct {
	Argv []string
	Env  []string
	Dir  string
	// Words is how many of Argv name the agent, where that is more than one. Its arguments follow.
	Words int
}

func (c Command) split() (name, args []string) {
	n := min(max(c.Words, 1), len(c.Argv))
	return c.Argv[:n:n], c.Argv[n:]
}

// wiring is what an integration's wire works on: it sets args, which go first, and may change env.
type wiring struct {
	berth, kit string
	installed  bool
	// given reports whether the user gave one of some flags.
	given     func(flags ...string) bool
	args, env []string
	unwired   unwired
}

// TakesPrompt reports whether a first prompt can be an argument. If not, it has to be typed.
func (a *Adapter) TakesPrompt() bool { return len(a.Prompt) > 0 }

// Argv returns the agent's command, for a user with that environment.
func (a *Adapter) Argv(env []string) []string { return environ.UnderHome(env, a.Command...) }

// Environ returns env with the variables of the agent's profile.
func (a *Adapter) Environ(env []string) []string {
	for _, name := range slices.Sorted(maps.Keys(a.Env)) {
		env = environ.Set(env, name+"="+environ.UnderHome(env, a.Env[name])[0])
	}
	return env
}

// Converses reports whether c, a launch of a, holds a conversation that is its terminal's own.
func (a *Adapter) Converses(c Command) bool {
	_, args := c.split()
	return environ.Get(c.Env, EnvAgent) == "" && !a.isBatch(args)
}

// Wire returns c, a launch of a, with its program found, wired up and with its first prompt, if any.
// The Start is empty if c holds no conversation in this terminal.
func (k Kit) Wire(a *Adapter, c Command, prompt string) (Command, Start, error) {
	if prompt == "" {
		return k.wire(a, c, nil, Conversation{})
	}
	return k.wire(a, c, fill(a.Prompt, "{prompt}", prompt), Conversation{})
}

// Resume is Wire for a launch that takes up conv. The arguments in c are dropped.
func (k Kit) Resume(a *Adapter, c Command, conv Conversation) (Command, Start, error) {
	name, _ := c.split()
	flags := conv.Flags
	if a.code.narrow != nil {
		name, flags = a.code.narrow(a, name, flags, conv)
	}
	c.Argv, c.Words = slices.Concat(name, flags), len(name)
	if info, err := os.Stat(conv.Dir); err == nil && info.IsDir() {
		c.Dir = conv.Dir
	}
	c.Env = environ.Set(environ.Unset(c.Env, EnvResume), conv.Env...)
	if !conv.Begun || a.resumesByID() && !sessionID.MatchString(conv.Session) {
		return k.wire(a, c, nil, Conversation{Via: conv.Via, ViaDir: conv.ViaDir})
	}
	return k.wire(a, c, fill(a.Resume, "{session}", conv.Session), conv)
}

// wire puts last after c's own arguments. conv is the conversation that those resume, if any.
func (k Kit) wire(a *Adapter, c Command, last []string, conv Conversation) (Command, Start, error) {
	name, given := c.split()
	converses := a.Converses(c)
	c, err := Locate(Command{Argv: name, Env: environ.Unset(c.Env, envPassed), Dir: c.Dir})
	if err != nil {
		return c, Start{}, err
	}
	if !converses {
		c.Env = Unwired(c.Env)
		return c.handing(slices.Concat(given, last)), Start{}, nil
	}

	conv.Agent, conv.Profile = a.Kind, ""
	if a.Name != a.Kind {
		conv.Profile = a.Name
	}
	conv.Flags, conv.Dir, conv.Env = a.keep(given), c.Dir, a.keepEnv(c.Env)
	s := Start{Conversation: conv}
	w := wiring{berth: k.Berth, kit: filepath.Join(k.Dir, a.Kind), env: c.Env}
	w.given = func(flags ...string) bool { return a.mentions(slices.Concat(name[1:], given), flags...) }
	if k.hasRefused(a, c.Argv[0]) {
		w.unwired = unwiredRefused
	} else {
		s.NeedsSetup = k.addHooks(a, &w) == api.SetupUnasked
		if _, _, err := launch.Resolve(slices.Concat(c.Argv[:1], w.args), c.Dir, w.env); errors.Is(err, launch.ErrBatch) {
			w.args, w.env, w.unwired = nil, c.Env, unwiredBatch
		}
		if !conv.Begun && len(a.Session) > 0 && !w.given(a.Picks...) {
			s.Session = uuid.NewString()
			w.args = append(w.args, fill(a.Session, "{session}", s.Session)...)
		}
	}
	s.Unwired = w.unwired
	s.Hooks = a.code.hook != nil && w.unwired == "" && (a.code.own == nil || w.installed)
	if len(w.args) > 0 {
		s.Program = c.Argv[0]
	}
	c.Env = environ.Set(w.env, EnvAgent+"="+a.Kind, envBerth+"="+k.Berth)
	return c.handing(slices.Concat(w.args, given, last)), s, nil
}

func (k Kit) addHooks(a *Adapter, w *wiring) api.Setup {
	setup := k.Setup(a, w.env)
	w.installed = setup == api.SetupInstalled
	if w.installed {
		_ = k.Install(a, w.env) // in case the binary has moved; the old files may still do
	}
	switch {
	case a.code.wire == nil:
	case k.write(a.Kind, a.kitFiles(k.Berth)) != nil: // an agent refuses to start on files that are missing
		w.unwired = unwiredDisk
	default:
		a.code.wire(w)
	}
	return setup
}

func (a *Adapter) keepEnv(env []string) (kept []string) {
	for _, name := range a.KeepEnv {
		if value := environ.Get(env, name); value != "" {
			kept = append(kept, name+"="+value)
		}
	}
	return kept
}

// Unwired returns env for an agent whose hooks must say nothing.
func Unwired(env []string) []string { return environ.Set(env, EnvAgent+"=off") }

// Path returns where a's program is on env's PATH, or "".
func (a *Adapter) Path(env []string) string {
	c, err := Locate(Command{Argv: a.Argv(env), Env: environ.Unset(env, envPassed)})
	if err != nil {
		return ""
	}
	return c.Argv[0]
}
