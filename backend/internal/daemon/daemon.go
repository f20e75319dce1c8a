// Package daemon runs the keeper and the host as processes: their locks, logs, signals and exits.
package daemon

import (
	"context"
	"os"
	"os/signal"
	"path/filepath"
	"runtime/pprof"
	"syscall"

	"go.uber.org/zap"

	"berth/backend/api"
	"berth/backend/internal/crash"
	"berth/backend/internal/home"
	"berth/backend/internal/logs"
)

// executable is the real file, even where the system names the link that started this process.
func executable() (string, error) {
	path, err := os.Executable()
	if err != nil {
		return "", err
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target, nil
	}
	return path, nil // An upgrade may be replacing it.
}

// begin starts what both parts have. The context ends when the system asks the process to. end is
// never deferred: after a panic, the crash file must stay.
func begin(h home.Home, part string) (ctx context.Context, log *zap.Logger, end func(clean bool)) {
	log = logs.Open(h.Logs, part)
	log.Info("started", zap.String("version", api.Version), zap.Int("pid", os.Getpid()))
	cleanExit, err := crash.Watch(h.Crashes, part)
	if err != nil {
		log.Warn("cannot record crashes", zap.Error(err))
	}
	// Caught and not ignored, because programs would inherit an ignored signal. A write to a dead
	// peer's pipe then fails instead of killing this process.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP, syscall.SIGPIPE)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	endProfile, endThrift := profile(part), thrift()
	return ctx, log, func(clean bool) {
		endThrift()
		endProfile()
		log.Info("exiting")
		if clean {
			cleanExit()
		}
		stop()
	}
}

// profile writes a CPU profile into the folder that BERTH_PROFILE names, if any.
func profile(part string) (end func()) {
	dir := os.Getenv("BERTH_PROFILE")
	if dir == "" {
		return func() {}
	}
	f, err := os.Create(filepath.Join(dir, part+".prof"))
	if err != nil || pprof.StartCPUProfile(f) != nil {
		return func() {}
	}
	return func() {
		pprof.StopCPUProfile()
		_ = f.Close()
	}
}
