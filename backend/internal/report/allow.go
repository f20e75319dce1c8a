package report

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"berth/backend/api"
	"berth/backend/internal/crash"
)

// This file is the allow-list. Each function builds a new value from the fields that it names, so a
// field that is added elsewhere stays out of bundles until it is added here.

// other stands for any value that the allow-list doesn't know.
const other = "other"

var (
	kinds = []api.Kind{
		api.KindRemountAdmitted, api.KindRemountRefused, api.KindRestartAdmitted, api.KindRestartRefused,
		api.KindRestartFailed, api.KindReloadAdmitted, api.KindReloadRefused, api.KindCreated, api.KindExited,
		api.KindStopped, api.KindRestarted, api.KindAdopted, api.KindClosed, api.KindHostStarted,
		api.KindHostStopped, api.KindCrash, api.KindStorageFailed, api.KindStorageResumed,
		api.KindDatabaseDamaged, api.KindOutputDamaged, api.KindHostRequested, api.KindHostAdmitted,
		api.KindHostRefused, api.KindHostFailed, api.KindWorktreeRemoved, api.KindContinueAdmitted, api.KindContinueRefused,
		api.KindLanded, api.KindPushed, api.KindTrusted, api.KindUntrusted, api.KindUndone,
		api.KindPaused, api.KindLinkConnected, api.KindLinkLost, api.KindLinkFailed, api.KindLinkRefused,
	}
	reasons = []api.Reason{
		api.ReasonWriteStalled, api.ReasonRendererLost, api.ReasonException, api.ReasonReattach,
		api.ReasonRetry, api.ReasonRendererKilled, api.ReasonRendererHung,
		api.ReasonKilled, api.ReasonTerminated, api.ReasonHung, api.ReasonCrashed, api.ReasonFailedStart,
		api.ReasonStart, api.ReasonRestart, api.ReasonStop, api.ReasonShutdown,
		api.ReasonNetwork, api.ReasonSilent, api.ReasonEnded, api.ReasonLogin, api.ReasonHostKey, api.ReasonAsks, api.ReasonInstall, api.ReasonSSH,
	}
	refusals = []api.Refusal{api.RefusalGone, api.RefusalStale, api.RefusalCap, api.RefusalCooldown, api.RefusalStorage}
	actors   = []api.Actor{api.ActorPerson, api.ActorAgent}
	parts    = []string{"host", "keeper", "window", "page"}
	shells   = []string{"bash", "cmd", "dash", "fish", "ksh", "nu", "powershell", "pwsh", "sh", "tcsh", "wsl", "zsh"}
	// failures are the system's and SQLite's own words, which an error is reduced to.
	failures = []string{
		"no space left on device", "disk quota exceeded", "read-only file system", "permission denied",
		"operation not permitted", "no such file or directory", "not a directory", "too many open files",
		"cannot allocate memory", "resource temporarily unavailable", "input/output error", "broken pipe",
		"connection refused", "connection reset by peer", "address already in use", "exec format error",
		"deadline exceeded", "unexpected EOF", "not on PATH", "Access is denied", "not enough space on the disk",
		"database or disk is full", "database is locked", "database disk image is malformed",
		"file is not a database", "attempt to write a readonly database", "unable to open database file",
		"disk I/O error", "no such table",
	}

	idPattern      = regexp.MustCompile(`^[1-9]\d{0,8}$`)
	versionPattern = regexp.MustCompile(`^(dev|(v|go)?\d+(\.\d+){1,3}[\w.+~-]{0,48}|[0-9a-f]{7,40}(-dirty)?|(linux|darwin|windows|[a-z]+bsd)/\w{3,8})$`)
	wordPattern    = regexp.MustCompile(`^[a-z_.]{1,32}$`)
)

func oneOf[T ~string](v T, known []T) T {
	if v == "" || slices.Contains(known, v) {
		return v
	}
	return other
}

