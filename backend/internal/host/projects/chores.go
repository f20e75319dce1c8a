package projects

import (
	"context"
	"reflect"
	"strings"
	"time"

	"berth/backend/api"
	"berth/backend/internal/clock"
	"berth/backend/internal/environ"
	"berth/backend/internal/host/caller"
	"berth/backend/internal/host/checkouts"
	"berth/backend/internal/host/terminals"
	"berth/backend/internal/pathname"
	"berth/backend/internal/screen"
	"berth/backend/internal/store"
	"berth/backend/internal/worktree"
)

// How much of a failed command's output is kept.
const (
	tailLines = 60
	tailBytes = 8 << 10
)

// A record is what is stored of a checkout's last check or teardown.
type record struct {
	api.Check
	Run      int       `json:"run"`  // of its terminal
	Line     int64     `json:"line"` // at which its output begins
	Deadline time.Time `json:"deadline,omitzero"`
	Overdue  bool      `json:"overdue,omitempty"`
}

// A chore is a check or a teardown that runs. It goes on when its caller, or the host, has gone.
type chore struct {
	record
	duty api.Duty
	done bool
}

// unattended has, by role, the variables that keep a command from waiting for a person, though it has a
// terminal: in a pager, or in a test runner's watch mode.
var unattended = map[api.Role][]string{
	api.RoleCheck:    {"PAGER=cat", "GIT_PAGER=cat", "CI=true"},
	api.RoleTeardown: {"PAGER=cat", "GIT_PAGER=cat"},
}

func noteOf(role api.Role) checkouts.Note[record] { return checkouts.Note[record](role) }

// beginChore starts a duty's command, unless it runs already, in which case joined is set. plan
// gives the record's beginning.
func (s *Service) beginChore(
	ctx context.Context, c worktree.Checkout, duty api.Duty, who *api.Surroundings, plan record,
) (ch *chore, joined bool, err error) {
	release, err := s.takeTurn(ctx, duty)
	if err != nil {
		return nil, false, err
	}
	defer release()
	var r api.RunRequest
	var outdated string // the terminal of the last run, if that has another environment
	s.State.Do(func() {
		ch, r = s.chores[duty], s.surroundingsLocked(ctx, c)
		switch t := s.terminalOfLocked(duty); {
		case t == nil:
		case who != nil && !reflect.DeepEqual(t.Caller, who):
			outdated = store.FormatID(t.ID)
		default:
			plan.Line = t.Term.Line()
		}
	})
	if ch != nil {
		return ch, true, nil
	}
	if who != nil {
		r.Path, r.Caller = environ.Get(who.Env, "PATH"), who
	}
	if outdated != "" {
		_, _ = s.Terminals.Close(ctx, api.CloseRequest{Terminal: outdated, Forget: true}) // it may be closed already
	}
	t, err := s.begin(ctx, duty, r, true)
	if err != nil {
		return nil, false, err
	}
	ch = &chore{record: plan, duty: duty}
	return ch, false, s.State.Try(func() error {
		ch.Result, ch.Terminal, ch.Run, ch.At = api.CheckRunning, store.FormatID(t.ID), t.Run, s.State.Clock.Now()
		ch.Command = t.Command[len(t.Command)-1] // the very text that runs
		if err := noteOf(duty.Role).SetLocked(s.Checkouts, c, ch.record); err != nil {
			return err
		}
		s.watchLocked(ch)
		return nil
	})
}

// surroundingsLocked has a chore take after the checkout's newest terminal, where neither the
// caller's terminal nor a window is there to take after.
func (s *Service) surroundingsLocked(ctx context.Context, c worktree.Checkout) (r api.RunRequest) {
	if caller.Of(ctx).Program || s.Env.Window() != nil {
		return r
	}
	for _, t := range s.Terminals.AllLocked() {
		if t.Caller != nil && !t.ByAgent && worktree.Contains(c.Root, t.Dir) {
			r.Path, r.Caller = t.Path, t.Caller
		}
	}
	return r
}

