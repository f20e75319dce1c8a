package window

import (
	"context"
	"fmt"
	"time"

	"berth/backend/api"
	"berth/backend/client"
)

const stopAll = "Quit and stop all"

// Closing reports whether the window has decided to close.
func (w *Window) Closing() bool { return w.ctx.Err() != nil }

// Quit closes the window, after saying that terminals go on.
func (w *Window) Quit() {
	if !w.asking.CompareAndSwap(false, true) {
		return
	}
	defer w.asking.Store(false)
	n, known := w.running()
	if known && n == 0 {
		w.leave()
		return
	}
	switch w.ask(Question{
		Title:   "Quit Berth?",
		Text:    goOn(n) + " To end everything instead, choose “" + stopAll + "”.",
		Choices: []string{"Quit", stopAll},
		Dismiss: "Cancel",
	}) {
	case 0:
		w.leave()
	case 1:
		w.stop()
	}
}

func goOn(terminals int) string {
	switch terminals {
	case 0:
		return "Your terminals go on running, and will be here when you open Berth again."
	case 1:
		return "Your terminal goes on running, and will be here when you open Berth again."
	}
	return fmt.Sprintf("Your %d terminals go on running, and will be here when you open Berth again.", terminals)
}

// QuitAndStop ends every program and closes the window, after asking.
func (w *Window) QuitAndStop() {
	if !w.asking.CompareAndSwap(false, true) {
		return
	}
	defer w.asking.Store(false)
	if n, known := w.running(); known && n == 0 || w.ask(Question{
		Title:   "Stop every terminal?",
		Text:    "This ends the program in each terminal, agents included. The tabs stay, and can be restarted.",
		Choices: []string{stopAll},
		Dismiss: "Cancel",
	}) == 0 {
		w.stop()
	}
}

// running counts the live programs, without starting a host or keeping the user waiting.
func (w *Window) running() (n int, known bool) {
	ctx, cancel := context.WithTimeout(w.ctx, 2*time.Second)
	defer cancel()
	status, err := w.host.Status(ctx)
	if err != nil || !status.Running {
		return 0, err == nil && status.KeeperPID == 0
	}
	terminals, err := client.Call(ctx, w.host, api.OpList, api.None{})
	for _, t := range terminals {
		if t.Status == api.StatusRunning && t.ClosingAt == nil {
			n++
		}
	}
	return n, err == nil
}

func (w *Window) stop() {
	w.hostUse.Lock()
	ctx, cancel := context.WithTimeout(w.ctx, hostTimeout)
	defer cancel()
	err := w.host.Stop(ctx)
	if err == nil {
		w.leave()
	}
	w.hostUse.Unlock()
	if err != nil {
		w.ask(Question{Title: "Cannot stop the terminals", Text: err.Error(), Dismiss: "OK"})
	}
}

func (w *Window) leave() {
	w.cancel()
	w.ui().Close()
}
