package config

import (
	"errors"
	"flag"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestSetTouchesOnlyItsValue(t *testing.T) {
	const limit = "recovery.view.max"
	seven := int64(7)
	for _, c := range []struct {
		before, key string
		value       any
		after       string
	}{
		{"", limit, seven, "[recovery.view]\nmax = 7\n"},
		{"# mine", limit, seven, "# mine\n\n[recovery.view]\nmax = 7\n"},
		{"[recovery.view]\n  max   =  3   # why\n", limit, seven, "[recovery.view]\n  max   =  7   # why\n"},
		{"[recovery.view] # v\n# max = 1\n[journal]\n", limit, seven, "[recovery.view] # v\nmax = 7\n# max = 1\n[journal]\n"},
		{"[recovery.view]\n\twindow = '1s' # w\n\n# j\n[journal]\n", limit, seven, "[recovery.view]\n\twindow = '1s' # w\n\tmax = 7\n\n# j\n[journal]\n"},
		{"[recovery]\nview.window = '1s'", limit, seven, "[recovery]\nview.window = '1s'\nview.max = 7"},
		{"recovery.view = { window = '1s' }", limit, seven, "recovery.view = { window = '1s', max = 7 }"},
		{"recovery = {}", limit, seven, "recovery = { view.max = 7 }"},
		{"recovery = { host = {} }", limit, seven, "recovery = { view.max = 7, host = {} }"},
		{"[keys]\ntab.new = 'F1'\n", "keys.tab.new", "F2", "[keys]\ntab.new = \"F2\"\n"},
		{"[keys]\ntab.new = 'F1'\n", "keys.tab.close", `Ctrl+\`, "[keys]\ntab.new = 'F1'\n\"tab.close\" = \"Ctrl+\\\\\"\n"},
		{"[worktrees]\ncopy = [\n 'a',\n] # c\n", "worktrees.copy", []any{"b", `"]`}, "[worktrees]\ncopy = [\"b\", \"\\\"]\"] # c\n"},
		{"[recovery.view]\n  max = 3\n# end\n", limit, nil, "[recovery.view]\n# end\n"},
		{"[recovery.view]\nmax = 3 # why\n", limit, nil, "[recovery.view]\n# why\n"},
		{"recovery.view = { max = 3, window = '1s' }", limit, nil, "recovery.view = { window = '1s' }"},
		{"recovery.view = { window = '1s', max = 3 }", limit, nil, "recovery.view = { window = '1s' }"},
		{"[recovery.view]\nmax = -1\n", limit, seven, "[recovery.view]\nmax = 7\n"},
	} {
		path := file(t, c.before)
		if err := Set(path, map[string]any{c.key: c.value}); err != nil || contents(t, path) != c.after {
			t.Errorf("%q: %v\n got %q\nwant %q", c.before, err, contents(t, path), c.after)
		}
	}
}

func TestSetKeepsTheEncoding(t *testing.T) {
	eachEncoding(t, func(t *testing.T, save func(string) string) {
		path := file(t, save(sample))
		check(t, Set(path, map[string]any{"terminal.scrollback": int64(1), "appearance.font_family": "等宽", "recovery.process.max": nil}))
		want := strings.NewReplacer("5_000", "1", "process.max = 0\n", "").Replace(sample) + "\n[appearance]\nfont_family = \"等宽\"\n"
		if got := contents(t, path); got != save(want) {
			t.Errorf("got %q", got)
		}
	})
}

func TestAnySeriesOfEditsReadsBackAndKeepsComments(t *testing.T) {
	path := file(t, "")
	text := rapid.StringMatching(`[a-z"'\\#=\[\]{} é]{0,8}`).AsAny()
	number := rapid.Int64Range(6, 72).AsAny()
	values := map[string]*rapid.Generator[any]{
		"terminal.shell": text, "appearance.font_family": text, "keys.tab.new": text, "keys.find": text,
		"terminal.scrollback": number, "recovery.view.max": number, "recovery.process.max": number, "recovery.window.max": number,
	}
	keys := slices.Sorted(maps.Keys(values))

	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		check(t, seed.Set("1"))
	}
	rapid.Check(t, func(rt *rapid.T) {
		doc, err := parse(path, []byte(sample), encoding{})
		check(t, err)
		want := sampleSettings()
		for range rapid.IntRange(1, 12).Draw(rt, "edits") {
			key := rapid.SampledFrom(keys).Draw(rt, "key")
			value := rapid.OneOf(values[key], rapid.Just[any](nil)).Draw(rt, "value")
			delete(want.Keys, strings.TrimPrefix(key, "keys."))
			for _, o := range options(&want) {
				if o.key == key {
					o.reset()
				}
			}
			if value != nil {
				check(t, apply(&want, key, value))
			}
			written, err := checkedLiteral(key, value)
			check(t, err)
			if doc, err = parse(path, doc.edited(key, written), doc.enc); err != nil {
				rt.Fatal(err)
			}
		}
		got, err := doc.settings()
		got.DeadKeys = nil // few of the texts are shortcuts
		if err != nil || !reflect.DeepEqual(got, want) {
			rt.Fatalf("got %+v, %v from\n%s", got, err, doc.text)
		}
		for _, comment := range []string{"# mine: café 🚀\n", "# lines\n", "# secrets\n"} {
			if !strings.Contains(string(doc.text), comment) {
				rt.Fatalf("lost %q from\n%s", comment, doc.text)
			}
		}
	})
}

func TestRefusedSetChangesNothing(t *testing.T) {
	path := file(t, sample)
	for _, values := range []map[string]any{
		{"appearance.theme": "dark", "terminal.scrollback": int64(-1)},
		{"terminal.shell": "sh\n[journal]"},
		{"no.such": nil},
	} {
		if err := Set(path, values); !errors.Is(err, ErrInvalid) || contents(t, path) != sample {
			t.Errorf("%v gave %v", values, err)
		}
	}
	const broken = "[appearance]\n[journal]\nmax_events = 0\n"
	path = file(t, broken)
	err := Set(path, map[string]any{"appearance.theme": "dark"})
	if e, ok := errors.AsType[*Error](err); !ok || e.Line != 3 || contents(t, path) != broken {
		t.Errorf("a broken file gave %v", err)
	}
	path = file(t, sample)
	check(t, os.Chmod(path, 0o400))
	if err := Set(path, map[string]any{"appearance.theme": "dark"}); err == nil || contents(t, path) != sample {
		t.Errorf("a read-only file gave %v", err)
	}
}

func link(t *testing.T, target, path string) {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("making a link needs a privilege on Windows")
	}
	check(t, os.Symlink(target, path))
}

func TestSetWritesThroughALink(t *testing.T) {
	target, path := file(t, "# dotfiles\n"), filepath.Join(t.TempDir(), "config.toml")
	check(t, os.Chmod(target, 0o640))
	relative, err := filepath.Rel(filepath.Dir(path), target)
	check(t, err)
	link(t, relative, path)
	check(t, Set(path, map[string]any{"notifications.done": false}))
	info, err := os.Stat(target)
	check(t, err)
	if now, _ := os.Readlink(path); now != relative || info.Mode() != 0o640 || contents(t, target) != "# dotfiles\n\n[notifications]\ndone = false\n" {
		t.Errorf("link %q, mode %v, text %q", now, info.Mode(), contents(t, target))
	}
}
