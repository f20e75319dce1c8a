// Package agent knows the coding agents: how each is launched and resumed, what its hooks say, and
// what the program in a terminal is doing. It opens no database and calls no host.
//
// An agent is an [api.Profile]: a file in builtin/, or a table of config.toml. Only hooks need code,
// which is an [integration].
package agent

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"berth/backend/api"
)

// Adapter is a Profile that is whole and ready for use.
type Adapter struct {
	api.Profile
	Name string
	// Kind is the agent that it is, which is Name unless it extends another.
	Kind string
	Own  bool // config.toml has it

	code          *integration
	screen, title rules
	limited       *regexp.Regexp
	refuses       *regexp.Regexp
}

// An integration is the code for one agent's hooks. Any part may be missing.
type integration struct {
	// hidesPrompt is set if its own permission prompt stays hidden while a hook waits.
	hidesPrompt bool
	// greets is set if it shows its prompt before it can take one, which its first hook then tells.
	greets bool
	// stalls matches a row of a question within a turn, of which no hook and no title tells.
	stalls *regexp.Regexp
	// errorMark matches the mark before an error on its screen, where no hook tells of errors.
	errorMark *regexp.Regexp

	wire func(w *wiring)
	// kit returns files for Berth's folder, by their paths in this agent's part of it.
	kit func(berth string) map[string]string
	// own returns files for the agent's folder, which need consent. The first holds the hooks.
	own func(berth string, env []string) []ownFile
	// narrow returns the command and the flags for a resume in the permission mode that c was last in.
	narrow func(a *Adapter, command, flags []string, c Conversation) ([]string, []string)

	hook   func(payload []byte) Event
	answer func(payload []byte, decided api.Approval) string // commonAnswer by default
	empty  func(s Screen) bool                               // its prompt has the keyboard, and holds nothing
	// count adds one line of its transcript to a tally.
	count func(line []byte, t tally)
}

var integrations = map[string]*integration{
	"claude": claude, "codex": codex, "copilot": copilot, "gemini": gemini, "opencode": openCode, "pi": pi, "qwen": qwen,
}

// HidesPrompt reports whether the agent shows its own permission prompt only once its hook has returned.
func (a *Adapter) HidesPrompt() bool { return a.code.hidesPrompt }

// Mistake is what is wrong with one key of a profile.
type Mistake struct{ Key, Text string }

func (m *Mistake) Error() string { return m.Key + " " + m.Text }

// adapt checks p, and fills in from base what it leaves out. base may be nil.
func adapt(name string, p api.Profile, base *Adapter) (*Adapter, error) {
	a := &Adapter{Profile: p, Name: name, Kind: name, code: &integration{}}
	if base != nil {
		a.Kind = base.Kind
		a.inherit(base.Profile)
	}
	a.Title = cmp.Or(p.Title, name)
	if base != nil && base.Name == name {
		a.Title = cmp.Or(p.Title, base.Title)
	}
	if a.Hooks != "" {
		a.Kind, a.code = a.Hooks, integrations[a.Hooks]
		if a.code == nil {
			return nil, &Mistake{"hooks", "must be one of " + strings.Join(slices.Sorted(maps.Keys(integrations)), ", ")}
		}
	}
	holds := func(args []string, word string) bool { return strings.Contains(strings.Join(args, " "), word) }
	switch {
	case len(a.Command) == 0 || a.Command[0] == "":
		return nil, &Mistake{"command", `is missing: give one, as in command = ["mine"], or name an agent in extends`}
	case len(a.Prompt) > 0 && !holds(a.Prompt, "{prompt}"):
		return nil, &Mistake{"prompt", "must hold {prompt}, which stands for the prompt"}
	case len(a.Session) > 0 && !holds(a.Session, "{session}"):
		return nil, &Mistake{"session", "must hold {session}, which stands for the conversation's id"}
	case a.resumesByID() && len(a.Session) == 0 && a.Hooks == "":
		return nil, &Mistake{"resume", "holds {session}, which Berth knows only through the key session"}
	}
	return a, a.compile()
}

func (a *Adapter) inherit(base api.Profile) {
	for own, theirs := range map[*[]string][]string{
		&a.Command: base.Command, &a.Prompt: base.Prompt, &a.Resume: base.Resume, &a.Session: base.Session,
		&a.Flags: base.Flags, &a.OtherFlags: base.OtherFlags, &a.Picks: base.Picks, &a.Batch: base.Batch, &a.KeepEnv: base.KeepEnv,
	} {
		if *own == nil {
			*own = theirs
		}
	}
	for own, theirs := range map[*string]string{
		&a.Hooks: base.Hooks, &a.Ready: base.Ready, &a.Working: base.Working, &a.Waiting: base.Waiting, &a.Limited: base.Limited,
		&a.Refuses: base.Refuses, &a.TitleReady: base.TitleReady, &a.TitleWorking: base.TitleWorking, &a.TitleWaiting: base.TitleWaiting,
	} {
		*own = cmp.Or(*own, theirs)
	}
	env := map[string]string{}
	maps.Copy(env, base.Env)
	maps.Copy(env, a.Env)
	a.Env = env
}

func (a *Adapter) compile() (err error) {
	for _, rule := range []struct {
		key, text string
		into      **regexp.Regexp
	}{
		{"ready", a.Ready, &a.screen.ready}, {"working", a.Working, &a.screen.working}, {"waiting", a.Waiting, &a.screen.waiting},
		{"title_ready", a.TitleReady, &a.title.ready}, {"title_working", a.TitleWorking, &a.title.working},
		{"title_waiting", a.TitleWaiting, &a.title.waiting}, {"limited", a.Limited, &a.limited}, {"refuses", a.Refuses, &a.refuses},
	} {
		if rule.text == "" {
			continue
		}
		if *rule.into, err = regexp.Compile(rule.text); err != nil {
			why := strings.TrimPrefix(err.Error(), "error parsing regexp: ")
			return &Mistake{rule.key, fmt.Sprint("is not a regular expression (RE2): ", why)}
		}
	}
	return nil
}

func (a *Adapter) resumesByID() bool {
	return slices.ContainsFunc(a.Resume, func(arg string) bool { return strings.Contains(arg, "{session}") })
}

// canResume reports whether there is a way back into c. One that has not begun needs none.
func (a *Adapter) canResume(c Conversation) bool {
	return len(a.Resume) > 0 && (c.Session != "" || !c.Begun || !a.resumesByID())
}

// has reports whether word is among those of list, which has spaces between them.
func has(list, word string) bool { return slices.Contains(strings.Fields(list), word) }
