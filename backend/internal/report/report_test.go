package report

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"berth/backend/api"
	"berth/backend/internal/crash"
)

const secret = "hunter2"

var start = time.Date(2026, 3, 1, 9, 30, 0, 0, time.FixedZone("", 3600))

func entry(kind api.Kind, terminal string, from, to float64, count int, d api.Detail) api.Entry {
	at := func(s float64) time.Time { return start.Add(time.Duration(s * float64(time.Second))) }
	return api.Entry{Kind: kind, Terminal: terminal, At: at(from), LastAt: at(to), Count: count, Detail: d}
}

// storm has eight terminals that each ask for 1,110 remounts, and a host that crashes an hour later.
func storm() sources {
	s := sources{now: start.Add(2 * time.Hour)}
	ok := api.Detail{Reason: api.ReasonWriteStalled}
	cooling := api.Detail{Reason: api.ReasonWriteStalled, Refusal: api.RefusalCooldown}
	capped := api.Detail{Reason: api.ReasonWriteStalled, Refusal: api.RefusalCap}
	for i := range 8 {
		id := strconv.Itoa(i + 3)
		s.journal = append(s.journal,
			entry(api.KindCreated, id, -5000, -5000, 1, api.Detail{}),
			entry(api.KindRemountAdmitted, id, 0, 0, 1, ok), entry(api.KindRemountRefused, id, 0.1, 14.9, 135, cooling),
			entry(api.KindRemountAdmitted, id, 15, 15, 1, ok), entry(api.KindRemountRefused, id, 15.1, 29.9, 135, cooling),
			entry(api.KindRemountAdmitted, id, 30, 30, 1, ok), entry(api.KindRemountRefused, id, 30.1, 122.4, 837, capped))
	}
	s.journal = append(s.journal, entry(api.KindCrash, "", 3600, 3600, 1, api.Detail{Part: "host", Cause: "signal: killed"}))
	s.records = []crash.Record{
		{Kind: api.KindCrash, At: start.Add(3604 * time.Second), Detail: api.Detail{Part: "host", Cause: "panic: index out of range", Stack: "main.main @ main.go:3"}},
		{Kind: api.KindCrash, At: start.Add(3610 * time.Second), Detail: api.Detail{Part: "window", Cause: crash.Unknown}},
	}
	return s
}

func zipped(t testing.TB, b *Bundle) []byte {
	t.Helper()
	data, err := b.Zip()
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func unzip(t testing.TB, data []byte) map[string]string {
	t.Helper()
	z, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		t.Fatal(err)
	}
	files := map[string]string{}
	for _, f := range z.File {
		r, err := f.Open()
		if err != nil {
			t.Fatal(err)
		}
		text, _ := io.ReadAll(r)
		files[f.Name] = string(text)
	}
	return files
}

func read(data []byte) (*Bundle, error) { return Read(bytes.NewReader(data), int64(len(data))) }

func TestVerdictsArePlainInTextAndHTML(t *testing.T) {
	data := zipped(t, build(storm()))
	b, err := read(data)
	if err != nil {
		t.Fatal(err)
	}
	html := unzip(t, data)[reportFile]
	for _, want := range []string{
		"2026-03-01 08:30:00 UTC",
		"terminal 4 asked for 1,110 remounts in 122 s, reason write-stalled; 3 were admitted",
		"refused: 837 cap, 270 cooldown",
		"the host crashed 2 times in 4 s (panic: index out of range ×1, signal: killed ×1)",
		"the window crashed without a word",
		"main.main @ main.go:3",
	} {
		if !strings.Contains(b.Explain(), want) || !strings.Contains(html, want) {
			t.Errorf("missing %q from the page, or from:\n%s", want, b.Explain())
		}
	}
	if got := b.totals(); got != (totals{Admitted: 24, Refused: 8856, Crashes: 3}) {
		t.Errorf("totals: %+v", got)
	}
	if dots, plots := strings.Count(html, "<circle"), strings.Count(html, "<svg"); dots != 24 || plots != 2 {
		t.Errorf("%d admissions are drawn on %d plots", dots, plots)
	}
	for _, outside := range []string{"<script", "<link", "src=", "href=", "url(", "ZgotmplZ"} {
		if strings.Contains(html, outside) {
			t.Errorf("the page holds %q", outside)
		}
	}
}

