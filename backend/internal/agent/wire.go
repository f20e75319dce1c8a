package agent

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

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
)

// Conversation is what it takes to bring an agent back.
type Conversation struct {
	Agent   string   `json:"agent,omitempty"`
	Session string   `json:"session,omitempty"`
	Begun   bool     `json:"begun,omitempty"` // an agent stores nothing until the first prompt
	Flags   []string `json:"flags,omitempty"`
	Dir     string   `json:"dir,omitempty"`
}

// Start describes an agent as it is launched.
type Start struct {
	Conversation
	PID        int  `json:"pid,omitempty"` // 0 if it is the terminal's own program
	NeedsSetup bool `json:"needs_setup,omitempty"`
	Hooks      bool `json:"hooks,omitempty"` // they are wired up
}

// Command is a program about to be launched.
type Command struct {
	Argv []string
	Env  []string
	Dir  string
}

// wiring is what an Adapter's wire works on: it sets args, which go first, and may change env.
type wiring struct {
	berth, kit string
	installed  bool
	given      []string
	args, env  []string
}

// Wire returns c, a launch of a, wired up for that launch and with its first prompt, if any. The
// Start is empty if c holds no conversation in this terminal.
func (k Kit) Wire(a *Adapter, c Command, prompt string) (Command, Start) {
	return k.wire(a, c, prompt, "")
}

// Resume is Wire for a launch that takes up conv. Whatever follows the first word of c.Argv is dropped.
func (k Kit) Resume(a *Adapter, c Command, conv Conversation) (Command, Start) {
	c.Argv = append(c.Argv[:1:1], conv.Flags...)
	if info, err := os.Stat(conv.Dir); err == nil && info.IsDir() {
		c.Dir = conv.Dir
	}
	if !conv.Begun || !sessionID.MatchString(conv.Session) {
		conv.Session = ""
	}
	return k.wire(a, c, "", conv.Session)
}

func (k Kit) wire(a *Adapter, c Command, prompt, session string) (Command, Start) {
	given := c.Argv[1:]
	var last []string
	if prompt != "" {
		last = a.prompt(prompt)
	}
	if environ.Get(c.Env, EnvAgent) != "" || mentions(given, a.batch) {
		return Command{slices.Concat(c.Argv, last), Unwired(c.Env), c.Dir}, Start{}
	}
	setup := k.Setup(a, c.Env)
	if setup == api.SetupInstalled {
		_ = k.Install(a, c.Env) // in case the binary has moved; the old files may still do
	}
	w := wiring{berth: k.Berth, kit: filepath.Join(k.Dir, a.Name), installed: setup == api.SetupInstalled, given: given, env: c.Env}
	// An agent refuses to start on files that are missing, as they may be on a full disk.
	if a.wire != nil && k.write(a.Name, a.kitFiles(k.Berth)) == nil {
		a.wire(&w)
	}
	s := Start{NeedsSetup: setup == api.SetupUnasked, Hooks: a.own == nil || w.installed}
	s.Conversation = Conversation{Agent: a.Name, Session: session, Begun: session != "", Flags: a.keep(given), Dir: c.Dir}
	switch {
	case session != "":
		last = a.resume(session)
	case a.picks != "" && !mentions(given, a.picks):
		s.Session = uuid.NewString()
		w.args = append(w.args, "--session-id", s.Session)
	}
	c.Argv = slices.Concat(c.Argv[:1], w.args, given, last)
	c.Env = environ.Set(w.env, EnvAgent+"="+a.Name, envBerth+"="+k.Berth)
	return c, s
}

// Unwired returns env for an agent whose hooks must say nothing.
func Unwired(env []string) []string { return environ.Set(env, EnvAgent+"=off") }

// Locate is launch.Resolve past the shims, of this Berth and of any that it runs in.
func Locate(c Command) (path string, args []string, err error) {
	return launch.Resolve(c.Argv, c.Dir, environ.Set(c.Env, "PATH="+withoutShims(environ.Get(c.Env, "PATH"))))
}

func withoutShims(path string) string {
	dirs := slices.DeleteFunc(filepath.SplitList(path), func(dir string) bool { return filepath.Base(dir) == shimDir })
	return strings.Join(dirs, string(os.PathListSeparator))
}

// Path returns where a is on env's PATH, or "".
func (a *Adapter) Path(env []string) string {
	for _, dir := range filepath.SplitList(withoutShims(environ.Get(env, "PATH"))) {
		if !filepath.IsAbs(dir) {
			continue
		}
		if path, _, err := launch.Resolve([]string{filepath.Join(dir, a.Name)}, dir, env); err == nil {
			return path
		}
	}
	return ""
}

func userHome(env []string) string {
	if runtime.GOOS == "windows" {
		return environ.Get(env, "USERPROFILE")
	}
	return environ.Get(env, "HOME")
}
