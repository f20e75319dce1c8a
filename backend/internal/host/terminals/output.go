package terminals

import (
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"

	"go.uber.org/zap"

	"berth/backend/api"
	"berth/backend/internal/keeper"
	"berth/backend/internal/pty"
	"berth/backend/internal/screen"
	"berth/backend/internal/store"
	"berth/backend/internal/term"
)

const (
	outputSuffix = ".out"
	colorsKey    = "colors"
)

func (s *Service) outputPath(id int64) string {
	return filepath.Join(s.state.Home.Output, store.FormatID(id)+outputSuffix)
}

func (s *Service) addLocked(row store.Row) *Terminal {
	t := &Terminal{Row: row, size: size{row.Cols, row.Rows}}
	t.latestRun.Store(int64(row.Run))
	t.Term = term.New(term.Options{
		Path: s.outputPath(row.ID), Cols: row.Cols, Rows: row.Rows, Settings: s.settings.Now().Terminal, Colors: s.colors,
		Events: term.Events{
			Signals:     func(all []screen.Signal, m screen.Modes) { s.post(t, func() { s.signalledLocked(t, all, m) }) },
			Pulse:       func(quiet bool) { s.pulse(t, quiet) },
			Exited:      func(run int, exit keeper.Exit) { s.post(t, func() { s.exitedLocked(t, run, exit) }) },
			FileFailed:  func(err error) { s.post(t, func() { s.state.StorageFailedLocked(err) }) },
			FileDamaged: func(aside string) { s.post(t, func() { s.outputDamagedLocked(t, aside) }) },
			OutputLost:  func() { s.post(t, s.tellOutputLostLocked) },
		},
	})
	s.all[row.ID] = t
	return t
}

// post runs f under the lock, unless t is closed by then. Its caller does not wait.
func (s *Service) post(t *Terminal, f func()) {
	s.state.Post(func() {
		if !t.closed {
			f()
		}
	})
}

func (s *Service) signalledLocked(t *Terminal, signals []screen.Signal, modes screen.Modes) {
	if (modes.KittyFlags != 0) != (t.Modes.KittyFlags != 0) {
		s.feed.TerminalChangedLocked(t.ID)
	}
	t.Modes = modes
	for _, signal := range signals {
		switch signal.Kind {
		case screen.SignalTitle:
			s.retitleLocked(t, signal.Text)
		case screen.SignalFolder:
			s.movedLocked(t, signal.Text)
		}
	}
	if len(signals) > 0 && t.Running() {
		for _, o := range s.Observers {
			o.SignalledLocked(t, signals)
		}
	}
}

func (s *Service) retitleLocked(t *Terminal, title string) {
	if title != t.Title {
		t.Title, t.retitled = title, true
		s.feed.TerminalChangedLocked(t.ID)
	}
}

// pulse catches up with what a program does not announce, and with the title that a file held.
func (s *Service) pulse(t *Terminal, quiet bool) {
	var pid int
	var titleBefore, title, dir string
	s.state.Do(func() { pid, titleBefore = t.PID, t.Title })
	if pid != 0 {
		dir, _ = pty.Folder(pid)
		t.Term.Screen(func(screen *screen.Screen) { title = screen.Title() })
	}
	s.state.Do(func() {
		if pid != 0 && pid == t.PID && !t.closed {
			if t.Title == titleBefore { // or else a signal has brought a newer one
				s.retitleLocked(t, title)
			}
			if dir != "" && dir != t.lastFolder {
				t.lastFolder = dir
				s.movedLocked(t, dir)
			}
		}
		if quiet && t.retitled {
			t.retitled = false
			s.saveLocked(t)
		}
	})
	for _, o := range s.Observers {
		o.Pulsed(t, quiet)
	}
}

func (s *Service) outputDamagedLocked(t *Terminal, aside string) {
	s.state.Log.Warn("output file damaged", zap.Int64("terminal", t.ID))
	s.journal.RecordLocked(store.Event{Kind: api.KindOutputDamaged, Terminal: t.ID})
	s.journal.TellLocked(api.NoticeOutput, fmt.Sprintf("The saved output of %s was damaged. What could be read is back, "+
		"and the file was set aside as %s.", t.Label(), aside), store.FormatID(t.ID))
}

func (s *Service) tellOutputLostLocked() {
	s.journal.TellLocked(api.NoticeOutput, "Some scrollback was lost when Berth's host was replaced, because it had not "+
		"been saved: saving output is off, or the disk did not take it. The programs were not affected.")
}

func (s *Service) repairOutput() error {
	for _, t := range s.everyTerm() {
		if err := t.Repair(); err != nil {
			return err
		}
	}
	return nil
}

func (s *Service) configure(settings *api.Settings) {
	for _, t := range s.everyTerm() {
		t.Configure(settings.Terminal)
	}
	s.state.Do(func() {
		for _, t := range s.AllLocked() {
			s.feed.TerminalChangedLocked(t.ID) // its budgets may have other limits
		}
	})
}

// SetColors sets what programs are told of the theme, now and after a restart.
func (s *Service) SetColors(_ context.Context, c api.Colors) (api.None, error) {
	s.coloring.Lock()
	defer s.coloring.Unlock()
	if s.colors != nil && *s.colors == c {
		return api.None{}, nil
	}
	data, _ := json.Marshal(c)
	s.state.Do(func() {
		s.colors = &c
		s.state.SaveDocumentLocked(colorsKey, data)
	})
	for _, t := range s.everyTerm() {
		t.SetColors(c)
	}
	return api.None{}, nil
}
