package daemon

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"go.uber.org/zap"

	"berth/backend/internal/clock"
	"berth/backend/internal/config"
	"berth/backend/internal/home"
	"berth/backend/internal/keeper"
	"berth/backend/internal/launch"
	"berth/backend/internal/store"
)

// RunKeeper is the keeper's life. It closes starter once it listens; whoever started it reads an
// error from there. If another keeper lives, it returns at once.
func RunKeeper(h home.Home, starter io.WriteCloser) error {
	failed := func(err error) error {
		_, _ = fmt.Fprint(starter, err)
		return err
	}
	if err := store.CheckFormat(h.DB); err != nil { // before anything is created
		return failed(err)
	}
	for _, dir := range []string{h.Dir, h.Run()} {
		if err := launch.PrivateDir(dir); err != nil {
			return failed(fmt.Errorf("cannot use %s as the data folder: %w", h.Dir, err))
		}
	}
	binary, err := executable()
	if err != nil {
		return failed(err)
	}
	tenure, err := h.Hold()
	if errors.Is(err, home.ErrTaken) {
		return nil
	}
	if err != nil {
		return failed(err)
	}
	defer tenure.Release()
	ctx, log, end := begin(h, "keeper")
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	launch.EndAfter(launch.OtherPrograms)
	launch.OnSessionEnd(func() {
		stop()
		select {} // until this process has exited
	})
	_ = starter.Close()
	settings, _ := config.InForce(h.Config, h.Dir) // the host reports a broken file
	s := &keeper.Supervisor{
		Keeper: keeper.New(), Binary: binary, Crashes: h.Crashes, Policy: settings.Recovery.Host, Clock: clock.Real{}, Log: log,
	}
	if limit, err := time.ParseDuration(os.Getenv("BERTH_HANG_LIMIT")); err == nil && limit > 0 {
		s.HangLimit = limit
	}
	s.Keeper.Started = func(id int64, pid int) {
		if err := launch.OwnScope(id, pid); err != nil {
			log.Warn("no scope for a terminal", zap.Int64("terminal", id), zap.Error(err))
		}
	}
	stopMending := keepMending(tenure, s, log)
	s.Run(ctx, tenure.Listener, tenure.Address.Token)
	stopMending()
	end(true)
	return nil
}

// keepMending has the keeper and its host found again after the run folder is deleted.
func keepMending(tenure *home.Tenure, s *keeper.Supervisor, log *zap.Logger) (stop func()) {
	stopped := make(chan struct{})
	var work sync.WaitGroup
	work.Go(func() {
		for {
			select {
			case <-stopped:
				return
			case <-time.After(home.MendEvery):
			}
			if mended, err := tenure.Mend(); mended {
				log.Warn("the run folder was deleted")
				s.ReplaceHost()
			} else if err != nil {
				log.Warn("cannot put back the run folder", zap.Error(err))
			}
		}
	})
	return func() {
		close(stopped)
		work.Wait()
	}
}
