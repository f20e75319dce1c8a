//go:build unix

package release

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	bt "berth/backend/internal/testkit/berthtest"
)

func TestMain(m *testing.M) { bt.Main(m) }

var record = flag.Bool("record", false, "rewrite the golden cases from the release's binary")

// golden collects facts about each case, and compares them with those that the release gave. Every
// released fact must still hold; new ones may appear.
type golden struct {
	*bt.Installed
	t     *testing.T
	facts map[string][]string
}

func newGolden(t *testing.T, name, config string) *golden {
	g := &golden{Installed: bt.Install(t, config), t: t, facts: map[string][]string{}}
	g.Env = append(g.Env, "PATH=/usr/bin:/bin") // without the developer's agents
	if *record {
		g.Binary = bt.Release(t)
	}
	t.Cleanup(func() { g.compare(filepath.Join("testdata", name+".txt")) })
	return g
}

// compare reads or writes a file of cases, each a line with its facts indented below.
func (g *golden) compare(path string) {
	if g.t.Failed() {
		return
	}
	if *record {
		var text strings.Builder
		for _, name := range slices.Sorted(maps.Keys(g.facts)) {
			fmt.Fprintf(&text, "%s\n\t%s\n", name, strings.Join(g.facts[name], "\n\t"))
		}
		if err := os.WriteFile(path, []byte(text.String()), 0o600); err != nil {
			g.t.Error(err)
		}
		return
	}
	text, err := os.ReadFile(path)
	if err != nil {
		g.t.Fatal(err)
	}
	var name string
	for line := range strings.Lines(string(text)) {
		fact, indented := strings.CutPrefix(strings.TrimSuffix(line, "\n"), "\t")
		if !indented {
			name = fact
		} else if !slices.Contains(g.facts[name], fact) {
			g.t.Errorf("%s: the release gave %s", name, fact)
		}
	}
}

func (g *golden) note(name string, facts ...string) {
	all := append(g.facts[name], facts...)
	slices.Sort(all)
	g.facts[name] = slices.Compact(all)
}

// steady are the fields whose values are the same at each run. Of the rest, only the type is kept.
var steady = []string{
	"admitted", "added", "answerable", "branch", "code", "cols", "exit_code", "generation", "kind", "line", "max",
	"pending", "queued", "refusal", "removed", "reply", "restart", "rows", "run", "shell", "status", "total", "type", "used",
}

func isSteady(key string) bool { return slices.Contains(steady, key) }

// noteJSON notes each field of a document, with its value if keep says so.
func (g *golden) noteJSON(name string, document []byte, keep func(key string) bool) {
	g.t.Helper()
	var root any
	if err := json.Unmarshal(document, &root); err != nil {
		g.t.Fatalf("%s: %v: %s", name, err, document)
	}
	var walk func(path, key string, v any)
	walk = func(path, key string, v any) {
		switch v := v.(type) {
		case map[string]any:
			if len(v) == 0 && path != "" {
				g.note(name, path+" is an object")
			}
			for key, field := range v {
				if strings.Trim(key, "0123456789") == "" {
					key = "ID"
				}
				walk(path+"."+key, key, field)
			}
		case []any:
			g.note(name, strings.TrimSpace(path+" is a list"))
			for _, item := range v {
				walk(path+"[]", key, item)
			}
		default:
			if keep(key) {
				value, _ := json.Marshal(v)
				g.note(name, fmt.Sprintf("%s = %s", path, value))
			} else {
				g.note(name, strings.TrimSpace(fmt.Sprintf("%s is %T", path, v)))
			}
		}
	}
	walk("", "", root)
}
