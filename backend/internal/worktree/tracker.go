package worktree

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"berth/backend/api"
)

const (
	// minGap is the least time between two looks at one checkout.
	minGap = 2 * time.Second
	// After a look the tracker rests this many times as long as the look took, up to maxRest, which
	// holds git to a twentieth of a core however many agents are busy.
	restFactor  = 19
	maxRest     = 30 * time.Second
	lookTimeout = 30 * time.Second
)

// Tracker keeps the status of each terminal's checkout. It looks only after it is stirred, so it
// costs nothing while terminals are idle, and it always looks once more after the last stir.
type Tracker struct {
	// Status looks at one checkout.
	Status func(context.Context, Checkout) (api.GitStatus, error)
	// Folders returns the folder of each terminal to be tracked, by id.
	Folders func() map[string]string
	// Publish is given the status of each terminal that has one, whenever that may have changed.
	Publish func(map[string]api.GitStatus)

	mu      sync.Mutex
	stirred map[string]bool // by terminal, until its checkout is looked at
	roots   map[string]bool // stirred since the last survey
	all     bool
	urgent  []func(Checkout) bool // since the last survey
	wake    chan struct{}
}

// Stir says that a terminal has printed or moved; "" stands for all. It never blocks.
func (t *Tracker) Stir(terminal string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.initLocked()
	switch {
	case t.stirred[terminal]:
		return
	case terminal == "":
		t.all = true
	default:
		t.stirred[terminal] = true
	}
	t.wakeUpLocked()
}

// StirRoots says that the status of some checkouts may have changed, though nothing in them has.
func (t *Tracker) StirRoots(roots []string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.initLocked()
	for _, root := range roots {
		t.roots[root] = true
		t.wakeUpLocked()
	}
}

// Hasten has some checkouts looked at without the usual rest, as a person waits to see what they have just done.
func (t *Tracker) Hasten(which func(Checkout) bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.initLocked()
	t.urgent = append(t.urgent, which)
	t.wakeUpLocked()
}

// Survey says that terminals have come or gone. It never blocks.
func (t *Tracker) Survey() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.initLocked()
	t.wakeUpLocked()
}

func (t *Tracker) wakeUpLocked() {
	select {
	case t.wake <- struct{}{}:
	default:
	}
}

func (t *Tracker) initLocked() {
	if t.wake == nil {
		t.stirred, t.roots, t.wake = map[string]bool{}, map[string]bool{}, make(chan struct{}, 1)
	}
}

// A site is a checkout that some terminal is in, or a folder outside any.
type site struct {
	Checkout
	status *api.GitStatus
	due    time.Time // zero for a look that waits for no rest, as the first
}

// A place is where one terminal is.
type place struct {
	folder string // "" if it is to be found again
	site   *site
}

// Run does the looking, until ctx ends.
func (t *Tracker) Run(ctx context.Context) {
	var rested time.Time
	var places map[string]place
	for ctx.Err() == nil {
		var next *site
		places, next = t.survey(places)
		statuses := map[string]api.GitStatus{}
		for id, p := range places {
			if p.site.status != nil {
				statuses[id] = *p.site.status
			}
		}
		t.Publish(statuses)

		var due <-chan time.Time
		switch {
		case next == nil:
		case next.due.IsZero(): // a new tab does not wait for the busy ones
			due = time.After(0)
		default:
			due = time.After(max(time.Until(next.due), time.Until(rested)))
		}
		select {
		case <-ctx.Done():
		case <-t.wake:
		case <-due:
			began := time.Now()
			t.look(ctx, next, places)
			next.due = time.Now().Add(minGap)
			rested = time.Now().Add(min(restFactor*time.Since(began), maxRest))
		}
	}
}

// survey places the terminals, and picks the site that has waited longest for a look.
func (t *Tracker) survey(before map[string]place) (places map[string]place, next *site) {
	t.mu.Lock()
	t.initLocked()
	all, roots, urgent, earlier := t.all, t.roots, t.urgent, maps.Clone(t.stirred)
	t.all, t.roots, t.urgent = false, map[string]bool{}, nil
	t.mu.Unlock()

	byRoot := map[string]*site{}
	for _, p := range before {
		byRoot[p.site.Root] = p.site
	}
	places = map[string]place{}
	for id, folder := range t.Folders() {
		p := before[id]
		if p.site == nil || p.folder != folder {
			c, err := Open(folder)
			if err != nil {
				c.Root = folder
			}
			if s := byRoot[c.Root]; s == nil || s.Checkout != c {
				byRoot[c.Root] = &site{Checkout: c}
			}
			p = place{folder, byRoot[c.Root]}
		}
		places[id] = p
	}

	t.mu.Lock()
	defer t.mu.Unlock()
	maps.DeleteFunc(t.stirred, func(id string, _ bool) bool { return earlier[id] && places[id].site == nil })
	for id, p := range places {
		if slices.ContainsFunc(urgent, func(which func(Checkout) bool) bool { return which(p.site.Checkout) }) {
			p.site.due = time.Time{}
		}
		if all || roots[p.site.Root] || p.site.due.IsZero() {
			t.stirred[id] = true
		}
		if t.stirred[id] && (next == nil || p.site.due.Before(next.due)) {
			next = p.site
		}
	}
	return places, next
}

func (t *Tracker) look(ctx context.Context, s *site, places map[string]place) {
	t.mu.Lock()
	for id, p := range places {
		if p.site == s {
			delete(t.stirred, id)
			places[id] = place{site: s} // a repository may have been made or removed around it
		}
	}
	t.mu.Unlock()
	s.status = nil
	if s.gitDir == "" {
		return
	}
	if _, err := Open(s.Root); err != nil { // git would wait for a hung mount, and every other checkout with it
		return
	}
	ctx, cancel := context.WithTimeout(ctx, lookTimeout)
	defer cancel()
	if status, err := t.Status(ctx, s.Checkout); err == nil {
		s.status = &status
	}
}
