package terminals

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.uber.org/zap"

	"berth/backend/api"
	"berth/backend/internal/clock"
	"berth/backend/internal/keeper"
	"berth/backend/internal/store"
)

// Restore brings rows, the keeper's programs and the output files back into agreement. setAside
// names the database that was found damaged, if one was. No output is taken until follow is called.
func (s *Service) Restore(setAside string) (follow func(), err error) {
	var rows []store.Row
	err = s.state.Read(func(tx *store.Tx) (err error) {
		rows, err = tx.Rows()
		return err
	})
	if err != nil {
		return nil, err
	}
	rows = s.inherit(rows)
	held := map[int64]keeper.Program{}
	for _, p := range s.link.Programs {
		held[p.ID] = p
	}
	s.link.Programs = nil
	adopted := s.adopt(rows, held)

	var followed []*Terminal
	s.state.Do(func() {
		colors, _ := s.state.DocumentLocked(colorsKey)
		_ = json.Unmarshal(colors, &s.colors) // there are none until a page has been open
		for _, row := range adopted {
			s.journal.RecordLocked(store.Event{Kind: api.KindAdopted, Terminal: row.ID})
		}
		var stopped []*Terminal
		for _, row := range append(rows, adopted...) {
			if p, isHeld := held[row.ID]; isHeld {
				followed = append(followed, s.restoreHeldLocked(row, p))
			} else if t := s.restoreUnheldLocked(row); t != nil {
				stopped = append(stopped, t)
			}
		}
		if setAside != "" {
			s.state.Log.Error("database damaged", zap.Int("count", len(adopted)))
			s.journal.RecordLocked(store.Event{Kind: api.KindDatabaseDamaged, Detail: api.Detail{Terminals: len(s.all)}})
			s.journal.TellLocked(api.NoticeDamaged, fmt.Sprintf("The database was damaged, and was set aside as %s. What could be read "+
				"of it was kept, and %s came back.", setAside, countTerminals(len(s.all))))
		}
		s.tellRestoredLocked(stopped)
	})
	return func() {
		for _, t := range followed {
			t.Term.Follow(s.link, held[t.ID], false)
		}
	}, nil
}

// inherit brings the stored rows up to date with those that the last host could not store.
func (s *Service) inherit(rows []store.Row) []store.Row {
	drop := func(id int64) { rows = slices.DeleteFunc(rows, func(row store.Row) bool { return row.ID == id }) }
	for _, row := range unsavedRow.Take(s.state) {
		drop(row.ID)
		rows = append(rows, row)
	}
	for _, id := range undeletedRow.Take(s.state) {
		drop(id)
		s.state.Do(func() { s.deleteRowLocked(id) })
	}
	slices.SortFunc(rows, func(a, b store.Row) int { return cmp.Compare(a.ID, b.ID) })
	return rows
}

func (s *Service) restoreRowLocked(row store.Row) *Terminal {
	if (size{row.Cols, row.Rows}).check() != nil {
		row.Cols, row.Rows = defaultSize.cols, defaultSize.rows
	}
	t := s.addLocked(row)
	s.locateLocked(t)
	return t
}

// restoreHeldLocked restores a row whose program the keeper has.
func (s *Service) restoreHeldLocked(row store.Row, p keeper.Program) *Terminal {
	if row.Status == api.StatusRunning {
		row.Cols, row.Rows = p.Cols, p.Rows
	}
	t := s.restoreRowLocked(row)
	t.meta = p.Meta
	s.recallLocked(t)
	if p.Run != t.Run { // the last host died between starting it and saying so
		var spawned store.Row
		if json.Unmarshal(p.Meta, &spawned) == nil {
			t.Setup = spawned.Setup // the disk may have refused it
		}
		if t.Setup.Over {
			t.FirstPrompt = t.Setup.Prompt
		}
		t.beginLocked(p)
	}
	s.saveLocked(t)
	return t
}

