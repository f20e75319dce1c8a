package window

import (
	"context"
	"fmt"
	"time"

	"berth/backend/api"
	"berth/backend/client"
)

const (
	stopAll    = "Quit and stop all"
	othersGoOn = "Terminals on other machines are not stopped."
)

// Closing reports whether the window has decided to close.
func (w *Window) Closing() bool { return w.ctx.Err() != nil }

// Quit closes the window, after saying that terminals go on.
func (w *Window) Quit() {
	if !w.asking.CompareAndSwap(false, true) {
		return
	}
	defer w.asking.Store(false)
	live := w.running()
	if live.known && live.terminals == 0 {
		w.leave()
		return
	}
	switch w.ask(live.beforeQuit()) {
	case 0:
		w.leave()
	case 1:
		w.stop()
	}
}

// work is what runs when the user quits.
type work struct {
	terminals int  // live programs of this machine
	known     bool // whether they could be counted
	machines  bool // there are other machines, whose programs a stop leaves running
}

func (l work) beforeQuit() Question {
	text := goOn(l.terminals) + " To end everything instead, choose “" + stopAll + "”."
	if l.machines {
		text = goOn(0) + " To end those of this machine instead, choose “" + stopAll + "”. " + othersGoOn
	}
	return Question{Title: "Quit Berth?", Text: text, Choices: []string{"Quit", stopAll}, Dismiss: "Cancel"}
}

// beforeStop returns what to ask, unless there is nothing to end and nothing that outlasts the stop.
func (l work) beforeStop() (q Question, needed bool) {
	q = Question{
		Title:   "Stop every terminal?",
		Text:    "This ends the program in each terminal, agents included. The tabs stay, and can be restarted.",
		Choices: []string{stopAll},
		Dismiss: "Cancel",
	}
	if l.machines {
		q.Title = "Stop every terminal of this machine?"
		q.Text += " " + othersGoOn
	}
	return q, !l.known || l.terminals > 0 || l.machines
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

// QuitAndStop ends every program of this machine and closes the window, after asking.
func (w *Window) QuitAndStop() {
	if !w.asking.CompareAndSwap(false, true) {
		return
	}
	defer w.asking.Store(false)
	if q, needed := w.running().beforeStop(); !needed || w.ask(q) == 0 {
		w.stop()
	}
}

// running counts the live programs, without starting a host or keeping the user waiting.
func (w *Window) running() (live work) {
	ctx, cancel := context.WithTimeout(w.ctx, 2*time.Second)
	defer cancel()
	status, err := w.host.Status(ctx)
	if err != nil || !status.Running {
		return work{known: err == nil && status.KeeperPID == 0}
	}
	terminals, err := client.Call(ctx, w.host, api.OpList, api.None{})
	for _, t := range terminals {
		if t.Status == api.StatusRunning && t.ClosingAt == nil {
			live.terminals++
		}
	}
	machines, _ := client.Call(ctx, w.host, api.OpMachines, api.None{}) // an older host has none
	live.known, live.machines = err == nil, len(machines) > 0
	return live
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
