package link

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"berth/backend/api"
	"berth/backend/internal/clip"
	"berth/backend/internal/launch"
)

// overrides come first, since ssh keeps the first value that it is given. The rest of the user's config holds.
var overrides = []string{
	"-T", "-o", "RequestTTY=no", "-o", "RemoteCommand=none", "-o", "ClearAllForwardings=yes",
	"-o", "PermitLocalCommand=no", "-o", "ControlMaster=no",
}

// maxWords bounds what is kept of ssh's messages.
const maxWords = 4096

// session is one ssh process, with an sh at its other end.
type session struct {
	in   io.WriteCloser
	out  *bufio.Reader
	ctx  context.Context // ends with ssh
	stop context.CancelCauseFunc
	work sync.WaitGroup

	pipe *os.File // that out reads

	mu    sync.Mutex
	words []byte // the end of its stderr
}

func startSSH(t Target, env []string, unshared bool) (*session, error) {
	args := slices.Concat([]string{"ssh"}, overrides)
	if unshared {
		args = append(args, "-o", "ControlPath=none")
	}
	// One word is a command in every login shell. The script follows on its input.
	path, args, err := launch.Resolve(slices.Concat(args, t.Args, []string{"sh"}), "", env)
	if err != nil {
		return nil, &Failure{api.ReasonSSH, fmt.Sprintf("it takes OpenSSH's client: %v", err)}
	}
	s := &session{}
	s.ctx, s.stop = context.WithCancelCause(context.Background())
	cmd := exec.CommandContext(s.ctx, path, args[1:]...)
	launch.Gently(cmd)
	cmd.Env, cmd.Stderr, cmd.WaitDelay = env, s, 300*time.Millisecond
	if _, err := os.Stat(t.Dir); err == nil {
		cmd.Dir = t.Dir
	}
	// Not StdoutPipe, which Wait would close on what ssh said last.
	var theirs *os.File
	if s.pipe, theirs, err = os.Pipe(); err != nil {
		return nil, &Failure{api.ReasonEnded, fmt.Sprintf("cannot start ssh: %v", err)}
	}
	defer theirs.Close()
	cmd.Stdout, s.out = theirs, bufio.NewReaderSize(s.pipe, 64<<10)
	if s.in, err = cmd.StdinPipe(); err == nil {
		err = cmd.Start()
	}
	if err != nil {
		_ = s.pipe.Close()
		return nil, &Failure{api.ReasonSSH, fmt.Sprintf("cannot start ssh: %v", err)}
	}
	s.work.Go(func() {
		_ = cmd.Wait() // its exit code tells
		s.stop(explain(cmd.ProcessState.ExitCode(), s.said()))
		time.AfterFunc(cmd.WaitDelay, func() { _ = s.pipe.Close() }) // a ProxyCommand may hold its other end
	})
	return s, nil
}

func (s *session) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.words = append(s.words, p...)
	s.words = s.words[max(len(s.words)-maxWords, 0):]
	return len(p), nil
}

func (s *session) said() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return strings.TrimSpace(strings.ToValidUTF8(strings.ReplaceAll(string(s.words), "\r", ""), ""))
}

// linger gives an ssh whose output has ended a moment to say why.
func (s *session) linger() {
	select {
	case <-s.ctx.Done():
	case <-time.After(2 * time.Second):
		s.stop(&Failure{api.ReasonEnded, quoting("Berth's program there has ended", s.said())})
	}
}

// end waits for an ssh that has been stopped, and returns why it was.
func (s *session) end() *Failure {
	_ = s.pipe.Close()
	s.work.Wait()
	failure, _ := errors.AsType[*Failure](context.Cause(s.ctx))
	return failure
}

// sshFailed is ssh's exit code for its own failures. Any other is the remote command's.
const sshFailed = 255

// What ssh says, which it does in English only, of failures that trying again cannot mend. A firewall's
// "connect to host: Permission denied" is none.
var lasting = []struct {
	says   *regexp.Regexp
	reason api.Reason
	text   string
}{
	{regexp.MustCompile(`Host key verification failed|REMOTE HOST IDENTIFICATION HAS CHANGED`), api.ReasonHostKey, "its host key was not accepted"},
	{regexp.MustCompile(`Permission denied \(|Too many authentication failures|Authentication failed`), api.ReasonLogin, "the login was refused"},
	{
		regexp.MustCompile(`(?m)^usage: ssh|[Bb]ad configuration option|Can't open user config file|Bad owner or permissions|^Bad port|^command-line`),
		api.ReasonSSH, "ssh does not take its arguments or its config",
	},
}

func explain(exitCode int, words string) *Failure {
	if exitCode != sshFailed && exitCode >= 0 {
		return &Failure{api.ReasonEnded, quoting(fmt.Sprintf("the command there ended with code %d", exitCode), words)}
	}
	for _, kind := range lasting {
		if kind.says.MatchString(words) {
			return &Failure{kind.reason, quoting(kind.text, words)}
		}
	}
	return &Failure{api.ReasonNetwork, quoting("the connection failed", words)}
}

func quoting(text, words string) string {
	if words == "" {
		return text
	}
	return text + ": " + clip.Marked(words, maxWords)
}
