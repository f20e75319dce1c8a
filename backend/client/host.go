package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"berth/backend/api"
	"berth/backend/internal/crash"
	"berth/backend/internal/keeper"
	"berth/backend/internal/launch"
)

// ErrNotRunning is what a Client gives when there is no keeper, and it may not start one.
var ErrNotRunning error = &api.Error{Code: api.CodeUnavailable, Message: "Berth is not running"}

const (
	maxPause    = 100 * time.Millisecond
	patience    = 30 * time.Second
	outagePause = 100 * time.Millisecond
	// statusPatience is short, because Status is what people ask of a host that seems stuck.
	statusPatience = 10 * time.Second
)

// pacer spaces the tries to reach a host or keeper that is on its way in or out.
type pacer struct {
	pause    time.Duration
	deadline time.Time
}

func newPacer() *pacer { return &pacer{2 * time.Millisecond, time.Now().Add(patience)} }

func (p *pacer) wait(ctx context.Context) bool {
	select {
	case <-time.After(p.pause):
		p.pause = min(2*p.pause, maxPause)
		return time.Now().Before(p.deadline)
	case <-ctx.Done():
		return false
	}
}

func (c *Client) endpoint() (api.Endpoint, bool) {
	a, ok := c.home.Host().Lookup()
	if ok {
		c.reached.Store(true)
	}
	return api.Endpoint{URL: "http://" + a.Addr, Token: cmp.Or(c.options.Token, a.Token)}, ok
}

// Connect returns where the host is, and has one started if need be. When the host budget is spent
// the error's code is api.CodeRefused, until Start or Restart.
func (c *Client) Connect(ctx context.Context) (api.Endpoint, error) {
	for pace := newPacer(); ; {
		if e, ok := c.endpoint(); ok {
			return e, nil
		}
		if err := c.ask(ctx, keeper.OpEnsure); err != nil {
			return api.Endpoint{}, err
		}
		if e, ok := c.endpoint(); ok {
			return e, nil
		}
		if !pace.wait(ctx) {
			return api.Endpoint{}, cmp.Or(ctx.Err(), api.Errorf(api.CodeUnavailable, "the host does not answer: see %s", c.home.Logs))
		}
	}
}

// Start is a person's request for a host, which the host budget never refuses.
func (c *Client) Start(ctx context.Context) error { return c.ask(ctx, keeper.OpStart) }

// Restart replaces the host with one of this Client's Binary, and keeps the programs.
func (c *Client) Restart(ctx context.Context) error { return c.ask(ctx, keeper.OpRestart) }

// Stop ends the host, the keeper and every program. Their rows stay.
func (c *Client) Stop(ctx context.Context) error {
	if _, err := keeper.Ask(ctx, c.home, keeper.OpStop, ""); err != nil && !errors.Is(err, keeper.ErrAbsent) {
		return err
	}
	if _, err := os.Stat(c.home.Run()); err != nil {
		return nil
	}
	// Their locks are the last things that they let go of.
	for _, claim := range []func(time.Duration) (func(), error){c.home.Host().Claim, c.home.Keeper().Claim} {
		if release, err := claim(2 * time.Second); err == nil {
			release()
		}
	}
	return nil
}

// Status describes the host, and never starts one.
func (c *Client) Status(ctx context.Context) (api.HostStatus, error) {
	status := api.HostStatus{Collections: map[string]api.Collection{}, Budgets: map[string]api.Budget{}, Notices: []api.Notice{}}
	hung := false
	if e, ok := c.endpoint(); ok {
		brief, cancel := context.WithTimeout(ctx, statusPatience)
		defer cancel()
		_, err := c.post(brief, e, string(api.OpStatus), api.None{}, &status)
		if hung = errors.Is(err, context.DeadlineExceeded); !hung && api.CodeOf(err) != api.CodeUnavailable {
			return status, err
		}
	}
	kept, err := keeper.Ask(ctx, c.home, keeper.OpStatus, "")
	if errors.Is(err, keeper.ErrAbsent) {
		err = nil
	}
	status.KeeperPID, status.KeeperVersion, status.Problem = kept.PID, kept.Version, kept.Problem
	if hung {
		status.Problem = fmt.Sprintf("the host (pid %d) does not answer; `berth host restart` replaces it and keeps the programs", kept.HostPID)
	}
	return status, err
}

// ask has the keeper provide a host, and first starts a keeper if there is none.
func (c *Client) ask(ctx context.Context, op keeper.Op) error {
	binary, missing := exec.LookPath(c.options.Binary)
	if missing == nil {
		binary, missing = filepath.Abs(binary)
	}
	for pace := newPacer(); ; {
		_, err := keeper.Ask(ctx, c.home, op, binary)
		switch absent := errors.Is(err, keeper.ErrAbsent); {
		case absent && !c.mayStartKeeper(op):
			return ErrNotRunning
		case absent && missing != nil:
			return fmt.Errorf("cannot start Berth's host: %w", missing)
		case absent:
			if err := c.startKeeper(binary, op == keeper.OpEnsure); err != nil {
				return err
			}
			if op == keeper.OpRestart {
				op = keeper.OpStart
			}
		case api.CodeOf(err) != api.CodeUnavailable:
			return err
		}
		if !pace.wait(ctx) {
			return cmp.Or(ctx.Err(), api.Errorf(api.CodeUnavailable, "the keeper does not answer: see %s", c.home.Logs))
		}
	}
}

func (c *Client) mayStartKeeper(op keeper.Op) bool {
	switch {
	case c.options.NoStart:
		return false
	case c.options.StayStopped && op == keeper.OpEnsure && c.reached.Load():
		return slices.ContainsFunc(crash.Leftovers(c.home.Crashes), func(r crash.Record) bool { return r.Part == "keeper" })
	}
	return true
}

// startKeeper returns when the new keeper listens, or has found that another holds the lock.
func (c *Client) startKeeper(binary string, incidental bool) error {
	cmd := exec.Command(binary, "keeper")
	cmd.Env = append(os.Environ(), c.home.Env...)
	if incidental {
		cmd.Env = append(cmd.Env, launch.EnvIncidental+"=1")
	}
	cmd.Dir = filepath.VolumeName(c.home.Dir) + string(filepath.Separator) // so that it pins no folder
	out, err := cmd.StdoutPipe()
	if err == nil {
		launch.Detach(cmd)
		err = cmd.Start()
	}
	if err != nil {
		return fmt.Errorf("cannot start Berth's keeper: %w", err)
	}
	said, _ := io.ReadAll(io.LimitReader(out, 4096))
	go func() { _ = cmd.Wait() }() // ends with the keeper, which must not be left a zombie
	if len(said) > 0 {
		return errors.New(string(said))
	}
	return nil
}