// resumeChoresLocked follows the chores that the last host did not see through.
func (s *Service) resumeChoresLocked() {
	for _, role := range []api.Role{api.RoleCheck, api.RoleTeardown} {
		for root, r := range noteOf(role).AllLocked(s.Checkouts) {
			t := s.Terminals.ByIDLocked(store.ParseID(r.Terminal))
			if r.Result == api.CheckRunning || r.Result == api.CheckPassed && t != nil && t.Run == r.Run {
				s.watchLocked(&chore{record: r, duty: api.Duty{Role: role, Root: pathname.Text(root)}})
			}
		}
	}
}

func (s *Service) watchLocked(ch *chore) {
	s.chores[ch.duty] = ch
	s.changedLocked()
	s.State.SweepByLocked(ch.Deadline)
	t := s.Terminals.ByIDLocked(store.ParseID(ch.Terminal))
	s.State.Go(func() { s.watch(ch, t) })
}

// watch waits for a chore's end, and records it. t is nil if its terminal has gone.
func (s *Service) watch(ch *chore, t *terminals.Terminal) {
	ctx := context.Background()
	var ended record
	var cause string
	err := s.State.Await(ctx, func() (bool, error) {
		ended = ch.record
		ended.Result, ended.ExitCode = api.CheckFailed, -1
		switch {
		case t == nil || t.Closing():
			cause = "Its terminal was closed."
		case t.Run != ch.Run || !t.Running() && (t.Interrupted() || t.Status == api.StatusStopped):
			cause = "It was stopped before its end."
		case !t.Running():
			ended.ExitCode = t.ExitCode
		case !ch.Overdue:
			return false, nil
		}
		return true, nil
	})
	if err != nil {
		return // the next host takes it up
	}
	if ended.ExitCode == 0 {
		ended.Result = api.CheckPassed
	} else {
		ended.Output = strings.TrimSpace(lastLines(t, ended.Line) + "\n" + cause)
	}
	if ended.Overdue && t != nil {
		_ = s.Terminals.Stop(ctx, t) // it has failed either way
	}
	c, _ := worktree.Open(pathname.Raw(ch.duty.Root))
	err = s.State.Try(func() error {
		ended.At = s.State.Clock.Now()
		ch.record = ended
		note := noteOf(ch.duty.Role)
		if stored, _ := note.OfLocked(s.Checkouts, c.Root); stored.Terminal == ch.Terminal { // or else the checkout has gone
			_ = note.SetLocked(s.Checkouts, c, ended) // those who wait still hear of it
		}
		return nil
	})
	if err == nil && ended.Result == api.CheckPassed {
		_, _ = s.Terminals.Close(ctx, api.CloseRequest{Terminal: ended.Terminal, Forget: true}) // it may be closed already
	}
	s.State.Do(func() {
		ch.done = true
		delete(s.chores, ch.duty)
		s.changedLocked()
	})
}

// lastLines returns the end of what a terminal has shown from a line on.
func lastLines(t *terminals.Terminal, from int64) string {
	if t == nil {
		return ""
	}
	frozen := t.Term.Frozen()
	_, top := frozen.Extent()
	text, _ := frozen.TextBetween(screen.Place{Line: max(from, top.Line-tailLines)}, screen.Place{Line: frozen.End()}, 4<<20)
	lines := strings.Split(strings.TrimSpace(text), "\n")
	text = strings.Join(lines[max(len(lines)-tailLines, 0):], "\n")
	return strings.ToValidUTF8(text[max(len(text)-tailBytes, 0):], "")
}

func (s *Service) awaitChore(ctx context.Context, ch *chore) (ended record, err error) {
	err = s.State.Await(ctx, func() (bool, error) {
		ended = ch.record
		ended.Check = s.describeCheckLocked(ch.Check)
		return ch.done, nil
	})
	return ended, err
}

func (s *Service) sweepLocked(now time.Time) (next time.Time) {
	for _, ch := range s.chores {
		switch {
		case ch.Deadline.IsZero():
		case ch.Deadline.After(now) && ch.Deadline.Sub(now) <= TeardownTime: // further off, the clock was set back
			next = clock.Earliest(next, ch.Deadline)
		default:
			ch.Overdue = true
			s.State.ChangedLocked()
		}
	}
	return next
}
