package daemon

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"time"

	"go.uber.org/zap"

	"berth/backend/api"
	"berth/backend/internal/clock"
	"berth/backend/internal/crash"
	"berth/backend/internal/home"
	"berth/backend/internal/host"
	"berth/backend/internal/keeper"
	"berth/backend/internal/launch"
	"berth/backend/internal/pty"
	"berth/backend/internal/server"
	"berth/backend/internal/store"
)

// RunHost is the host's life, with its keeper at the other end of in and out.
func RunHost(h home.Home, in io.Reader, out io.Writer, page fs.FS) error {
	link, err := keeper.Dial(polled(in), out)
	if err != nil {
		return err
	}
	defer func() { _ = link.Flush() }()
	if err := checkHome(h, link); err != nil {
		link.Fail(err) // and no record, which would make the folder anew
		return err
	}
	release, err := h.Host().Claim(10 * time.Second) // a dead keeper's host may still be saving
	if err != nil {
		failStart(h, link, fmt.Errorf("cannot start the host: %w", err))
		return err
	}
	defer release()
	ctx, log, end := begin(h, "host")
	launch.EndAfter(launch.Keeper)
	ending := make(chan struct{})
	go boundExit(ctx, link, ending, log)
	clean, err := serve(ctx, h, link, log, page, ending)
	end(clean)
	return err
}

// checkHome keeps a host from making a new data folder, or taking over another keeper's, in the
// place that its own was moved from.
func checkHome(h home.Home, link *keeper.Link) error {
	status, err := keeper.Ask(context.Background(), h, keeper.OpStatus, "")
	absent := errors.Is(err, keeper.ErrAbsent)
	if status.PID == link.Hello.PID || err != nil && !absent {
		return nil
	}
	if _, missing := os.Stat(h.DB); absent && missing == nil {
		return launch.PrivateDir(h.Run()) // which is all that may be gone
	}
	return fmt.Errorf("the data folder was moved away from %s while Berth ran; the programs go on: "+
		"move it back, or end them with `berth host stop` and start again", h.Dir)
}

// orphanPatience is less than the next keeper's host waits for this one.
const orphanPatience = 8 * time.Second

// boundExit ends a host that hangs on its way out. That is as safe as any other crash.
func boundExit(ctx context.Context, link *keeper.Link, ending <-chan struct{}, log *zap.Logger) {
	select {
	case <-ctx.Done():
	case <-link.Done():
	case <-ending:
	}
	select {
	case <-link.Done():
		time.Sleep(orphanPatience)
	case <-time.After(keeper.LeavePatience):
	}
	log.Error("the host hung while it exited")
	os.Exit(1)
}

// failStart tells the keeper, and the journal of the next host, why this one cannot start.
func failStart(at home.Home, link *keeper.Link, err error) {
	r := crash.Record{Kind: api.KindHostFailed, At: time.Now().UTC(), Detail: api.Detail{Message: err.Error()}}
	if errors.Is(err, store.ErrLocked) {
		r.Cause = crash.DatabaseLocked
	}
	_ = crash.Leave(at.Crashes, r) // on a full disk, the keeper's record still says that a start failed
	link.Fail(err)
}

func serve(ctx context.Context, at home.Home, link *keeper.Link, log *zap.Logger, page fs.FS, ending chan<- struct{}) (clean bool, err error) {
	failed := func(err error) (bool, error) {
		log.Error("cannot start", zap.Error(err))
		failStart(at, link, err)
		return true, err
	}
	binary, err := executable()
	if err != nil {
		return failed(err)
	}
	h, err := host.Open(host.Options{
		Home: at, Link: link, Clock: clock.Real{}, Log: log, Binary: binary, Env: os.Environ(), IdleExit: keeper.IdleExit,
	})
	if err != nil {
		return failed(err)
	}
	l, address, err := at.Host().Listen()
	if err != nil {
		h.Close(keeper.LeaveRestart)
		return failed(err)
	}
	s := server.Start(h, l, address, page)
	link.OnPing(h.Alive)
	link.Ready()

	why, orphans := keeper.LeaveShutdown, []int(nil)
	select {
	case why = <-link.Leave():
	case <-ctx.Done(): // At a shutdown the keeper is told too. Otherwise it starts the next host.
		why = keeper.LeaveRestart
	case <-link.Done():
		log.Error("the keeper is gone")
		orphans = h.Terminals.PIDs()
	case err = <-h.Done():
		why = keeper.LeaveRestart
		if err == nil {
			why = keeper.LeaveStop
			link.Quit()
		}
	}
	close(ending)
	noticed := time.Now()
	s.Close(api.Reason(why))
	h.Close(why)
	if len(orphans) > 0 { // one that ignores the hangup must not outlive its stopped row
		pty.EndOrphans(orphans, noticed, 2*time.Second)
	}
	return err == nil, err
}
