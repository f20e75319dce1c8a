package landing

import (
	"context"
	"reflect"
	"slices"
	"time"

	"go.uber.org/zap"

	"berth/backend/api"
	"berth/backend/internal/clock"
	"berth/backend/internal/forge"
	"berth/backend/internal/host/checkouts"
	"berth/backend/internal/host/feed"
	"berth/backend/internal/pathname"
	"berth/backend/internal/store"
	"berth/backend/internal/worktree"
)

const (
	// settleTime is from a change in the host to a look at whether a program has begun or ended something.
	settleTime = 3 * time.Second
	// The wait between two questions about one checkout doubles while the answer stays the same.
	firstWait   = 20 * time.Second
	runningWait = time.Minute // at most, while its checks run
	longestWait = 10 * time.Minute
	fetchLimit  = 2 * time.Minute
)

// A knownPull is the pull request of the branch that a checkout had when the forge was asked.
type knownPull struct {
	forge.Pull
	Branch string `json:"branch"`
}

const pullNote checkouts.Note[knownPull] = "pull_request"

// polling asks the forge about the checkouts that have a terminal, one at a time, while a window is open.
type polling struct {
	topic   feed.Topic
	alarm   *clock.Alarm
	busy    bool
	again   bool              // something has changed during this round
	watches map[string]*watch // by root
}

type watch struct {
	stirred time.Time // when a program there last began or ended something
	asked   time.Time
	due     time.Time // zero until something happens there
	wait    time.Duration
}

func (s *Service) offerPullRequests() {
	p := &s.polling
	p.watches, p.alarm = map[string]*watch{}, s.State.NewAlarm(s.pollLocked)
	p.topic = feed.Offer(s.Feed, api.TopicPullRequests, func() (map[string]api.PullRequest, error) {
		all := map[string]api.PullRequest{}
		for root, known := range pullNote.AllLocked(s.Checkouts) {
			all[pathname.Text(root)] = known.PullRequest
		}
		return all, nil
	})
	s.Checkouts.OnForget(func(store.Checkout) { p.topic.ChangedLocked() })
	s.State.OnChange(s.pollSoonLocked)
	s.Feed.OnSubscribe(func() {
		for root := range p.watches {
			s.hastenLocked(root)
		}
		s.pollSoonLocked()
	})
}

func (s *Service) pollSoonLocked() {
	if s.Feed.WatchedLocked() {
		s.polling.alarm.By(s.State.Clock.Now().Add(settleTime))
	}
}

// hastenLocked has the forge asked about a checkout as soon as the last question allows.
func (s *Service) hastenLocked(root string) {
	if w := s.polling.watches[root]; w != nil {
		w.due, w.wait = w.asked.Add(firstWait), 0
	}
	s.pollSoonLocked()
}

func (s *Service) pollLocked() {
	p := &s.polling
	p.again = p.busy
	if p.busy || !s.Feed.WatchedLocked() {
		return
	}
	stirred := map[string]time.Time{} // by folder
	for _, t := range s.Terminals.AllLocked() {
		stirred[t.Cwd] = later(stirred[t.Cwd], s.Activity.ActivityLocked(t).StateSince)
	}
	p.busy = true
	s.State.Go(func() {
		s.poll(s.State.Context(), stirred)
		s.State.Do(func() {
			p.busy = false
			for _, w := range p.watches {
				if !w.due.IsZero() {
					p.alarm.By(w.due)
				}
			}
			if p.again {
				s.pollSoonLocked()
			}
		})
	})
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}

func (s *Service) poll(ctx context.Context, byFolder map[string]time.Time) {
	stirred := map[worktree.Checkout]time.Time{}
	for dir, at := range byFolder {
		if c, err := worktree.Open(dir); err == nil {
			stirred[c] = later(stirred[c], at)
		}
	}
	due := map[worktree.Checkout]*watch{}
	s.State.Do(func() {
		now, watches := s.State.Clock.Now(), map[string]*watch{}
		for c, at := range stirred {
			w := s.polling.watches[c.Root]
			if w == nil {
				w = &watch{stirred: at, due: now}
			} else if !w.stirred.Equal(at) {
				w.stirred, w.due, w.wait = at, w.asked.Add(firstWait), 0
			}
			watches[c.Root] = w
			if !w.due.IsZero() && !w.due.After(now) {
				due[c], w.asked, w.due = w, now, time.Time{}
			}
		}
		s.polling.watches = watches
	})
	for c, w := range due {
		watched := false
		s.State.Do(func() { watched = s.Feed.WatchedLocked() })
		if !watched {
			return // the next window has them all asked about
		}
		longest, changed := s.ask(ctx, c)
		s.State.Do(func() {
			if changed {
				w.wait = 0
			}
			w.wait = min(max(2*w.wait, firstWait), longest)
			if w.wait > 0 && w.due.IsZero() {
				w.due = s.State.Clock.Now().Add(w.wait)
			}
		})
	}
}

