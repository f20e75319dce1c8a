package e2e

import (
	"strings"
	"testing"

	"berth/backend/internal/testkit/berthtest"
)

func TestSearchPrintsTerminalLineAndText(t *testing.T) {
	berthtest.NeedUnix(t)
	b := berthtest.Install(t, "")
	id := b.Must("new", "--", "sh", "-c", "seq 100; echo 'Error: <a.b>'; seq 100")
	b.Must("wait", id, "--exit")
	for want, args := range map[string][]string{
		id + ":101:Error:<a.b>": {"-i", "ERROR"},
		`[{"terminal":"` + id + `","line":101,"text":"Error:<a.b>"}]`: {"--regex", "^E.*>$", "--json"},
		"[]": {"E.*", "--json"},
	} {
		if got := b.Must(append([]string{"search"}, args...)...); strings.Join(strings.Fields(got), "") != want {
			t.Errorf("%v: %s", args, got)
		}
	}
	if r := b.Run("search", "--regex", "("); r.Code != 2 || !strings.Contains(r.Stderr, "missing closing )") {
		t.Errorf("%+v", r)
	}
}

// BenchmarkSearch times the whole command, over 50 terminals of 10,000 lines, half of them coloured.
func BenchmarkSearch(b *testing.B) {
	berthtest.NeedUnix(b)
	berth := berthtest.Install(b, "")
	const log = `BEGIN { srand(seed); for (i = 1; i <= 10000; i++) printf "%s12:%02d:%02d INFO%s worker-%d GET /api/v1/items/%d ` +
		`status=200 bytes=%d took %dms%s\n", on, i / 600, i % 60, off, rand() * 16, rand() * 1e6, rand() * 1e5, rand() * 900, i == 5000 ? " Needle-7" : "" }`
	for i := range 50 {
		on, off := strings.Repeat(`\033[1;32m`, i%2), strings.Repeat(`\033[m`, i%2)
		berth.Must("wait", berth.Must("new", "--", "awk", "-v", "seed="+strings.Repeat("1", i%9+1), "-v", "on="+on, "-v", "off="+off, log), "--exit")
	}
	for _, c := range []struct {
		name string
		args []string
	}{
		{"text", []string{"Needle"}},
		{"ignore-case", []string{"-i", "needle"}},
		{"regex", []string{"--regex", `Needle-\d+$`}},
		{"alternatives", []string{"--regex", `Needle|panic|fatal`}},
		{"no-literal", []string{"--regex", `[A-Z][a-z]{5}\W\d`}},
	} {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				if r := berth.Run(append([]string{"search"}, c.args...)...); strings.Count(r.Stdout, "\n") != 50 {
					b.Fatalf("%+v", r)
				}
			}
		})
	}
}
