package cli

import (
	"context"
	"os"
	"time"

	"golang.org/x/sys/windows"
	"golang.org/x/term"
)

// watchSize calls changed whenever the console may have a new size, until ctx ends. It has to
// look: a console says so only in input records, which reading text discards.
func watchSize(ctx context.Context, out *os.File, changed func()) {
	var lastCols, lastRows int
	for {
		if cols, rows, _ := term.GetSize(int(out.Fd())); cols != lastCols || rows != lastRows {
			lastCols, lastRows = cols, rows
			changed()
		}
		select {
		case <-time.After(250 * time.Millisecond):
		case <-ctx.Done():
			return
		}
	}
}

// allowEscapes has the console obey escape sequences, and take a line feed as only that.
func allowEscapes(out *os.File) (restore func()) {
	console := windows.Handle(out.Fd())
	var mode uint32
	if windows.GetConsoleMode(console, &mode) != nil {
		return func() {}
	}
	_ = windows.SetConsoleMode(console, mode|windows.ENABLE_PROCESSED_OUTPUT|
		windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING|windows.DISABLE_NEWLINE_AUTO_RETURN)
	return func() { _ = windows.SetConsoleMode(console, mode) }
}
