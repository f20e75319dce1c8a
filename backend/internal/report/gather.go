package report

import (
	"encoding/json"
	"errors"
	"io/fs"
	"runtime"
	"slices"
	"time"

	"berth/backend/api"
	"berth/backend/internal/config"
	"berth/backend/internal/crash"
	"berth/backend/internal/home"
	"berth/backend/internal/store"
)

// Gather makes a bundle from the files of h, which it leaves unchanged. It needs no host, and what
// it cannot read is named in the bundle. status is the zero value if no host answered.
func Gather(h home.Home, status api.HostStatus, now time.Time) *Bundle {
	s := sources{now: now, status: status, logDir: h.Logs}
	s.settings, s.settingsErr = config.Load(h.Config)
	// In this order, a record that the host takes in meanwhile is read twice rather than lost.
	s.records = append(crash.Leftovers(h.Crashes), crash.Waiting(h.Crashes)...)
	if s.journal, s.journalErr = store.ReadJournal(h.DB); errors.Is(s.journalErr, fs.ErrNotExist) {
		s.journalErr = nil
	}
	return build(s)
}

// sources are what a bundle is made from, users' text and all.
type sources struct {
	now         time.Time
	status      api.HostStatus
	journal     []api.Entry
	journalErr  error
	settings    api.Settings
	settingsErr error
	records     []crash.Record // those that wait for a host
	logDir      string
}

// unjournaled returns the records that the journal lacks.
func (s sources) unjournaled() []crash.Record {
	if len(s.records) == 0 {
		return nil
	}
	journaled := map[string]bool{}
	for _, e := range s.journal {
		journaled[crash.Record{Kind: e.Kind, At: e.At, Detail: e.Detail}.Key()] = true
	}
	return slices.DeleteFunc(slices.Clone(s.records), func(r crash.Record) bool { return journaled[r.Key()] })
}

func build(s sources) *Bundle {
	b := &Bundle{settings: allowSettings(s.settings), crashes: []crashed{}, logs: map[string][]byte{}}
	m := manifest{
		Format: format, CreatedAt: s.now, HostRunning: s.status.Running, Collections: s.status.Collections,
		Versions: map[string]string{
			"berth": api.Version, "host": s.status.Version, "keeper": s.status.KeeperVersion,
			"go": runtime.Version(), "system": runtime.GOOS + "/" + runtime.GOARCH,
		},
	}
	if s.journalErr != nil {
		m.Gaps = append(m.Gaps, gap{gapJournal, s.journalErr.Error()})
	}
	if s.settingsErr != nil {
		m.Gaps = append(m.Gaps, gap{gapSettings, s.settingsErr.Error()})
	}

	journal := slices.Clone(s.journal)
	for _, r := range s.unjournaled() {
		if r.Kind == api.KindCrash {
			b.crashes = append(b.crashes, allowCrash(crashed{r.Part, r.At, 1, r.Cause, r.Stack, false}))
		} else {
			journal = append(journal, api.Entry{At: r.At, LastAt: r.At, Kind: r.Kind, Count: 1, Detail: r.Detail})
		}
	}
	b.journal = make([]api.Entry, 0, min(len(journal), maxEntries))
	room := maxJournalBytes
	for _, e := range slices.Backward(journal) {
		e = allowEntry(e)
		line, _ := json.Marshal(e)
		room -= len(line) + 1
		if room < 0 || len(b.journal) == maxEntries {
			m.Gaps = append(m.Gaps, gap{What: gapOldJournal})
			break
		}
		b.journal = append(b.journal, e)
		if d := e.Detail; e.Kind == api.KindCrash {
			b.crashes = append(b.crashes, allowCrash(crashed{d.Part, e.At, e.Count, d.Cause, d.Stack, true}))
		}
	}
	slices.Reverse(b.journal)

	slices.SortStableFunc(b.crashes, func(x, y crashed) int { return x.At.Compare(y.At) })
	if extra := len(b.crashes) - maxCrashes; extra > 0 {
		b.crashes = b.crashes[extra:]
		m.Gaps = append(m.Gaps, gap{What: gapOldCrashes})
	}

	for _, part := range parts {
		if log := readLog(s.logDir, part); len(log) > 0 {
			b.logs[part] = log
		}
	}
	b.manifest = allowManifest(m)
	return b
}
