package config

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"

	"berth/backend/api"
)

const (
	year      = 8760 * time.Hour
	maxText   = 4096
	maxListed = 256 // entries of a list, and key bindings
)

// options declares every key of config.toml outside [keys] and [agents], with its default and its bounds,
// bound to the fields of c.
func options(c *Config) []option {
	return slices.Concat(
		[]option{
			integer("terminal.scrollback", &c.Terminal.Scrollback, api.DefaultScrollback, 0, 1_000_000),
			boolean("terminal.persist_output", &c.Terminal.PersistOutput, true),
			text("terminal.shell", &c.Terminal.Shell, nil),
			boolean("terminal.option_as_meta", &c.Terminal.OptionAsMeta, false),
			boolean("terminal.copy_from_programs", &c.Terminal.CopyFromPrograms, true),
			size("terminal.max_memory", &c.Terminal.MaxMemory, "", true),

			choice("appearance.theme", &c.Appearance.Theme, api.ThemeSystem, api.ThemeLight, api.ThemeDark),
			choice("appearance.scheme", &c.Appearance.Scheme,
				api.SchemeBerth, api.SchemeCatppuccin, api.SchemeGruvbox, api.SchemeSolarized, api.SchemeContrast),
			text("appearance.font_family", &c.Appearance.FontFamily, checkFont),
			integer("appearance.font_size", &c.Appearance.FontSize, 13, 6, 72),
			choice("appearance.renderer", &c.Appearance.Renderer, api.RendererDOM, api.RendererWebGL),
			boolean("appearance.screen_reader", &c.Appearance.ScreenReader, false),
		},
		colors(&c.Colors),
		[]option{
			boolean("notifications.waiting", &c.Notifications.Waiting, true),
			boolean("notifications.done", &c.Notifications.Done, true),
			arguments("notifications.command", &c.Notifications.Command),

			duration("history.max_age", &c.History.MaxAge, 336*time.Hour, 0, 10*year),
			size("history.max_size", &c.History.MaxSize, "1GiB", false),

			boolean("limits.continue", &c.Limits.Continue, false),
			bind("limits.prompt", &c.Limits.Prompt, "Continue.", someText),

			list("worktrees.copy", &c.Worktrees.Copy, ".env*"),
			text("worktrees.folder", &c.Worktrees.Folder, checkFolder),

			text("editor.command", &c.Editor.Command, checkCommand),
			boolean("editor.in_terminal", &c.Editor.InTerminal, false),
		},
		policy("recovery.view", &c.Recovery.View, 3, 5*time.Minute, 15*time.Second),
		policy("recovery.process", &c.Recovery.Process, 3, 5*time.Minute, time.Second),
		policy("recovery.window", &c.Recovery.Window, 3, time.Minute, 0),
		policy("recovery.host", &c.Recovery.Host, 3, time.Minute, 0),
		policy("recovery.delegation", &c.Recovery.Delegation, 20, 5*time.Minute, 0),
		policy("recovery.limit", &c.Recovery.Limit, 5, 24*time.Hour, 10*time.Minute),
		policy("recovery.link", &c.Recovery.Link, 20, time.Minute, 0),
		[]option{
			duration("approvals.timeout", &c.Approvals.Timeout, time.Hour, time.Millisecond, year),
			duration("delegations.stale_after", &c.Delegations.StaleAfter, time.Hour, time.Millisecond, year),
			integer("journal.max_events", &c.Journal.MaxEvents, 100_000, 1, 10_000_000),
			duration("journal.max_age", &c.Journal.MaxAge, 720*time.Hour, time.Millisecond, 10*year),
		},
	)
}

func policy(table string, p *api.Policy, limit int, window, cooldown time.Duration) []option {
	return []option{
		integer(table+".max", &p.Max, limit, 0, 1_000_000),
		duration(table+".window", &p.Window, window, time.Millisecond, year),
		duration(table+".cooldown", &p.Cooldown, cooldown, 0, year),
	}
}

// An option is one key, bound to its field. The errors of set complete a sentence about the key.
type option struct {
	key   string
	reset func()
	get   func() any
	set   func(value any) error
}

func bind[T any](key string, field *T, initial T, convert func(any) (T, error)) option {
	return option{
		key:   key,
		reset: func() { *field = initial },
		get:   func() any { return *field },
		set: func(value any) error {
			v, err := convert(value)
			if err == nil {
				*field = v
			}
			return err
		},
	}
}

func mustBe(want string, got any) error {
	return fmt.Errorf("must be %s, not %s", want, describe(got))
}

func integer(key string, field *int, initial, low, high int) option {
	return bind(key, field, initial, func(value any) (int, error) {
		want := fmt.Sprintf("a whole number from %d to %d", low, high)
		if _, quoted := value.(string); quoted {
			want += ", without quotes"
		}
		n, ok := value.(int64)
		if !ok || n < int64(low) || n > int64(high) {
			return 0, mustBe(want, value)
		}
		return int(n), nil
	})
}

