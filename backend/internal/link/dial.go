package link

import (
	"bufio"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync/atomic"
	"time"

	"berth/backend/api"
	"berth/backend/internal/clip"
	"berth/backend/internal/environ"
)

const (
	// defaultSilence is how long a link may say nothing. While it is being made it has three times as long.
	defaultSilence = 10 * time.Second
	// maxChatter bounds what is skipped of a login shell's start-up files.
	maxChatter = 4 << 20
)

// Target is where a link leads.
type Target struct {
	Args []string `json:"args"`           // of ssh
	Dir  string   `json:"dir,omitempty"`  // that ssh runs in
	Home string   `json:"home,omitempty"` // BERTH_HOME there
}

// Dialer makes links.
type Dialer struct {
	Env      []string // of ssh
	Binaries *Binaries
	// Ask puts a question of ssh's to the person. Without it, a question ends the attempt.
	Ask func(ctx context.Context, text string, secret bool) (answer string, err error)
	// Unshared keeps clear of a master connection of the user's, which may be as dead as the last link.
	Unshared bool
	// From is the Place of the host that dials, to which a link must not lead back.
	From string
}

// handshake is the talk with the sh at the other end. Neither side speaks out of turn, since a shell
// may read further than the command that it is about to run.
type handshake struct {
	*session
	marker   string
	progress atomic.Bool
	asking   atomic.Int32
}

// Dial connects, puts berth there if need be, and starts it: all on one ssh, so that no login is asked
// for twice. Its error is a *Failure.
func (d Dialer) Dial(ctx context.Context, t Target) (*Link, error) {
	h := &handshake{marker: rand.Text()}
	asker, err := listenForPrompts()
	if err != nil {
		return nil, &Failure{api.ReasonEnded, err.Error()}
	}
	defer asker.close()
	if h.session, err = startSSH(t, environ.Set(d.Env, asker.env(d.Binaries.Own)...), d.Unshared); err != nil {
		return nil, err
	}
	dialing, done := context.WithCancel(h.ctx)
	defer done()
	defer context.AfterFunc(ctx, func() { h.stop(&Failure{api.ReasonEnded, "it was called off"}) })()
	silence, _ := time.ParseDuration(os.Getenv("BERTH_LINK_SILENCE"))
	silence = cmp.Or(max(silence, 0), defaultSilence)
	h.work.Go(func() { h.watch(dialing, 3*silence) })
	h.work.Go(func() {
		asker.serve(func(text string, secret bool) (string, bool) { return h.ask(dialing, d.Ask, text, secret) })
	})

	hello, err := h.greet(t, d.From, d.Binaries)
	if err == nil {
		return newLink(h.session, hello, silence), nil
	}
	if failure, ok := errors.AsType[*Failure](err); ok {
		h.stop(failure)
	}
	h.linger()
	asker.close()
	return nil, h.end()
}

// ask ends ssh where there is no answer. Given none, it would try to log in with an empty password.
func (h *handshake) ask(ctx context.Context, ask func(context.Context, string, bool) (string, error), text string, secret bool) (string, bool) {
	h.asking.Add(1)
	defer h.asking.Add(-1)
	if ask != nil {
		if answer, err := ask(ctx, text, secret); err == nil {
			return answer, true
		}
	}
	h.stop(&Failure{api.ReasonAsks, quoting("ssh asked, and had no answer", strings.TrimSpace(text))})
	return "", false
}

func (h *handshake) watch(ctx context.Context, patience time.Duration) {
	const ticks = 10
	for quiet := 0; quiet < ticks; quiet++ {
		select {
		case <-ctx.Done():
			return
		case <-time.After(patience / ticks):
		}
		if h.progress.Swap(false) || h.asking.Load() > 0 {
			quiet = -1
		}
	}
	h.stop(&Failure{api.ReasonSilent, quoting(fmt.Sprintf("neither it nor its login shell answered in %s", api.Duration(patience)), h.said())})
}

// Write sends to the shell.
func (h *handshake) Write(p []byte) (int, error) {
	defer h.progress.Store(true)
	return h.in.Write(p)
}

// next returns the next line that begins with the marker, as a word and the rest.
func (h *handshake) next() (word, rest string, err error) {
	for skipped := 0; skipped < maxChatter; {
		line, err := h.out.ReadSlice('\n')
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return "", "", err
		}
		if said, marked := strings.CutPrefix(string(line), h.marker+" "); marked {
			h.progress.Store(true)
			word, rest, _ = strings.Cut(strings.TrimRight(said, "\r\n"), " ")
			return word, rest, nil
		}
		skipped += len(line)
	}
	return "", "", &Failure{api.ReasonInstall, "its login shell prints without end"}
}

