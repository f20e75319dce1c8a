package worktree

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"berth/backend/api"
)

// tracked runs a Tracker on the test's clock, where each look at a checkout takes 20 ms.
type tracked struct {
	Tracker
	mu       sync.Mutex
	folders  map[string]string
	looks    map[string]int
	statuses map[string]api.GitStatus
}

func track(t *testing.T, folders map[string]string) *tracked {
	tr := &tracked{folders: folders, looks: map[string]int{}}
	tr.Status = func(_ context.Context, c Checkout) (api.GitStatus, error) {
		time.Sleep(20 * time.Millisecond)
		tr.mu.Lock()
		defer tr.mu.Unlock()
		tr.looks[c.Root]++
		return api.GitStatus{Root: c.Root}, nil
	}
	tr.Folders = func() map[string]string {
		tr.mu.Lock()
		defer tr.mu.Unlock()
		return maps.Clone(tr.folders)
	}
	tr.Publish = func(statuses map[string]api.GitStatus) {
		tr.mu.Lock()
		defer tr.mu.Unlock()
		tr.statuses = statuses
	}
	go tr.Run(t.Context())
	return tr
}

// after lets time pass, and then runs f under the lock.
func (tr *tracked) after(d time.Duration, f func()) {
	time.Sleep(d)
	tr.mu.Lock()
	defer tr.mu.Unlock()
	f()
}

func TestTrackerLooksOnlyAfterAStir(t *testing.T) {
	repo, plain := newRepo(t), resolve(t.TempDir())
	synctest.Test(t, func(t *testing.T) {
		tr := track(t, map[string]string{"1": repo.path, "2": filepath.Join(repo.path, "src"), "3": plain})
		expect := func(why string, looks, statuses int) {
			tr.after(time.Hour, func() {
				if tr.looks[repo.path] != looks || len(tr.statuses) != statuses || len(tr.stirred) != 0 {
					t.Errorf("%s: looks %v, statuses %v, stirred %v", why, tr.looks, tr.statuses, tr.stirred)
				}
			})
		}
		expect("an idle hour", 1, 2)
		tr.Stir("1")
		time.Sleep(10 * time.Millisecond)
		tr.Stir("1")
		expect("a stir during a look", 3, 2)
		repo.at(plain).git("init")
		tr.Stir("3")
		expect("git init", 3, 3)
		tr.Stir("")
		expect("a stir of all", 4, 3)
		tr.after(0, func() { clear(tr.folders) })
		tr.Stir("1")
		expect("closing", 4, 0)
	})
}

func TestBusyTerminalsShareATwentiethOfACore(t *testing.T) {
	repo, folders := newRepo(t), map[string]string{}
	for i := range 50 {
		repo.write(fmt.Sprint(i, "/.git/HEAD"), "")
		folders[fmt.Sprint(i)] = filepath.Join(repo.path, fmt.Sprint(i))
	}
	synctest.Test(t, func(t *testing.T) {
		tr := track(t, maps.Clone(folders))
		for range 600 {
			for id := range folders {
				tr.Stir(id)
			}
			time.Sleep(100 * time.Millisecond)
		}
		tr.after(0, func() { tr.folders["new"] = repo.path })
		tr.Stir("new")
		tr.after(50*time.Millisecond, func() {
			total := 0
			for _, folder := range folders {
				if total += tr.looks[folder]; tr.looks[folder] < 3 {
					t.Errorf("%s had only %d looks", folder, tr.looks[folder])
				}
			}
			// Beyond the first look at each: 3 s in a minute, at 20 ms a look.
			if total-50 > 150 || tr.statuses["new"].Root != repo.path {
				t.Errorf("%d looks, and the new terminal has %+v", total, tr.statuses["new"])
			}
		})
	})
}

func TestWhatBerthHasChangedIsLookedAtWithoutARest(t *testing.T) {
	one, other := newRepo(t), newRepo(t)
	synctest.Test(t, func(t *testing.T) {
		tr := track(t, map[string]string{"1": one.path, "2": other.path})
		time.Sleep(50 * time.Millisecond)
		tr.Stir("")
		tr.Hasten(func(c Checkout) bool { return c.Root == one.path })
		tr.after(30*time.Millisecond, func() {
			if tr.looks[one.path] != 2 || tr.looks[other.path] != 1 {
				t.Errorf("the looks are %v", tr.looks)
			}
		})
		time.Sleep(time.Minute)
	})
}
