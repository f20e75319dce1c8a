package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/term"

	"berth/backend/api"
	"berth/backend/client"
)

// attachment joins the outer terminal to one of Berth's, through one host after another.
type attachment struct {
	client  *client.Client
	id      string
	in, out *os.File
	keys    keyWatcher
	mirror  *mirror
	finish  context.CancelCauseFunc
	work    sync.WaitGroup
	outbox  *outbox
	typing  chan struct{} // says that outbox has more
	away    atomic.Bool   // the terminal's machine is known to be unreachable
}

// run returns why it ended, with the outer terminal's screen and modes as they were.
func (s *attachment) run(ctx context.Context) error {
	ctx, s.finish = context.WithCancelCause(ctx)
	s.mirror, s.typing = newMirror(s.size()), make(chan struct{}, 1)
	s.draw([]byte(enterAlternate))
	defer func() { s.draw(s.mirror.leave()) }()
	defer s.work.Wait()

	// A read of the terminal can't be interrupted everywhere, so this one ends with the process.
	go s.readKeys()
	resized := make(chan struct{}, 1)
	s.work.Go(func() { watchSize(ctx, s.out, func() { nudge(resized) }) })
	s.work.Go(func() { s.finish(s.awaitExit(ctx)) })

	for ctx.Err() == nil {
		view, err := s.client.Attach(ctx, s.id, client.ViewOptions{})
		if api.CodeOf(err) == api.CodeUnreachable {
			s.awaitMachine(ctx)
			continue
		}
		if err == nil {
			s.away.Store(false)
			if err = s.serve(ctx, view, resized); api.CodeOf(err) == api.CodeUnavailable {
				continue
			}
		}
		s.finish(s.explain(err))
	}
	return context.Cause(ctx)
}

// awaitMachine says that the terminal's machine is unreachable, until a snapshot draws over that.
func (s *attachment) awaitMachine(ctx context.Context) {
	if !s.away.Swap(true) {
		s.draw([]byte("\x1b7\x1b[H\x1b[0;7m Its machine is unreachable. What you type is not sent. \x1b8"))
	}
	select {
	case <-ctx.Done():
	case <-time.After(100 * time.Millisecond):
	}
}

// serve returns when the view or the attachment ends.
func (s *attachment) serve(ctx context.Context, view *client.View, resized <-chan struct{}) error {
	// The view outlives ctx for a moment, to carry what was typed just ahead of the detach key.
	live, hangUp := context.WithCancel(context.WithoutCancel(ctx))
	defer context.AfterFunc(ctx, func() { time.AfterFunc(time.Second, hangUp) })()
	defer view.Close()
	defer hangUp()

	type frame struct {
		message *api.ViewMessage
		output  []byte
		err     error
	}
	frames := make(chan frame)
	s.work.Go(func() {
		for f := (frame{}); f.err == nil; {
			f.message, f.output, f.err = view.Next(live)
			select {
			case frames <- f:
			case <-live.Done():
				return
			}
		}
	})
	use := func() error {
		cols, rows := s.size()
		s.draw(s.mirror.outerResized(cols, rows))
		return view.Send(live, api.ViewMessage{Type: api.ViewUse, Cols: cols, Rows: rows})
	}

	s.outbox.reconnected()
	var typing <-chan struct{} // from the first snapshot, which says how this host takes keys
	err := use()
	for err == nil {
		select {
		case <-ctx.Done():
			return s.outbox.send(live, view)
		case <-resized:
			err = use()
		case <-typing:
			err = s.outbox.send(live, view)
		case f := <-frames:
			switch {
			case f.err != nil:
				err = f.err
			case f.message != nil:
				s.obey(*f.message)
				if typing == nil {
					typing = s.typing
					nudge(s.typing)
				}
			default:
				s.draw(s.mirror.write(f.output))
				err = view.Send(live, api.ViewMessage{Type: api.ViewAck, Bytes: len(f.output)})
			}
		}
	}
	return err
}

func (s *attachment) obey(m api.ViewMessage) {
	s.outbox.hear(m)
	switch m.Type {
	case api.ViewSnapshot:
		s.mirror.reset(m.Cols, m.Rows)
	case api.ViewSize:
		s.draw(s.mirror.innerResized(m.Cols, m.Rows))
	case api.ViewError, api.ViewDropped:
		s.draw([]byte("\a")) // any words would be drawn over the program's screen
	}
}

func nudge(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

func (s *attachment) size() (cols, rows int) {
	cols, rows, err := term.GetSize(int(s.out.Fd()))
	if err != nil || cols == 0 || rows == 0 {
		return 80, 24 // a serial line, or a PTY that was never given a size
	}
	return min(max(cols, api.MinSize), api.MaxCols), min(max(rows, api.MinSize), api.MaxRows)
}

func (s *attachment) draw(p []byte) {
	if _, err := s.out.Write(p); err != nil {
		s.finish(fmt.Errorf("cannot write to this terminal: %w", err))
	}
}

func (s *attachment) explain(err error) error {
	if api.CodeOf(err) == api.CodeNotFound {
		return ended("terminal " + s.id + " was closed")
	}
	if errors.Is(err, client.ErrNotRunning) {
		return ended("Berth was stopped")
	}
	return err
}

func (s *attachment) awaitExit(ctx context.Context) error {
	t, err := s.client.Wait(ctx, api.WaitRequest{Terminal: s.id, Exit: true})
	for api.CodeOf(err) == api.CodeUnreachable && ctx.Err() == nil {
		time.Sleep(100 * time.Millisecond)
		t, err = s.client.Wait(ctx, api.WaitRequest{Terminal: s.id, Exit: true})
	}
	switch {
	case err != nil:
		return s.explain(err)
	case t.ExitCode == nil:
		return ended("terminal " + s.id + " has stopped")
	}
	return ended(fmt.Sprintf("terminal %s exited with code %d", s.id, *t.ExitCode))
}

// readKeys never waits for the host, so the detach key always works.
func (s *attachment) readKeys() {
	buf := make([]byte, 32<<10)
	for {
		n, err := s.in.Read(buf)
		input, detach := s.keys.scan(buf[:n])
		if s.away.Load() && len(input) > 0 {
			input = nil
			s.draw([]byte("\a"))
		}
		full := !s.outbox.add(input)
		nudge(s.typing)
		switch {
		case full:
			s.finish(errors.New("over 4 MiB were typed that the host has not taken"))
		case detach || err != nil:
			s.finish(ended("detached from terminal " + s.id))
		default:
			continue
		}
		return
	}
}