// probe finds out about the machine. If it has one of the known binaries already, it starts that at once.
const probe = `{
say() { printf '\n%%s %%s\n' %[1]s "$*"; }
serve() { exec "$1" link serve %[1]s; }
export %[4]s
home=%[2]s
case $home in
'') ;;
'~' | '~/'*) BERTH_HOME=$HOME${home#'~'} ;;
/*) BERTH_HOME=$home ;;
*) BERTH_HOME=$HOME/$home ;;
esac
[ -z "$BERTH_HOME" ] || export BERTH_HOME
bin=${BERTH_HOME:-${XDG_DATA_HOME:-$HOME/.local/share}/berth}/bin
[ -x "$bin/berth" ] && have=$(cat "$bin/berth.sha256" 2>/dev/null) || have=
case $have in %[3]s) serve "$bin/berth" ;; esac
say system "$(uname -sm)"
}
`

// upload takes a binary from the input. That checks its own hash, and then moves itself into place.
const upload = `{
new=$bin/.berth-upload-$$
if (umask 077; mkdir -p "$bin" && : >"$new") then
	say ready
	head -c %[1]d >"$new" && [ "$(wc -c <"$new")" -eq %[1]d ] || { rm -f "$new"; say unwritten; exit 1; }
	chmod 700 "$new"
	if why=$("$new" link install %[2]s "$bin/berth" 2>&1 </dev/null); then serve "$bin/berth"; fi
	rm -f "$new"
else
	why="cannot write in $bin"
fi
say failed $why
}
`

// installed starts a berth that was put there some other way.
const installed = `{
for found in "$bin/berth" "$(command -v berth)" "$HOME/.local/bin/berth"; do
	if "$found" link ready >/dev/null 2>&1 </dev/null; then serve "$found"; fi
done
say failed
}
`

func quote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

func (h *handshake) greet(t Target, from string, binaries *Binaries) (hello Hello, err error) {
	word, rest, err := h.tell(probe, h.marker, quote(t.Home), strings.Join(append(binaries.hashes(), "none"), "|"), EnvFrom+"="+quote(from))
	if word == "system" {
		word, rest, err = h.install(rest, binaries)
	}
	switch {
	case err != nil:
		return hello, err
	case word != "hello" || json.Unmarshal([]byte(rest), &hello) != nil:
		return hello, &Failure{api.ReasonInstall, fmt.Sprintf("its shell answered %.200q", word+" "+rest)}
	case hello.Problem != "":
		return hello, &Failure{api.ReasonInstall, clip.Marked(hello.Problem, maxWords)}
	}
	hello.Version, hello.Warning = clip.Marked(hello.Version, 100), clip.Marked(hello.Warning, maxWords)
	return hello, nil
}

func (h *handshake) tell(script string, args ...any) (word, rest string, err error) {
	if _, err := fmt.Fprintf(h, script, args...); err != nil {
		return "", "", err
	}
	return h.next()
}

func (h *handshake) install(system string, binaries *Binaries) (word, rest string, err error) {
	why := fmt.Sprintf("this Berth has no berth for %.100s", system)
	if b, found := binaries.find(system); found {
		if word, rest, err = h.send(b); word != "failed" {
			return word, rest, err
		}
		why = quoting("berth could not be installed there", rest)
	}
	if word, rest, err = h.tell(installed); word == "failed" {
		return "", "", &Failure{api.ReasonInstall, quoting(why+"; none that is installed there can serve a link either", h.said())}
	}
	return word, rest, err
}

func (h *handshake) send(b executable) (word, rest string, err error) {
	f, err := os.Open(b.path)
	if err != nil {
		return "failed", err.Error(), nil
	}
	defer f.Close()
	if word, rest, err = h.tell(upload, b.size, b.hash); word != "ready" {
		return word, rest, err
	}
	sent := make(chan error, 1)
	h.work.Go(func() { // beside the reading, as a disk that fills up says so and reads no further
		_, err := io.CopyN(h, f, b.size)
		sent <- err
	})
	word, rest, err = h.next()
	if word == "unwritten" {
		return "", "", &Failure{api.ReasonInstall, quoting("berth could not be written there", h.said())}
	}
	if err == nil {
		err = <-sent
	}
	return word, rest, err
}
