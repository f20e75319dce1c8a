package crash

import (
	"regexp"
	"slices"
	"strings"
)

// Causes that Berth names itself.
const (
	// Unknown is the cause of a crash that left no word, as after a power cut or a kill.
	Unknown    = "unknown"
	Killed     = "signal: killed"
	Terminated = "signal: terminated"
	// Hung is a host that the keeper killed because it had stopped answering.
	Hung = "hung"
	// DatabaseLocked and CannotRun are why a host did not start.
	DatabaseLocked = "database-locked"
	CannotRun      = "cannot-run"
)

const (
	maxFrames = 64
	maxLine   = 2048
	// separator stands between the frames of two goroutines.
	separator = "--"
	fatal     = "fatal error"
)

var (
	goFunction = regexp.MustCompile(`^(?:created by )?((?:[\w./%\[\]-]|\(\*[\w.\[\]]+\))+)(?:\([^*]*\)| in goroutine \d+)?$`)
	goPlace    = regexp.MustCompile(`^\t(?:.*/)?([\w.-]+\.(?:go|s):\d+)(?: .*)?$`)
	goRoutine  = regexp.MustCompile(`^goroutine \d+ .*:$`)
	// Only the page's own scripts count, so a stack that is quoted in a message doesn't.
	script = `(?:wails://wails[\w.:]*|http://(?:wails\.localhost|127\.0\.0\.1|localhost)(?::\d+)?)` +
		`/(?:assets|src|node_modules)/(?:[^\s?]*/)?([\w.@-]+\.[jt]sx?)(?:\?[^\s:]*)?(:\d+:\d+)`
	v8Frame     = regexp.MustCompile(`^ +at (?:async )?(?:new )?(?:([\w$.<>#]+)[^(]* \()?` + script + `\)?$`)
	webKitFrame = regexp.MustCompile(`^(?:async\*)?([\w$.<>#]*)[^@]*@` + script + `$`)
	frame       = regexp.MustCompile(`^[\w$./%*()\[\]<>#-]{1,200} @ [\w.@-]{1,100}\.(?:go|s|[jt]sx?)(?::\d{1,9}){1,2}$`)
)

// Scrub reduces a Go or JavaScript stack to its frames, each "function @ file:line". It keeps no
// message, argument or folder, and leaves its own result unchanged.
func Scrub(stack string) string {
	var frames []string
	var previous string
	parted := false
	for line := range strings.Lines(stack) {
		line = strings.TrimRight(line, "\r\n")
		if len(line) > maxLine {
			line = ""
		}
		if line == separator || goRoutine.MatchString(line) {
			parted = len(frames) > 0
		} else if f := frameOf(previous, line); frame.MatchString(f) {
			if parted {
				frames = append(frames, separator)
			}
			frames, parted = append(frames, f), false
			if len(frames) >= maxFrames {
				break
			}
		}
		previous = line
	}
	return strings.Join(frames, "\n")
}

func frameOf(previous, line string) string {
	if place := goPlace.FindStringSubmatch(line); place != nil {
		// The runtime indents a message's further lines, so none of them can pass for a function.
		if function := goFunction.FindStringSubmatch(previous); function != nil {
			return function[1] + " @ " + place[1]
		}
	}
	for _, engine := range []*regexp.Regexp{v8Frame, webKitFrame} {
		if m := engine.FindStringSubmatch(line); m != nil {
			if m[1] == "" {
				m[1] = "<anonymous>"
			}
			return m[1] + " @ " + m[2] + m[3]
		}
	}
	return line
}

var (
	exitStatus = regexp.MustCompile(`^exit status (?:\d{1,10}|0x[0-9a-f]{1,8})$`)
	signals    = []string{
		"aborted", "broken pipe", "bus error", "file size limit exceeded", "floating point exception",
		"hangup", "illegal instruction", "interrupt", "killed", "quit", "segmentation fault", "terminated",
	}
	faults = []string{
		"nil pointer dereference", "index out of range", "slice bounds out of range", "integer divide by zero",
		"assignment to entry in nil map", "interface conversion", "close of closed channel",
		"close of nil channel", "send on closed channel", "negative WaitGroup counter", "makeslice",
	}
	names = []string{
		fatal, "SIGABRT", "SIGBUS", "SIGFPE", "SIGILL", "SIGQUIT", "SIGSEGV", "SIGTRAP",
		"Error", "AggregateError", "EvalError", "RangeError", "ReferenceError", "SyntaxError", "TypeError",
		"URIError", "AbortError", "InvalidStateError", "NetworkError", "NotAllowedError", "NotFoundError",
		"QuotaExceededError", "SecurityError", "renderer-killed", "renderer-hung", Hung, DatabaseLocked, CannotRun,
	}
)

// Cause names how a part ended, given its last words, its exit status or an error's name. The
// result is always one of a fixed set of phrases, and Cause leaves those unchanged.
func Cause(text string) string {
	if exitStatus.MatchString(text) {
		return text
	}
	if signal, ok := strings.CutPrefix(strings.TrimSuffix(text, " (core dumped)"), "signal: "); ok && slices.Contains(signals, signal) {
		return "signal: " + signal
	}
	for line := range strings.Lines(text) {
		kind, rest, _ := strings.Cut(strings.TrimRight(line, "\r\n"), ": ")
		if slices.Contains(names, kind) {
			return kind
		}
		if kind != "panic" {
			continue
		}
		for _, fault := range faults {
			if strings.Contains(rest, fault) {
				return kind + ": " + fault
			}
		}
		return kind
	}
	return Unknown
}
