// Package notifier owns notifications.command: it runs that for each alert, one at a time.
package notifier

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"time"

	"berth/backend/api"
	"berth/backend/internal/agent"
	"berth/backend/internal/environ"
	"berth/backend/internal/host/environment"
	"berth/backend/internal/host/journal"
	"berth/backend/internal/host/settings"
	"berth/backend/internal/host/state"
	"berth/backend/internal/launch"
)

const (
	// maxWaiting bounds the alerts that wait for the command. The oldest makes way.
	maxWaiting = api.MaxTerminals
	patience   = 30 * time.Second
)

// Service holds the alerts that the command has yet to get. None is tried twice.
type Service struct {
	state    *state.State
	settings *settings.Service
	journal  *journal.Service
	env      *environment.Environment
	waiting  []api.Alert
	running  bool
	failed   []string // the command that last did
}

// New returns the Service.
func New(st *state.State, set *settings.Service, j *journal.Service, env *environment.Environment) *Service {
	s := &Service{state: st, settings: set, journal: j, env: env}
	st.OnMeasure(func(c state.Collections) {
		c["notifications"] = api.Collection{Size: len(s.waiting), Bound: maxWaiting}
	})
	return s
}

// NotifyLocked implements activity.Notifier.
func (s *Service) NotifyLocked(a api.Alert) {
	wanted := s.settings.Now().Notifications
	if len(wanted.Command) == 0 || a.State == api.StateWaiting && !wanted.Waiting || a.State == api.StateDone && !wanted.Done {
		return
	}
	if len(s.waiting) == maxWaiting {
		s.waiting = s.waiting[1:]
		s.journal.TellLocked(api.NoticeNotifier, "notifications.command does not keep up, so some alerts were not sent.")
	}
	s.waiting = append(s.waiting, a)
	if !s.running {
		s.running = true
		s.state.Go(s.drain)
	}
}

func (s *Service) drain() {
	for {
		var next *api.Alert
		s.state.Do(func() {
			s.running = len(s.waiting) > 0
			if s.running {
				next, s.waiting = new(s.waiting[0]), s.waiting[1:]
			}
		})
		if next == nil {
			return
		}
		command := s.settings.Now().Notifications.Command
		err := s.run(command, *next)
		s.state.Do(func() { s.reportLocked(command, err) })
	}
}

// reportLocked tells of a failure, until a command that the person has mended works.
func (s *Service) reportLocked(command []string, err error) {
	switch {
	case err != nil:
		s.failed = command
		s.journal.TellLocked(api.NoticeNotifier, fmt.Sprintf("notifications.command failed at %s: %v", s.state.Clock.Now().Local().Format("15:04"), err))
	case s.failed != nil && !slices.Equal(command, s.failed):
		s.failed = nil
		s.journal.UntellLocked(api.NoticeNotifier)
	}
}

func (s *Service) run(command []string, a api.Alert) error {
	if len(command) == 0 {
		return nil
	}
	env := s.env.Plain()
	path, args, err := launch.Resolve(environ.UnderHome(env, command...), "", env)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(s.state.Context(), patience)
	defer cancel()
	event, _ := json.Marshal(a)
	var said lastWords
	cmd := exec.CommandContext(ctx, path)
	cmd.Args, cmd.Env, cmd.Stdin, cmd.Stderr = args, env, bytes.NewReader(append(event, '\n')), &said
	cmd.WaitDelay = time.Second // it may leave a child that holds its pipes
	launch.Hide(cmd)
	switch err := cmd.Run(); {
	case err == nil || errors.Is(err, exec.ErrWaitDelay):
		return nil
	case ctx.Err() != nil:
		return fmt.Errorf("it had not finished after %s", patience)
	case len(said) > 0:
		return fmt.Errorf("%w: %s", err, agent.Summary(string(said)))
	default:
		return err
	}
}

// lastWords keeps the end of what is written to it.
type lastWords []byte

func (w *lastWords) Write(p []byte) (int, error) {
	*w = append(*w, p...)
	*w = (*w)[max(len(*w)-200, 0):]
	return len(p), nil
}
