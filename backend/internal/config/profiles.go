package config

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"berth/backend/api"
	"berth/backend/internal/agent"
)

const agentsTable = "agents"

var (
	profileName  = regexp.MustCompile(`^[A-Za-z0-9][\w-]{0,63}$`)
	headerForm   = regexp.MustCompile(`^(?:"[^"]*"|'[^']*'|[^\]])*\]+`)
	variableName = regexp.MustCompile(`^[A-Za-z_]\w*$`)
)

// profileOptions declares the keys of a profile, but for env, bound to the fields of p.
func profileOptions(p *api.Profile) []option {
	return []option{
		text("extends", &p.Extends, nil), text("title", &p.Title, nil), text("hooks", &p.Hooks, nil),
		arguments("command", &p.Command), arguments("prompt", &p.Prompt), arguments("resume", &p.Resume), arguments("session", &p.Session),
		arguments("flags", &p.Flags), arguments("other_flags", &p.OtherFlags), arguments("picks", &p.Picks),
		arguments("batch", &p.Batch), arguments("keep_env", &p.KeepEnv),
		text("ready", &p.Ready, nil), text("working", &p.Working, nil), text("waiting", &p.Waiting, nil),
		text("limited", &p.Limited, nil), text("refuses", &p.Refuses, nil),
		text("title_ready", &p.TitleReady, nil), text("title_working", &p.TitleWorking, nil), text("title_waiting", &p.TitleWaiting, nil),
	}
}

// setInProfile sets the key at path, which is below [agents.NAME].
func setInProfile(p *api.Profile, path []string, value any) error {
	if path[0] == "env" {
		if len(path) != 2 || !variableName.MatchString(path[1]) {
			return errors.New(`env must name variables, as in env = { NAME = "value" }`)
		}
		s, err := oneLine(value)
		if err != nil {
			return fmt.Errorf("env.%s %w", path[1], err)
		}
		if p.Env == nil {
			p.Env = map[string]string{}
		}
		p.Env[path[1]] = s
		return nil
	}
	key, keys := strings.Join(path, "."), []string{"env"}
	for _, o := range profileOptions(p) {
		keys = append(keys, o.key)
		if o.key != key {
			continue
		}
		if err := o.set(value); err != nil {
			return fmt.Errorf("%s %w", key, err)
		}
		return nil
	}
	return fmt.Errorf("unknown key %s%s", describe(key), suggest(key, keys))
}

func checkProfileName(name string) error {
	if !profileName.MatchString(name) {
		return fmt.Errorf("%s is no name for an agent: use letters, digits, - and _", describe(name))
	}
	return nil
}

// profiles reads [agents]. A profile with a mistake is left out, and costs the rest of the file nothing.
func (d *document) profiles() (good map[string]api.Profile, bad []api.BadProfile) {
	good = map[string]api.Profile{}
	lines := map[[2]string]int{} // by profile and key; "" is the profile's first
	reject := func(name string, line int, err error) {
		delete(good, name)
		bad = append(bad, api.BadProfile{Name: name, Line: line, Text: err.Error()})
	}
	for _, e := range d.entries {
		if e.path[0] != agentsTable || len(e.path) < 2 {
			continue
		}
		name, line := e.path[1], d.line(e.start)
		p, fine := good[name]
		if first := [2]string{name, ""}; lines[first] == 0 {
			lines[first], fine = line, true
		}
		if !fine {
			continue
		}
		err := checkProfileName(name)
		switch {
		case err != nil:
		case e.kind == arrayHeader, e.kind == pair && len(e.path) == 2:
			err = fmt.Errorf("write [agents.%s] on a line of its own, and its keys below", name)
		case e.kind == pair:
			lines[[2]string{name, e.path[2]}] = line
			err = setInProfile(&p, e.path[2:], d.value(e))
		}
		good[name] = p
		if err == nil && len(good) > api.MaxProfiles {
			err = fmt.Errorf("there are more than %d profiles", api.MaxProfiles)
		}
		if err != nil {
			reject(name, line, err)
		}
	}
	_, mistakes := agent.WithProfiles(good)
	for name, err := range mistakes {
		line := lines[[2]string{name, ""}]
		if m, ok := errors.AsType[*agent.Mistake](err); ok {
			line = max(line, lines[[2]string{name, m.Key}])
		}
		reject(name, line, err)
	}
	slices.SortFunc(bad, func(a, b api.BadProfile) int { return a.Line - b.Line })
	return good, bad
}

// eachInProfile gives the keys that a profile sets, each with its value.
func eachInProfile(p api.Profile, give func(key string, value any)) {
	for _, o := range profileOptions(&p) {
		if list, isList := o.get().([]string); isList && list != nil || !isList && o.get() != "" {
			give(o.key, o.get())
		}
	}
	for _, name := range slices.Sorted(maps.Keys(p.Env)) {
		give("env."+name, p.Env[name])
	}
}

// profileKey parts a full key into a profile's name and the path below that. name is "" for any other key.
func profileKey(key string) (name string, rest []string) {
	switch path := strings.Split(key, "."); {
	case path[0] != agentsTable || len(path) < 2:
		return "", nil
	case len(path) == 2:
		return path[1], nil
	default:
		return path[1], path[2:]
	}
}

// profileLiteral is checkedLiteral for a key of a profile.
func profileLiteral(name string, rest []string, value any) (string, error) {
	switch err := checkProfileName(name); {
	case value == nil:
		return "", nil
	case err != nil:
		return "", err
	case rest == nil:
		return "", fmt.Errorf("agents.%s is a table: set each of its keys", name)
	}
	return literal(value), setInProfile(&api.Profile{}, rest, value)
}

// withoutProfile takes out a profile's keys and headers, and leaves any comments among them.
func (d *document) withoutProfile(name string) (_ *document, err error) {
	for err == nil {
		i := slices.IndexFunc(d.entries, func(e entry) bool { return len(e.path) > 1 && e.path[0] == agentsTable && e.path[1] == name })
		if i < 0 {
			break
		}
		// The header goes last, or its keys would fall to the table above.
		for i+1 < len(d.entries) && d.entries[i].kind >= header && d.entries[i+1].kind < header {
			i++
		}
		e := d.entries[i]
		if e.kind >= header {
			e.start = d.lineStart(e.start)
			e.end = e.start + len(headerForm.Find(d.text[e.start:]))
		}
		d, err = parse(d.path, d.without(e), d.enc)
	}
	return d, err
}

// Warning tells of a profile of that file which is left out.
func Warning(file string, bad api.BadProfile) string {
	return fmt.Sprintf("%s, line %d: the agent %s is left out: %s.", file, bad.Line, describe(bad.Name), bad.Text)
}