func boolean(key string, field *bool, initial bool) option {
	return bind(key, field, initial, func(value any) (bool, error) {
		b, ok := value.(bool)
		if !ok {
			return false, mustBe("true or false, without quotes", value)
		}
		return b, nil
	})
}

func duration(key string, field *api.Duration, initial, low, high time.Duration) option {
	return bind(key, field, api.Duration(initial), func(value any) (api.Duration, error) {
		s, _ := value.(string)
		d, err := time.ParseDuration(s)
		switch {
		case value == int64(0): // zero needs no unit
		case err != nil && strings.HasSuffix(s, "d"):
			return 0, mustBe(`a duration in hours at most, such as "720h" for 30 days`, value)
		case err != nil:
			return 0, mustBe(`a duration such as "750ms", "15s" or "1h"`, value)
		}
		if d < low || d > high {
			return 0, mustBe(fmt.Sprintf("from %q to %q", api.Duration(low), api.Duration(high)), value)
		}
		return api.Duration(d), nil
	})
}

// choice takes the first of its values as the default.
func choice[T ~string](key string, field *T, values ...T) option {
	return bind(key, field, values[0], func(value any) (T, error) {
		if s, ok := value.(string); ok && slices.Contains(values, T(s)) {
			return T(s), nil
		}
		var quoted []string
		for _, v := range values {
			quoted = append(quoted, quote(string(v)))
		}
		last := len(quoted) - 1
		return "", mustBe(strings.Join(quoted[:last], ", ")+" or "+quoted[last], value)
	})
}

func text(key string, field *string, check func(string) error) option {
	return bind(key, field, "", func(value any) (string, error) {
		s, err := oneLine(value)
		if err == nil && s != "" && check != nil {
			err = check(s)
		}
		return s, err
	})
}

func list(key string, field *[]string, initial ...string) option {
	return bind(key, field, initial, func(value any) ([]string, error) { return texts(value, initial) })
}

// arguments is a list of a program's arguments, which no shell reads.
func arguments(key string, field *[]string) option {
	return bind(key, field, []string{}, func(value any) ([]string, error) { return texts(value, []string{"word", "--another"}) })
}

func texts(value any, example []string) ([]string, error) {
	items, ok := value.([]any)
	if !ok || len(items) > maxListed {
		return nil, mustBe(fmt.Sprintf("a list of up to %d texts, such as %s", maxListed, literal(example)), value)
	}
	all := make([]string, len(items))
	for i, item := range items {
		var err error
		if all[i], err = oneLine(item); err != nil {
			return nil, fmt.Errorf("item %d %w", i+1, err)
		}
	}
	return all, nil
}

func someText(value any) (string, error) {
	s, err := oneLine(value)
	if err == nil && strings.TrimSpace(s) == "" {
		err = mustBe("some text", value)
	}
	return s, err
}

func oneLine(value any) (string, error) {
	s, ok := value.(string)
	switch {
	case !ok:
		return "", mustBe("text in quotes", value)
	case len(s) > maxText:
		return "", fmt.Errorf("is longer than %d bytes", maxText)
	case strings.ContainsFunc(s, unicode.IsControl):
		// "C:\tools\bash.exe" is valid TOML, with a tab and a backspace in it.
		return "", fmt.Errorf("has a control character in %s (write a path with backslashes in 'single quotes')", describe(s))
	}
	return s, nil
}

func checkFont(s string) error {
	if strings.Contains(s, "\u00a0") { // as pasted from a web page; no font would match
		return fmt.Errorf("has a no-break space in %s: type an ordinary one", describe(s))
	}
	return nil
}

func checkFolder(s string) error {
	if filepath.IsAbs(s) || s == "~" || strings.HasPrefix(filepath.ToSlash(s), "~/") {
		return nil
	}
	return mustBe(`an absolute path, or one that begins with "~/"`, s)
}

func checkCommand(s string) error {
	words, closed := Words(s)
	switch {
	case !closed:
		return fmt.Errorf("has a quote that is not closed in %s", describe(s))
	case len(words) == 0 || strings.Contains(words[0], "{file}"):
		return mustBe("a command that begins with the editor's name", s)
	}
	for _, word := range words {
		// As in sh -c "vi {file}", where a file's name would be read as code.
		if strings.Contains(word, "{file}") && strings.ContainsAny(word, ` "'`) {
			return mustBe("a command with {file} as an argument of its own, not inside a script", s)
		}
	}
	return nil
}

// Words splits a command at the spaces outside quotes, and reports whether each quote was closed.
// Backslashes are ordinary, for the sake of Windows paths.
func Words(command string) (words []string, closed bool) {
	var word strings.Builder
	var open rune
	inWord := false
	for _, r := range command + " " {
		switch {
		case open != 0 && r == open:
			open = 0
		case open == 0 && (r == '"' || r == '\''):
			open, inWord = r, true
		case open != 0 || r != ' ':
			word.WriteRune(r)
			inWord = true
		case inWord:
			words = append(words, word.String())
			word.Reset()
			inWord = false
		}
	}
	return words, open == 0
}