func TestQuietInstallationSaysSo(t *testing.T) {
	b, err := read(zipped(t, build(sources{now: start})))
	if err != nil || !strings.Contains(b.Explain(), "No recovery was asked for") {
		t.Fatal(b, err)
	}
}

func TestARecordThatIsReadTwiceCountsOnce(t *testing.T) {
	killed := api.Detail{Part: "host", Cause: crash.Killed}
	b := build(sources{
		journal: []api.Entry{entry(api.KindCrash, "", 0, 0, 1, killed), entry(api.KindHostAdmitted, "", 0, 0, 1, api.Detail{})},
		records: []crash.Record{{Kind: api.KindCrash, At: start, Detail: killed}, {Kind: api.KindHostAdmitted, At: start}},
	})
	if got := b.totals(); got != (totals{Admitted: 1, Crashes: 1}) {
		t.Errorf("totals: %+v", got)
	}
}

func TestAnAgentsRequestIsNamed(t *testing.T) {
	text := build(sources{journal: []api.Entry{
		entry(api.KindHostStopped, "", 1, 1, 1, api.Detail{Reason: api.ReasonStop, By: api.ActorAgent}),
		entry(api.KindHostRequested, "", 0, 0, 1, api.Detail{Reason: api.ReasonStop}),
		entry(api.KindHostRequested, "", 2, 2, 1, api.Detail{Reason: api.ReasonStart}),
	}}).Explain()
	if !strings.Contains(text, "stopped on request of an agent\n") || !strings.Contains(text, "started on request\n") {
		t.Error(text)
	}
}

func TestAJournalThatCannotBeReadIsNotCalledQuiet(t *testing.T) {
	if text := build(sources{journalErr: errors.New("database is locked")}).Explain(); strings.Contains(text, "No recovery was asked for") {
		t.Error(text)
	}
}

// plant puts the secret in every string that v can hold, also those that are added later.
func plant(v reflect.Value) {
	switch v.Kind() {
	case reflect.String:
		v.SetString(secret)
	case reflect.Struct:
		for i := range v.NumField() {
			if v.Field(i).CanSet() {
				plant(v.Field(i))
			}
		}
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		plant(v.Index(0))
	case reflect.Map:
		key, value := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
		plant(key)
		plant(value)
		v.Set(reflect.MakeMap(v.Type()))
		v.SetMapIndex(key, value)
	}
}

func TestNoFieldCarriesText(t *testing.T) {
	s := sources{now: start, logDir: t.TempDir(), journalErr: errors.New(secret + ": database is locked"), settingsErr: errors.New(secret)}
	for _, v := range []any{&s.status, &s.journal, &s.settings, &s.records} {
		plant(reflect.ValueOf(v).Elem())
	}
	for _, kind := range kinds {
		e := s.journal[0]
		e.Kind = kind
		s.journal = append(s.journal, e)
	}
	var log strings.Builder
	for _, key := range append([]string{secret, "ts", "level", "msg", "version", "part", "reason", "refusal", "cause", "error", "stack"}, logNumbers...) {
		fmt.Fprintf(&log, "{%[1]q:%[2]q}\n{%[1]q:[%[2]q]}\n{%[1]q:{%[2]q:1}}\n{%[2]q:1}\n%[2]s\n", key, secret)
	}
	write(t, s.logDir, "host.log", log.String())
	write(t, s.logDir, "keeper-"+secret+".log", log.String())
	write(t, s.logDir, secret+".log", log.String())

	b := build(s)
	for name, text := range unzip(t, zipped(t, b)) {
		if strings.Contains(name+text, secret) {
			t.Errorf("%s holds the secret:\n%s", name, text)
		}
	}
	if want := "journal is missing or incomplete (database is locked)"; !strings.Contains(b.Explain(), want) {
		t.Errorf("missing %q from:\n%s", want, b.Explain())
	}
}

