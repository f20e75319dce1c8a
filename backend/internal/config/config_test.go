package config

import (
	"encoding/binary"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"berth/backend/api"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func file(t testing.TB, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "config.toml")
	check(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func contents(t testing.TB, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	check(t, err)
	return string(data)
}

func TestMissingFileGivesTheDocumentedDefaults(t *testing.T) {
	c, err := Load(filepath.Join(t.TempDir(), "none", "config.toml"))
	check(t, err)
	policy := func(n int, window, cooldown time.Duration) api.Policy {
		return api.Policy{Max: n, Window: api.Duration(window), Cooldown: api.Duration(cooldown)}
	}
	want := api.RecoverySettings{
		View:       policy(3, 5*time.Minute, 15*time.Second),
		Process:    policy(3, 5*time.Minute, time.Second),
		Window:     policy(3, time.Minute, 0),
		Host:       policy(3, time.Minute, 0),
		Delegation: policy(20, 5*time.Minute, 0),
		Limit:      policy(5, 24*time.Hour, 10*time.Minute),
		Link:       policy(20, time.Minute, 0),
	}
	if c.Recovery != want || c.Terminal != (api.TerminalSettings{Scrollback: 10000, PersistOutput: true, CopyFromPrograms: true}) ||
		c.Approvals.Timeout.String() != "1h" || c.Delegations.StaleAfter.String() != "1h" ||
		c.Journal.MaxEvents != 100000 || c.Journal.MaxAge.String() != "720h" {
		t.Errorf("defaults are %+v", c)
	}
}

func TestEveryFieldIsAnOptionOfTheSameName(t *testing.T) {
	var c Config
	declared := map[string]option{}
	for _, o := range options(&c) {
		o.reset()
		declared[o.key] = o
	}
	var walk func(prefix string, v reflect.Value)
	walk = func(prefix string, v reflect.Value) {
		for i := range v.NumField() {
			key := prefix + v.Type().Field(i).Tag.Get("json")
			if v.Type().Field(i).Tag.Get("toml") == "-" {
				continue
			}
			if v.Field(i).Kind() == reflect.Struct {
				walk(key+".", v.Field(i))
			} else if o, ok := declared[key]; key != keysTable && key != agentsTable && (!ok || !reflect.DeepEqual(o.get(), v.Field(i).Interface())) {
				t.Errorf("%s is not declared, or is bound to another field", key)
			}
		}
	}
	walk("", reflect.ValueOf(&c).Elem())
}

const sample = `# mine: café 🚀
[terminal]
scrollback = 5_000 # lines
shell = 'C:\tools\bäsh.exe'

[recovery]
view = { max = 100000, cooldown = "50ms" }
process.max = 0
host.cooldown = 0

[worktrees]
copy = [
  ".env", # secrets
  "certs/",
]

[keys]
"tab.new" = "Ctrl+Shift+Y"
tab.close = ""
`

func sampleSettings() Config {
	c := Default()
	c.Terminal.Scrollback, c.Terminal.Shell = 5000, `C:\tools\bäsh.exe`
	c.Recovery.View.Max, c.Recovery.View.Cooldown = 100000, api.Duration(50*time.Millisecond)
	c.Recovery.Process.Max = 0
	c.Worktrees.Copy = []string{".env", "certs/"}
	c.Keys = map[string]string{"tab.new": "Ctrl+Shift+Y", "tab.close": ""}
	return c
}

var encodings = map[string]encoding{
	"UTF-8":             {},
	"UTF-8 with BOM":    {mark: true},
	"UTF-16LE with BOM": {utf16: binary.LittleEndian, mark: true},
	"UTF-16BE with BOM": {utf16: binary.BigEndian, mark: true},
	"UTF-16LE":          {utf16: binary.LittleEndian},
	"UTF-16BE":          {utf16: binary.BigEndian},
}

func eachEncoding(t *testing.T, test func(t *testing.T, save func(string) string)) {
	for name, enc := range encodings {
		for eolName, eol := range map[string]string{"LF": "\n", "CRLF": "\r\n"} {
			t.Run(name+" "+eolName, func(t *testing.T) {
				test(t, func(text string) string { return string(enc.encode([]byte(strings.ReplaceAll(text, "\n", eol)))) })
			})
		}
	}
}

func TestEveryEncodingReadsTheSame(t *testing.T) {
	if got := string(encodings["UTF-16LE with BOM"].encode([]byte("a🚀"))); got != "\xff\xfea\x00\x3d\xd8\x80\xde" {
		t.Fatalf("UTF-16 is written as %q", got)
	}
	eachEncoding(t, func(t *testing.T, save func(string) string) {
		got, err := Load(file(t, save(sample)))
		check(t, err)
		if want := sampleSettings(); !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v\nwant %+v", got, want)
		}
		_, err = Load(file(t, save(sample+"[journal]\nmax_event = 1\n")))
		if e, ok := errors.AsType[*Error](err); !ok || e.Line != 21 {
			t.Errorf("the mistake on line 21 gave %v", err)
		}
	})
}

func TestFormatReadsBackTheSame(t *testing.T) {
	got, err := Load(file(t, Format(sampleSettings())))
	check(t, err)
	if !reflect.DeepEqual(got, sampleSettings()) {
		t.Errorf("got %+v", got)
	}
}

func TestAMistakeIsNamedWithItsLine(t *testing.T) {
	for text, want := range map[string]string{
		"[terminal]\n\nscrolback = 5":                   `line 3: unknown key "terminal.scrolback" (did you mean "terminal.scrollback"?)`,
		"[terminal]\nScrollback = 5":                    `(did you mean "terminal.scrollback"?)`,
		"scrollback = 5":                                `line 1: unknown key "scrollback" (did you mean "terminal.scrollback"?)`,
		"[terminal]\ntheme = 'dark'":                    `(did you mean "appearance.theme"?)`,
		"[recovery.host]\ncool_down = '1s'":             `(did you mean "recovery.host.cooldown"?)`,
		"\n[recovery.veiw]\nmax = 1":                    `line 2: unknown table "recovery.veiw" (did you mean "recovery.view"?)`,
		"[recovery]\n\nview = { maxx = 1 }":             `line 3: unknown key "recovery.view.maxx"`,
		"[[terminal]]":                                  `line 1: write [terminal], with single brackets`,
		"terminal = 3":                                  `line 1: terminal is a table`,
		"[terminal.shell]":                              `line 1: terminal.shell is a value`,
		"[terminal]\nscrollback = -1":                   `line 2: terminal.scrollback must be a whole number from 0 to 1000000, not -1`,
		"[terminal]\nscrollback = '5'":                  `without quotes, not "5"`,
		"[terminal]\nscrollback = 10.000":               `not the decimal 10`,
		"[terminal]\nscrollback = 10,000":               "line 2: cannot read `scrollback = 10,000`: a value is a whole number",
		"[terminal]\nscrollback =\n":                    "line 2: cannot read `scrollback =`: the value is missing",
		"[terminal]\npersist_output = 'no'":             `terminal.persist_output must be true or false`,
		"[terminal]\nshell = \"C:\\tools\\bash.exe\"":   `line 2: terminal.shell has a control character`,
		"[terminal]\nshell = \"C:\\Windows\\cmd.exe\"":  `in 'single quotes'`,
		"[terminal]\nshell = “zsh”":                     `use straight quotes`,
		"[terminal]\nshell = 'a'\nshell = 'b'":          "line 3: cannot read `shell = 'b'`",
		"[terminal]\n[journal]\n[terminal]":             "line 3: cannot read `[terminal]`",
		"\n# caf\xe9\n":                                 `line 2: this is not UTF-8`,
		"[approvals]\ntimeout = 60":                     `line 2: approvals.timeout must be a duration such as`,
		"[approvals]\ntimeout = 1h":                     "line 2: cannot read `timeout = 1h`: a value is",
		"[approvals]\ntimeout = '0s'":                   `must be from "1ms" to "8760h", not "0s"`,
		"[recovery.view]\ncooldown = '-1s'":             `recovery.view.cooldown must be from "0s"`,
		"[journal]\nmax_age = '30d'":                    `"720h" for 30 days, not "30d"`,
		"[appearance]\ntheme = 'blue'":                  `must be "system", "light" or "dark", not "blue"`,
		"[appearance]\nfont_family = 'Fira\u00a0Code'":  `has a no-break space`,
		"[worktrees]\ncopy = '.env'":                    `worktrees.copy must be a list`,
		"[worktrees]\ncopy = ['a', 2]":                  `worktrees.copy item 2 must be text`,
		"[worktrees]\nfolder = 'here'":                  `must be an absolute path`,
		"[editor]\ncommand = '{file}'":                  `begins with the editor's name`,
		"[editor]\ncommand = '\"my editor {file}'":      `a quote that is not closed`,
		"[editor]\ncommand = 'sh -c \"vi {file}\"'":     `not inside a script`,
		"[keys]\n'Ctrl+T' = 'tab.new'":                  `line 2: "Ctrl+T" is not a command's id`,
		"[keys]\ntab.new = 'F1'\n'tab.new' = 'F2'":      `line 3: keys.tab.new is set twice`,
		"[terminal]\nscrollback = 99999999999999999999": `line 2`,
	} {
		path := file(t, text)
		c, err := Load(path)
		if err == nil || !strings.Contains(err.Error(), want) || !strings.HasPrefix(err.Error(), path) {
			t.Errorf("%q\n got %v\nwant %s", text, err, want)
		}
		if !reflect.DeepEqual(c, Default()) {
			t.Errorf("%q was half applied", text)
		}
	}
}

func TestWhatIsNoSettingsFileIsRefused(t *testing.T) {
	for path, want := range map[string]string{
		t.TempDir():                         "is not a file",
		file(t, strings.Repeat("#", 2<<20)): "larger than 1 MiB",
	} {
		if _, err := Load(path); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestBrokenFileLeavesTheLastGoodSettingsInForce(t *testing.T) {
	path, data := file(t, "oops"), t.TempDir()
	for _, good := range []Config{sampleSettings(), Default()} {
		check(t, Remember(data, good))
		if c, err := InForce(path, data); err == nil || !reflect.DeepEqual(c, good) {
			t.Errorf("got %+v, %v", c, err)
		}
	}
}

// FuzzEdit holds that no text panics the reader, and that an edit of a good file changes one value.
func FuzzEdit(f *testing.F) {
	f.Add([]byte(sample))
	f.Add([]byte("recovery = { view.max = 1, host = {} }"))
	f.Fuzz(func(t *testing.T, data []byte) {
		text, enc := decode(data)
		doc, err := parse("config.toml", text, enc)
		if err != nil {
			return
		}
		want, err := doc.settings()
		if err != nil {
			return
		}
		want.Recovery.View.Window = api.Duration(time.Second)
		if doc, err = parse("config.toml", doc.edited("recovery.view.window", `"1s"`), enc); err != nil {
			return // Set refuses, and writes nothing
		}
		if got, err := doc.settings(); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, %v from %q", got, err, doc.text)
		}
	})
}

func TestSizesAreReadAsPeopleWriteThem(t *testing.T) {
	for text, want := range map[string]uint64{"4GiB": 4 << 30, "1.5 GiB": 3 << 29, "500MB": 500e6, "50%": 500, "0": 0} {
		c, err := Load(file(t, "terminal.max_memory = '"+text+"'"))
		if got := Bytes(c.Terminal.MaxMemory, 1000); err != nil || got != want {
			t.Errorf("%s is %d bytes: %v", text, got, err)
		}
	}
	for _, line := range []string{"terminal.max_memory = 'lots'", "terminal.max_memory = '200%'", "history.max_size = '50%'", "history.max_size = '-1'"} {
		if _, err := Load(file(t, line)); err == nil {
			t.Errorf("%s was taken", line)
		}
	}
}
