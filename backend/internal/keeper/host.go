package keeper

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"time"

	"go.uber.org/zap"

	"berth/backend/api"
	"berth/backend/internal/clock"
	"berth/backend/internal/crash"
	"berth/backend/internal/launch"
)

// hostProcess is one life of the host. The supervisor's mutex guards it.
type hostProcess struct {
	binary    string
	pid       int
	ready     bool
	quit      bool   // it left because it was idle
	failure   string // why it said it can't start
	unrun     bool   // its binary could not be run
	hung      bool   // it was killed because it had stopped answering
	asked     bool   // to leave
	dismissed chan Leave
	stderr    head

	kill    func()
	ping    chan struct{}
	look    *clock.Alarm
	answers bool          // it knows pings
	leaving bool          // it was asked to, or has hung up
	silent  int           // looks since its last sign of life
	waited  time.Duration // by looks, since it started or began leaving
}

func (h *hostProcess) dismissLocked(why Leave) {
	if !h.asked {
		h.asked = true
		h.dismissed <- why
		h.awaitExitLocked()
	}
}

// runHost serves a host over its stdin and stdout, and returns how it ended.
func (s *Supervisor) runHost(h *hostProcess) string {
	cmd := exec.Command(h.binary, "host", "serve")
	cmd.Stderr = &h.stderr
	cmd.WaitDelay = time.Second
	launch.Hide(cmd)
	in, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	err := errors.Join(inErr, outErr)
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		s.records.Add(api.KindHostFailed, api.Detail{Cause: crash.CannotRun, Message: err.Error()})
		s.mu.Lock()
		h.unrun = true
		s.mu.Unlock()
		return err.Error()
	}
	s.Log.Info("host started", zap.Int("pid", cmd.Process.Pid))
	s.mu.Lock()
	h.kill = func() { _ = cmd.Process.Kill() }
	if h.leaving {
		h.look.SetIn(leaveLook)
	} else {
		s.pingLocked(h)
	}
	s.mu.Unlock()

	w := newWire(out, in)
	served := make(chan struct{})
	var herald sync.WaitGroup
	herald.Go(func() {
		for {
			select {
			case why := <-h.dismissed:
				_ = w.send(frame{kind: kindLeave, payload: []byte(why)})
			case <-h.ping:
				_ = w.send(frame{kind: kindPing})
			case <-served:
				return
			}
		}
	})
	s.Keeper.serve(w, func(f frame) { s.heed(h, cmd.Process.Pid, f) }, s.status)
	s.mu.Lock()
	h.awaitExitLocked()
	s.mu.Unlock()
	_ = in.Close()
	_ = cmd.Wait()
	close(served)
	herald.Wait()
	return cmd.ProcessState.String()
}

// heed takes in what a host says about itself.
func (s *Supervisor) heed(h *hostProcess, pid int, f frame) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch f.kind {
	case kindPong:
		if !h.leaving {
			h.silent = 0
		}
	case kindMeta:
		if h.leaving {
			h.silent = 0
		}
	case kindReady:
		if f.n != Protocol {
			s.problem = fmt.Sprintf("it speaks protocol %d and the keeper speaks %d", f.n, Protocol)
			s.wakeLocked(api.Errorf(api.CodeProtocol, "cannot use the host: %s; the programs go on", s.problem))
			return
		}
		var abilities []Ability
		_ = json.Unmarshal(f.payload, &abilities) // the release lists none
		h.answers = slices.Contains(abilities, CanPing)
		h.ready, h.pid, s.problem = true, pid, ""
		if !h.asked {
			s.wakeLocked(nil)
		}
	case kindFail:
		h.failure = string(f.payload)
	case kindQuit:
		h.quit = !s.Keeper.needed()
	case kindPolicy:
		var p api.Policy
		if json.Unmarshal(f.payload, &p) == nil {
			s.Policy = p
		}
	}
}

// head keeps the start of what is written to it.
type head struct{ text []byte }

func (h *head) Write(p []byte) (int, error) {
	h.text = append(h.text, p[:min(len(p), 300-len(h.text))]...)
	return len(p), nil
}

func (h *head) firstLine() string {
	line, _, _ := bytes.Cut(bytes.TrimSpace(h.text), []byte("\n"))
	return strings.ToValidUTF8(string(line), "")
}
