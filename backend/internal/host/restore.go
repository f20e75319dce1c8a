package host

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"go.uber.org/zap"

	"berth/backend/api"
	"berth/backend/internal/crash"
	"berth/backend/internal/keeper"
	"berth/backend/internal/store"
)

// restore brings rows, the keeper's programs and the output files back into agreement.
func (h *Host) restore(setAside string) error {
	var rows []store.Row
	err := h.store.View(func(tx *store.Tx) (err error) {
		rows, err = tx.Rows()
		return err
	})
	if err != nil {
		return err
	}
	held := map[int64]keeper.Program{}
	for _, p := range h.link.Programs {
		held[p.ID] = p
	}
	h.link.Programs = nil
	rows, events := h.adopt(rows, held)
	adopted := len(events)

	var stopped []*terminal
	for _, row := range rows {
		p, isHeld := held[row.ID]
		if isHeld && row.Status == api.StatusRunning {
			row.Cols, row.Rows = p.Cols, p.Rows
		}
		if checkSize(row.Cols, row.Rows) != nil {
			row.Cols, row.Rows = defaultCols, defaultRows
		}
		t := h.add(row)
		t.unsaved = true
		switch {
		case isHeld:
			if p.Run != t.Run { // the last host died between starting it and saying so
				t.begin(p)
			}
			t.term.Follow(h.link, p, false)
		case t.Run == 0:
			h.drop(t) // the last host died before its first run, and told no one of it
		case !t.ClosingAt.IsZero() && !t.ClosingAt.After(h.clock.Now()):
			t.Status, t.PID = api.StatusStopped, 0 // its close was under way, and the first sweep ends it
		case t.Status == api.StatusRunning || !t.SettlesAt.IsZero() || !t.RestartAt.IsZero():
			t.Status, t.PID, t.ExitCode, t.Problem = api.StatusStopped, 0, 0, ""
			t.SettlesAt, t.RestartAt = time.Time{}, time.Time{}
			events = append(events, store.Event{Kind: api.KindStopped, Terminal: t.ID, Detail: api.Detail{Run: t.Run}})
			if t.ClosingAt.IsZero() {
				stopped = append(stopped, t)
			}
		}
	}
	if setAside != "" {
		h.log.Error("database damaged", zap.Int("count", adopted))
		events = append(events, store.Event{Kind: api.KindDatabaseDamaged, Detail: api.Detail{Terminals: len(h.terminals)}})
		h.tell(api.NoticeDamaged, fmt.Sprintf("The database was damaged, and was set aside as %s. What could be read "+
			"of it was kept, and %s came back.", setAside, count(len(h.terminals), "terminal")))
	}
	h.record(events...)
	h.tellRestored(stopped)
	return nil
}

// adopt adds a row for each program and each output file that lacks one.
func (h *Host) adopt(rows []store.Row, held map[int64]keeper.Program) ([]store.Row, []store.Event) {
	known := map[int64]bool{}
	for _, row := range rows {
		known[row.ID] = true
	}
	var events []store.Event
	add := func(id int64, row store.Row) {
		row.ID, row.Generation, known[id] = id, 1, true
		rows = append(rows, row)
		events = append(events, store.Event{Kind: api.KindAdopted, Terminal: id})
	}
	for id, p := range held {
		if !known[id] {
			row := store.Row{Status: api.StatusRunning}
			_ = json.Unmarshal(p.Meta, &row) // even without its name, the program gets a row
			add(id, row)
		}
	}
	files, _ := os.ReadDir(h.home.Output)
	userHome, _ := os.UserHomeDir()
	for _, f := range files {
		name, isOutput := strings.CutSuffix(f.Name(), outputSuffix)
		if id, err := strconv.ParseInt(name, 10, 32); err == nil && isOutput && id > 0 && !known[id] {
			add(id, store.Row{
				Name: "recovered " + name, Project: userHome, Dir: userHome, Cwd: userHome, Shell: true, Run: 1,
				Status: api.StatusStopped, Cols: defaultCols, Rows: defaultRows, CreatedAt: h.clock.Now(),
			})
		}
	}
	return rows, events
}

func (h *Host) tellRestored(stopped []*terminal) {
	if len(stopped) == 0 {
		return
	}
	const mostNamed = 8
	var ids, named []string
	shells := 0
	for _, t := range stopped {
		if ids = append(ids, t.id()); len(named) < mostNamed {
			named = append(named, cmp.Or(t.Name, t.label()))
		}
		if t.Shell {
			shells++
		}
	}
	text := fmt.Sprintf("Restored %s with scrollback: %s", count(len(ids), "terminal"), strings.Join(named, ", "))
	if !h.settings.Terminal.PersistOutput {
		text = strings.Replace(text, " with scrollback", "", 1)
	}
	if len(ids) > mostNamed {
		text += fmt.Sprintf(" and %d more", len(ids)-mostNamed)
	}
	text += "."
	if shells > 0 {
		text += " Shells start again when you show them."
	}
	if shells < len(ids) {
		text += " Other commands wait until you restart them."
	}
	h.tell(api.NoticeRestored, text, ids...)
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// recordCrashes moves the crash records of every part into the journal.
func (h *Host) recordCrashes() {
	for _, r := range crash.Pending(h.home.Crashes) {
		event := store.Event{At: r.At, Kind: api.KindCrash, Detail: api.Detail{Part: r.Part, Cause: r.Cause, Stack: r.Stack}}
		if h.update(func(tx *store.Tx) error { return h.journal(tx, event) }) != nil {
			return
		}
		r.Done()
	}
}

// RecordPanic journals a panic that ended one request and not the host.
func (h *Host) RecordPanic(value any, stack []byte) {
	h.locked(func() {
		detail := api.Detail{Part: "host", Cause: crash.Cause(fmt.Sprint("panic: ", value)), Stack: crash.Scrub(string(stack))}
		h.log.Error("request panicked", zap.Any("panic", value), zap.ByteString("stack", stack))
		h.record(store.Event{Kind: api.KindCrash, Fold: "panic", Detail: detail})
	})
}

// Programs returns the pids of the running programs.
func (h *Host) Programs() (pids []int) {
	h.locked(func() {
		for _, t := range h.terminals {
			if t.PID != 0 {
				pids = append(pids, t.PID)
			}
		}
	})
	return pids
}
