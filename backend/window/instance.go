package window

import (
	"cmp"
	"context"
	"log"
	"os"
	"path/filepath"

	"github.com/fsnotify/fsnotify"
	"github.com/gofrs/flock"

	"berth/backend/internal/atomicfile"
	"berth/backend/internal/launch"
)

// instance is the claim to be a data folder's window. The toolkit's own needs D-Bus on Linux, and
// cannot be handed on to a relaunch. A nil instance claims nothing.
type instance struct {
	lock  *flock.Flock
	knock string // a later launch puts its activation token in this file, and the window removes it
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
		if err := atomicfile.Write(in.knock, []byte(cmp.Or(os.Getenv("XDG_ACTIVATION_TOKEN"), os.Getenv("DESKTOP_STARTUP_ID"))), 0o600); err != nil {
			log.Printf("cannot raise the open window: %v", err)
		}
		return nil, ErrOpen
	}
	return in, nil
}

// answer calls raise for each later launch, until ctx ends.
func (in *instance) answer(ctx context.Context, raise func(token string)) {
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
		if token, err := os.ReadFile(in.knock); err == nil {
			_ = os.Remove(in.knock) // else the next knock replaces it
			raise(string(token))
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
