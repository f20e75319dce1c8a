package window

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"time"

	"berth/backend/api"
	"berth/backend/client"
	"berth/backend/internal/launch"
)

// reviver is a Toolkit that can replace a dead or hung renderer without closing the window.
type reviver interface{ revive() }

// Beat is the page's answer to a ping.
func (w *Window) Beat() { w.watchdog.beat() }

// watch brings the page back, within the window budget, until the window closes.
func (w *Window) watch() {
	ticker := time.NewTicker(pingEvery)
	defer ticker.Stop()
	var notBefore time.Time // the budget has refused until then
	reason := api.ReasonRendererHung
	for {
		select {
		case <-w.ctx.Done():
			return
		case <-w.lost:
			reason = api.ReasonRendererKilled
		case <-ticker.C:
			hung := w.watchdog.tick(time.Now(), w.toolkit.Minimised())
			w.toolkit.Emit("ping", "")
			if !hung || time.Now().Before(notBefore) {
				continue
			}
		}
		wait := w.bringBack(reason)
		notBefore = time.Now().Add(wait)
		if wait == 0 {
			reason = api.ReasonRendererHung
		}
	}
}

// bringBack reloads the page if the budget or the user says so, or else returns how long to leave it.
func (w *Window) bringBack(reason api.Reason) (wait time.Duration) {
	var decision api.Decision
	err := w.useHost(func(ctx context.Context) (err error) {
		decision, err = client.Call(ctx, w.host, api.OpReload, api.ReloadRequest{Reason: reason})
		return err
	})
	wait = time.Duration(decision.RetryInMS) * time.Millisecond
	if wait <= 0 {
		wait = time.Minute
	}
	var why string
	switch {
	case w.Closing():
		return wait
	case err != nil:
		// A reload that nothing can count could be repeated without end.
		why = "The page stopped, and the host could not be asked for a reload: " + err.Error() + "."
	case decision.Admitted:
		w.reload()
		return 0
	case decision.Refusal == api.RefusalCooldown:
		return wait
	case decision.Refusal == api.RefusalCap:
		why = "The page keeps failing, so Berth has stopped reloading it for now."
	default:
		why = "The page stopped, and Berth does not reload it by itself while it cannot write to its data folder."
	}
	if w.offerExport(why + " Your terminals go on running.") {
		w.reload()
		return 0
	}
	return wait
}

// offerExport explains a refusal, and reports whether the user asked for a reload.
func (w *Window) offerExport(text string) (reload bool) {
	q := Question{
		Title:   "Berth’s window has stopped working",
		Text:    text,
		Choices: []string{"Export diagnostics…", "Reload", "Quit"},
		Dismiss: "Wait",
	}
	for !w.Closing() {
		switch w.ask(q) {
		case 0:
			if path, err := w.Export(); err != nil {
				q.Text = text + "\n\nThe export failed: " + err.Error()
			} else if path != "" {
				q.Text = text + "\n\nDiagnostics were saved to " + path
			}
		case 1:
			return true
		case 2:
			w.leave()
		default:
			return false
		}
	}
	return false
}

func (w *Window) reload() {
	w.watchdog.loading()
	select {
	case <-w.lost: // of the renderer that is being replaced
	default:
	}
	if r, ok := w.ui().(reviver); ok {
		r.revive()
	} else if err := w.relaunch(); err != nil {
		w.ask(Question{Title: "Please open Berth again", Text: err.Error(), Dismiss: "OK"})
		w.leave()
	}
}

// relaunch replaces the whole window, where only JavaScript could reload the page.
func (w *Window) relaunch() error {
	self, err := os.Executable()
	if err == nil {
		w.Close()
		cmd := exec.Command(self, os.Args[1:]...)
		launch.Detach(cmd)
		err = cmd.Start()
	}
	if err != nil {
		return fmt.Errorf("cannot start a new window: %w", err)
	}
	w.leave()
	return nil
}
