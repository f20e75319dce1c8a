//go:build unix

package cli

import (
	"context"
	"os"
	"os/signal"
	"syscall"
)

// watchSize calls changed whenever the terminal may have a new size, until ctx ends.
func watchSize(ctx context.Context, _ *os.File, changed func()) {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGWINCH)
	defer signal.Stop(signals)
	for {
		changed()
		select {
		case <-signals:
		case <-ctx.Done():
			return
		}
	}
}

func allowEscapes(*os.File) (restore func()) { return func() {} }
