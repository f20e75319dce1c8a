package keeper

import (
	"fmt"
	"time"

	"berth/backend/api"
	"berth/backend/internal/folder"
	"berth/backend/internal/pty"
)

// spawnLimit is less than a host waits, so that it hears the cause.
const spawnLimit = spawnPatience - 2*time.Second

func (k *Keeper) spawn(id int64, s Spawn) result {
	if !s.By.IsZero() && time.Now().After(s.By) {
		return result{Error: &api.Error{Code: api.CodeTimeout, Message: "the keeper was held up, and did not start it"}}
	}
	process, err := startInTime(pty.Spec{Path: s.Path, Args: s.Args, Env: s.Env, Dir: s.Dir, Cols: s.Cols, Rows: s.Rows, Umask: s.Umask})
	if err != nil {
		return result{Error: &api.Error{Code: api.CodeOf(err), Message: err.Error()}}
	}
	p := &program{process: process}
	p.Program = Program{ID: id, Run: s.Run, PID: process.Pid(), Cols: s.Cols, Rows: s.Rows, Meta: s.Meta}
	p.room.L = &k.mu
	k.mu.Lock()
	defer k.mu.Unlock()
	if last := k.programs[id]; last != nil {
		k.forgetLocked(last)
	}
	k.programs[id] = p
	k.work.Go(func() { k.read(p) })
	if k.Started != nil {
		k.work.Go(func() { k.Started(id, process.Pid()) })
	}
	return result{PID: p.PID}
}

// startInTime gives up on a start that a mount holds up. Nothing can call that off, so nothing waits
// for it, and a program that comes of it after all is ended.
func startInTime(spec pty.Spec) (*pty.Process, error) {
	var process *pty.Process
	var err error
	started, late := make(chan struct{}), make(chan struct{})
	go func() {
		process, err = pty.Start(spec)
		select {
		case started <- struct{}{}:
		case <-late:
			if err == nil {
				process.End(0)
				_ = process.Close()
			}
		}
	}()
	select {
	case <-started:
		return process, err
	case <-time.After(spawnLimit):
		close(late)
		return nil, fmt.Errorf("cannot start %q in %q: %w", spec.Path, spec.Dir, folder.ErrHung)
	}
}