func matching(v string, pattern *regexp.Regexp) string {
	if v == "" || pattern.MatchString(v) {
		return v
	}
	return other
}

func allowError(text string) string {
	for _, failure := range failures {
		if strings.Contains(text, failure) {
			return failure
		}
	}
	return oneOf(text, nil)
}

// allowTime drops the zone, which says where the user is, and keeps the year one that JSON can hold.
func allowTime(t time.Time) time.Time {
	if t = t.UTC(); t.Year() < 1970 || t.Year() > 2200 {
		return time.Unix(0, 0).UTC()
	}
	return t
}

// allowCount keeps every sum of counts from overflowing.
func allowCount(n int) int { return min(max(n, 1), 1<<31-1) }

func allowEntry(e api.Entry) api.Entry {
	d := e.Detail
	out := api.Entry{
		Seq: e.Seq, At: allowTime(e.At), LastAt: allowTime(e.LastAt), Kind: oneOf(e.Kind, kinds),
		Terminal: matching(e.Terminal, idPattern), Count: allowCount(e.Count),
	}
	if out.LastAt.Before(out.At) {
		out.LastAt = out.At
	}
	if out.Kind == other {
		return out
	}
	out.Detail = api.Detail{
		Reason: oneOf(d.Reason, reasons), Refusal: oneOf(d.Refusal, refusals), Manual: d.Manual,
		Generation: d.Generation, Run: d.Run, ExitCode: d.ExitCode, Terminals: d.Terminals,
		Version: matching(d.Version, versionPattern), Part: oneOf(d.Part, parts), Stack: crash.Scrub(d.Stack),
		By: oneOf(d.By, actors), ByTerminal: matching(d.ByTerminal, idPattern), Forced: d.Forced, Machine: d.Machine,
	}
	if d.Cause != "" {
		out.Detail.Cause = crash.Cause(d.Cause)
	}
	if failure := allowError(d.Message); failure != other {
		out.Detail.Message = failure
	}
	return out
}

func allowCrash(c crashed) crashed {
	if !slices.Contains(parts, c.Part) {
		c.Part = other
	}
	return crashed{
		Part: c.Part, At: allowTime(c.At), Count: allowCount(c.Count),
		Cause: crash.Cause(c.Cause), Stack: crash.Scrub(c.Stack), Journaled: c.Journaled,
	}
}

// What a gap can be.
const (
	gapJournal    = "journal"
	gapOldJournal = "old-journal"
	gapSettings   = "settings"
	gapOldCrashes = "old-crashes"
	gapMachines   = "machines"
)

var gapSentences = map[string]string{
	gapJournal:    "the database could not be read, so the journal is missing or incomplete",
	gapOldJournal: "the journal was too long, so its oldest entries were left out",
	gapOldCrashes: "only the newest crashes are listed; the journal has the rest",
	gapMachines:   "another machine did not answer, so the folder machines lacks its bundle",
	gapSettings:   "config.toml could not be read, so the settings shown are the defaults",
}

const maxCollections = 64

var versioned = []string{"berth", "host", "keeper", "go", "system"}

func allowManifest(m manifest) manifest {
	out := manifest{
		Format: m.Format, CreatedAt: allowTime(m.CreatedAt), HostRunning: m.HostRunning,
		Versions: map[string]string{}, Collections: map[string]api.Collection{}, Gaps: []gap{},
	}
	for _, name := range versioned {
		if v := m.Versions[name]; v != "" {
			out.Versions[name] = matching(v, versionPattern)
		}
	}
	for name, c := range m.Collections {
		if wordPattern.MatchString(name) && len(out.Collections) < maxCollections {
			out.Collections[name] = api.Collection{Size: c.Size, Bound: c.Bound}
		}
	}
	for _, g := range m.Gaps {
		if gapSentences[g.What] != "" && len(out.Gaps) < len(gapSentences) {
			out.Gaps = append(out.Gaps, gap{What: g.What, Error: allowError(g.Error)})
		}
	}
	return out
}