// ask brings a checkout's pull request up to date. longest is how long the next question may wait, or 0
// if none is needed until something happens there.
func (s *Service) ask(ctx context.Context, c worktree.Checkout) (longest time.Duration, changed bool) {
	env := s.Env.Plain()
	t, err := s.Checkouts.GitWith(env).Task(ctx, c)
	if err != nil || t.UnderWay != "" {
		return 0, false
	}
	route, err := t.Route(ctx)
	gh, installed := forge.Find(env, c.Root)
	before := s.pullOf(t)
	if before == nil {
		s.notePull(t, nil) // it may have that of another branch
	}
	if err != nil || !installed || before == nil && (route.Pushed == "" || route.BaseBranch == t.Branch) {
		return 0, false
	}
	pull, err := s.findPull(ctx, gh, t, route)
	changed = err == nil && !reflect.DeepEqual(before, pull)
	switch {
	case pull == nil:
		return longestWait, changed
	case pull.State == api.PullRequestMerged:
		if !s.fetchBase(ctx, t, route) {
			return longestWait, changed
		}
		return 0, changed
	case pull.Checks == api.CheckRunning:
		return runningWait, changed
	}
	return longestWait, changed
}

// fetchBase has a worktree whose pull request is merged count as merged. It reports whether that is dealt with.
func (s *Service) fetchBase(ctx context.Context, t worktree.Task, route worktree.Route) bool {
	root := pathname.Text(t.Root)
	if w, err := s.Repos.Worktree(ctx, api.WorktreeRef{Folder: root, Branch: root}); err != nil || w.Main || w.Merged {
		return true
	}
	ctx, cancel := context.WithTimeout(ctx, fetchLimit)
	defer cancel()
	defer s.Repos.Stir("")
	err := t.FetchBase(ctx, route)
	if err != nil {
		s.State.Log.Info("cannot fetch the base of a merged pull request", zap.Error(err))
	}
	return err == nil
}

// findPull asks the forge for a branch's pull request, and notes it. One that has ended counts only if it
// was of this work, and not of an earlier branch of the same name.
func (s *Service) findPull(ctx context.Context, gh forge.Gh, t worktree.Task, route worktree.Route) (pull *forge.Pull, err error) {
	known := s.pullOf(t)
	all, err := gh.List(ctx, route.Owner, t.Branch)
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(all, forge.Pull.IsOpen)
	if i < 0 {
		i = slices.IndexFunc(all, func(p forge.Pull) bool {
			return known != nil && p.Number == known.Number || p.Head == t.Head
		})
	}
	if i < 0 {
		return known, nil // a forge's list may lag behind a new pull request
	}
	s.notePull(t, &all[i])
	return &all[i], nil
}

func (s *Service) pullOf(t worktree.Task) (pull *forge.Pull) {
	s.State.Do(func() {
		if known, ok := pullNote.OfLocked(s.Checkouts, t.Root); ok && known.Branch == pathname.Text(t.Branch) {
			pull = &known.Pull
		}
	})
	return pull
}

// notePull stores a checkout's pull request, or with nil that it has none. The forge can be asked again, so a full disk is no error.
func (s *Service) notePull(t worktree.Task, pull *forge.Pull) {
	if now, _ := worktree.Open(t.Root); now != t.Checkout {
		return // it was removed while the forge was asked
	}
	s.State.Do(func() {
		switch before, had := pullNote.OfLocked(s.Checkouts, t.Root); {
		case pull == nil && had:
			_ = pullNote.DeleteLocked(s.Checkouts, t.Root)
		case pull != nil && !reflect.DeepEqual(before.Pull, *pull):
			_ = pullNote.SetLocked(s.Checkouts, t.Checkout, knownPull{*pull, pathname.Text(t.Branch)})
		default:
			return
		}
		s.polling.topic.ChangedLocked()
	})
}
