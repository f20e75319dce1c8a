package landing

import (
	"context"
	"encoding/json"
	"slices"

	"berth/backend/api"
	"berth/backend/internal/host/checkouts"
	"berth/backend/internal/pathname"
	"berth/backend/internal/worktree"
)

// A stop is a Hitch, and the worktree that met it.
type stop struct {
	Hitch api.Hitch `json:"hitch"`
	Stamp string    `json:"stamp"`
}

const lastStop checkouts.Note[stop] = "hitch"

func stampOf(t worktree.Task, files string) string { return t.Head + " " + t.BaseTip + " " + files }

// noteHitch keeps what has stopped a step, or with nil forgets it. The caller has been told, so a full disk is no error.
func (s *Service) noteHitch(ctx context.Context, t worktree.Task, h *api.Hitch) {
	if h == nil || h.Message == workingMessage || h.Message == settingUpMessage {
		s.State.Do(func() { _ = lastStop.DeleteLocked(s.Checkouts, t.Root) })
		return
	}
	t, err := t.Again(ctx)
	if err != nil {
		return
	}
	if files, err := t.State(ctx); err == nil {
		s.State.Do(func() { _ = lastStop.SetLocked(s.Checkouts, t.Checkout, stop{*h, stampOf(t, files)}) })
	}
}

// A habit is how a repository's last work has landed.
type habit struct {
	Project       string `json:"project"`
	Squash        bool   `json:"squash"`
	ByPullRequest bool   `json:"by_pull_request"`
}

const (
	// habitsKey is the document of the habits, the latest first.
	habitsKey = "landing-habits"
	maxHabits = 200
)

func (s *Service) habitLocked(project string) (own habit, others []habit) {
	data, _ := s.State.DocumentLocked(habitsKey)
	_ = json.Unmarshal(data, &others) // there are none at first
	own.Project = pathname.Text(project)
	if i := slices.IndexFunc(others, func(h habit) bool { return h.Project == own.Project }); i >= 0 {
		own = others[i]
		others = slices.Delete(others, i, i+1)
	}
	return own, others
}

func (s *Service) noteHabit(project string, change func(*habit)) {
	s.State.Do(func() {
		own, others := s.habitLocked(project)
		change(&own)
		data, _ := json.Marshal(append([]habit{own}, others[:min(len(others), maxHabits-1)]...))
		s.State.SaveDocumentLocked(habitsKey, data)
	})
}
