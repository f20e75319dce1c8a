package window

import (
	"context"
	"log"
	"os"
	"path/filepath"

	"github.com/fsnotify/fsnotify"
	"github.com/gofrs/flock"

	"berth/backend/internal/launch"
)

// instance is the claim to be a data folder's window. The toolkit's own needs D-Bus on Linux, and
// cannot be handed on to a relaunch. A nil instance claims nothing.
type instance struct {
	lock  *flock.Flock
	knock string // a later launch creates this file, and the window removes it
}

func claim(folder string) (*instance, error) {
	for _, dir := range []string{filepath.Dir(folder), folder} {
		if err := launch.PrivateDir(dir); err != nil {
			return nil, err
		}
	}
	in := &instance{lock: flock.New(filepath.Join(folder, "lock")), knock: filepath.Join(folder, "raise")}
	first, err := in.lock.TryLock()
	if err != nil {
		return nil, err
	}
	if !first {
		allowRaise()
		if err := os.WriteFile(in.knock, nil, 0o600); err != nil {
			log.Printf("cannot raise the open window: %v", err)
		}
		return nil, ErrOpen
	}
	return in, nil
}

// answer calls raise for each later launch, until ctx ends.
func (in *instance) answer(ctx context.Context, raise func()) {
	if in == nil {
		return
	}
	watcher, err := fsnotify.NewWatcher()
	if err == nil {
		defer watcher.Close()
		err = watcher.Add(filepath.Dir(in.knock))
	}
	if err != nil {
		log.Printf("a second launch will not raise this window: %v", err)
		return
	}
	for {
		if _, err := os.Stat(in.knock); err == nil {
			// Windows refuses while the launch has the file open; the next knock then rewrites it.
			_ = os.Remove(in.knock)
			raise()
		}
		select {
		case <-ctx.Done():
			return
		case <-watcher.Events:
		case <-watcher.Errors:
		}
	}
}

func (in *instance) release() {
	if in != nil {
		_ = in.lock.Unlock() // The process's end releases it too.
	}
}