func write(t *testing.T, dir, name, text string) {
	t.Helper()
	if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestLogsKeepOrderAndAllowedFields(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, "host-2026-01-02T00-00-00.000.log", `{"msg":"second"}`+"\n"+`{"msg":"to`)
	write(t, dir, "host-2026-01-01T00-00-00.000.log", `{"msg":"first"}`+"\n")
	write(t, dir, "host.log", `{"ts":"2026-01-03T01:00:00.000+0100","level":"warn","msg":"cannot save","terminal":"4","pid":7,"name":"x","error":"write /home/me: no space left on device"}`)
	want := `{"msg":"first"}
{"msg":"second"}
{"error":"no space left on device","level":"warn","msg":"cannot save","pid":7,"terminal":"4","ts":"2026-01-03T00:00:00Z"}
`
	if got := string(readLog(dir, "host")); got != want {
		t.Errorf("got:\n%s", got)
	}
}

// A log's message goes into bundles as it is, and a kind or reason that the list lacks is hidden.
func TestSourceKeepsToTheAllowList(t *testing.T) {
	files := token.NewFileSet()
	err := filepath.WalkDir("../..", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(files, path, nil, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		if slices.ContainsFunc(file.Imports, func(i *ast.ImportSpec) bool { return literal(i.Path) == "testing" || literal(i.Path) == "log" }) {
			return nil // a test's helper or a generator, whose Fatal is not zap's
		}
		for node := range ast.Preorder(file) {
			switch n := node.(type) {
			case *ast.CallExpr:
				if isLogCall(n) && !logMessagePattern.MatchString(literal(n.Args[0])) {
					t.Errorf("%s: a log message must be a constant of plain words", files.Position(n.Pos()))
				}
			case *ast.ValueSpec:
				if typ, ok := n.Type.(*ast.Ident); ok && file.Name.Name == "api" && len(n.Values) == 1 {
					v := literal(n.Values[0])
					if typ.Name == "Kind" && !slices.Contains(kinds, api.Kind(v)) ||
						typ.Name == "Reason" && !slices.Contains(reasons, api.Reason(v)) ||
						typ.Name == "Refusal" && !slices.Contains(refusals, api.Refusal(v)) {
						t.Errorf("%s: add %s to allow.go", files.Position(n.Pos()), n.Names[0])
					}
				}
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

// isLogCall knows zap's methods by name. Of their namesakes, err.Error has no argument, and the
// others belong to packages.
func isLogCall(call *ast.CallExpr) bool {
	method, ok := call.Fun.(*ast.SelectorExpr)
	if !ok || len(call.Args) == 0 || !slices.Contains([]string{"Debug", "Info", "Warn", "Error", "Panic", "Fatal"}, method.Sel.Name) {
		return false
	}
	owner, ok := method.X.(*ast.Ident)
	return !ok || !slices.Contains([]string{"zap", "http"}, owner.Name)
}

func literal(e ast.Expr) string {
	if lit, ok := e.(*ast.BasicLit); ok {
		text, _ := strconv.Unquote(lit.Value)
		return text
	}
	return ""
}

func TestLongJournalStillMakesAReadableBundle(t *testing.T) {
	s := sources{now: start, journal: make([]api.Entry, 0, maxEntries+1)}
	for i := range maxEntries + 1 {
		kind := api.KindRemountRefused
		if i%500 == 0 {
			kind = api.KindCrash
		}
		s.journal = append(s.journal, entry(kind, strconv.Itoa(i%70+1), float64(i), float64(i), 1, api.Detail{}))
	}
	data := zipped(t, build(s))
	b, err := read(data)
	if err != nil {
		t.Fatal(err)
	}
	if len(b.journal) != maxEntries || !b.journal[0].At.Equal(s.journal[1].At) || len(b.manifest.Gaps) != 2 {
		t.Errorf("%d entries from %v, gaps %v", len(b.journal), b.journal[0].At, b.manifest.Gaps)
	}
	if size := len(unzip(t, data)[reportFile]); size > 1<<20 {
		t.Errorf("the page has %d bytes", size)
	}
}