// restoreUnheldLocked restores any other row, and returns it if the user should hear that it stopped.
func (s *Service) restoreUnheldLocked(row store.Row) (stopped *Terminal) {
	t := s.restoreRowLocked(row)
	switch {
	case t.Run == 0: // the last host died before its first run, and told no one of it
		s.removeLocked(t)
		s.state.Go(func() { s.finishClose(t) })
	case t.Closing() && !t.ClosingAt.After(s.state.Clock.Now()):
		t.Status, t.PID = api.StatusStopped, 0 // its close was under way, and the first sweep ends it
	case t.Running() || !t.SettlesAt.IsZero() || !t.RestartAt.IsZero():
		t.Status, t.PID, t.ExitCode, t.Problem = api.StatusStopped, 0, 0, ""
		t.SettlesAt, t.RestartAt = time.Time{}, time.Time{}
		s.saveLocked(t, store.Event{Kind: api.KindStopped, Detail: api.Detail{Run: t.Run}})
		if !t.Closing() {
			return t
		}
	default:
		s.saveLocked(t)
	}
	return nil
}

// adopt returns a row for each program and each output file that lacks one.
func (s *Service) adopt(rows []store.Row, held map[int64]keeper.Program) (adopted []store.Row) {
	known := map[int64]bool{}
	for _, row := range rows {
		known[row.ID] = true
	}
	add := func(id int64, row store.Row) {
		row.ID, row.Generation = id, 1
		known[id] = true
		adopted = append(adopted, row)
	}
	for id, p := range held {
		if !known[id] {
			row := store.Row{Status: api.StatusRunning}
			_ = json.Unmarshal(p.Meta, &row) // even without its name, the program gets a row
			add(id, row)
		}
	}
	files, _ := os.ReadDir(s.state.Home.Output)
	userHome, _ := os.UserHomeDir()
	for _, f := range files {
		name, isOutput := strings.CutSuffix(f.Name(), outputSuffix)
		if id, err := strconv.ParseInt(name, 10, 32); err == nil && isOutput && id > 0 && !known[id] {
			add(id, store.Row{
				Name: "recovered " + name, Project: userHome, Dir: userHome, Cwd: userHome, Shell: true, Run: 1,
				Status: api.StatusStopped, Cols: defaultSize.cols, Rows: defaultSize.rows, CreatedAt: clock.AsStored(s.state.Clock.Now()),
			})
		}
	}
	return adopted
}

func countTerminals(n int) string {
	if n == 1 {
		return "1 terminal"
	}
	return fmt.Sprintf("%d terminals", n)
}

func (s *Service) tellRestoredLocked(stopped []*Terminal) {
	if len(stopped) == 0 {
		return
	}
	var ids []string
	for _, t := range stopped {
		ids = append(ids, store.FormatID(t.ID))
	}
	text := fmt.Sprintf("Restored %s.", countTerminals(len(ids)))
	if slices.ContainsFunc(stopped, func(t *Terminal) bool { return !t.Shell || t.HeldUp() }) {
		text += " Only shells start again by themselves."
	} else {
		text += " A shell starts again when you show it."
	}
	s.journal.TellLocked(api.NoticeRestored, text, ids...)
}

// leftStoppedLocked follows a terminal's start or removal. The notice of a restore goes with the
// last of its terminals that was still stopped.
func (s *Service) leftStoppedLocked(t *Terminal) {
	stillStopped := func(id string) bool {
		other := s.all[store.ParseID(id)]
		return other != nil && other.Status == api.StatusStopped
	}
	for _, n := range s.journal.NoticesLocked() {
		named := n.Kind == api.NoticeRestored && slices.Contains(n.Terminals, store.FormatID(t.ID))
		if named && !slices.ContainsFunc(n.Terminals, stillStopped) {
			s.journal.UntellLocked(api.NoticeRestored)
		}
	}
}