// settings maps keys of config.toml to their values.
type settings map[string]any

func allowSettings(s api.Settings) settings {
	shell := strings.ToLower(s.Terminal.Shell[strings.LastIndexAny(s.Terminal.Shell, `/\`)+1:])
	out := settings{
		"terminal.scrollback":     s.Terminal.Scrollback,
		"terminal.persist_output": s.Terminal.PersistOutput,
		"terminal.shell":          oneOf(strings.TrimSuffix(shell, ".exe"), shells),
		"approvals.timeout":       s.Approvals.Timeout,
		"delegations.stale_after": s.Delegations.StaleAfter,
		"journal.max_events":      s.Journal.MaxEvents,
		"journal.max_age":         s.Journal.MaxAge,
		"terminal.option_as_meta": s.Terminal.OptionAsMeta,
		"appearance.theme":        oneOf(s.Appearance.Theme, []api.Theme{api.ThemeSystem, api.ThemeLight, api.ThemeDark}),
		"appearance.renderer":     oneOf(s.Appearance.Renderer, []api.Renderer{api.RendererDOM, api.RendererWebGL}),
		"appearance.font_family":  oneOf(s.Appearance.FontFamily, nil),
		"appearance.font_size":    s.Appearance.FontSize,
		"notifications.waiting":   s.Notifications.Waiting,
		"notifications.done":      s.Notifications.Done,
		"limits.continue":         s.Limits.Continue,
		"history.max_age":         s.History.MaxAge,
	}
	r := s.Recovery
	for name, p := range map[string]api.Policy{
		"view": r.View, "process": r.Process, "window": r.Window, "host": r.Host, "delegation": r.Delegation, "limit": r.Limit,
		"link": r.Link,
	} {
		out["recovery."+name+".max"] = p.Max
		out["recovery."+name+".window"] = p.Window
		out["recovery."+name+".cooldown"] = p.Cooldown
	}
	return out
}

var (
	logLevels = []string{"debug", "info", "warn", "error", "dpanic", "panic", "fatal"}
	// logNumbers are the fields that are kept where they hold a number or a boolean.
	logNumbers = []string{
		"terminal", "terminals", "pid", "run", "generation", "code", "exit_code", "count", "bytes", "offset",
		"size", "cols", "rows", "protocol", "attempts", "admitted", "manual",
	}
	// A test holds every message in the source to a constant. This stops a library's message too.
	logMessagePattern = regexp.MustCompile(`^[A-Za-z][A-Za-z ,;'-]{0,119}$`)
)

func allowLogLine(in map[string]any) map[string]any {
	out := map[string]any{}
	for key, value := range in {
		text, isText := value.(string)
		if !isText {
			switch value.(type) {
			case float64, bool:
				if key == "ts" || slices.Contains(logNumbers, key) {
					out[key] = value
				}
			}
			continue
		}
		switch key {
		case "ts":
			for _, layout := range []string{time.RFC3339Nano, "2006-01-02T15:04:05.000Z0700"} {
				if t, err := time.Parse(layout, text); err == nil {
					out[key] = allowTime(t)
				}
			}
		case "level":
			out[key] = oneOf(text, logLevels)
		case "msg":
			out[key] = matching(text, logMessagePattern)
		case "terminal":
			out[key] = matching(text, idPattern)
		case "version":
			out[key] = matching(text, versionPattern)
		case "part":
			out[key] = oneOf(text, parts)
		case "reason":
			out[key] = oneOf(api.Reason(text), reasons)
		case "refusal":
			out[key] = oneOf(api.Refusal(text), refusals)
		case "cause":
			out[key] = crash.Cause(text)
		case "error":
			out[key] = allowError(text)
		case "stack", "stacktrace":
			out[key] = crash.Scrub(text)
		}
	}
	return out
}
