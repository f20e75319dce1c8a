package config

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/fsnotify/fsnotify"
)

// settle is how long the file must be left alone. Editors save in steps, and between two of them
// it is empty or gone, which would read as the defaults.
const settle = 100 * time.Millisecond

// Watch calls changed, from one goroutine, whenever the file at path may have changed. It follows
// links. stop waits for a call in progress.
func Watch(path string, changed func()) (stop func(), err error) {
	if runtime.GOOS == "darwin" {
		// To watch a folder there is to open each file in it, and closing the database drops SQLite's locks.
		return poll(path, changed)
	}
	return watchFolders(path, changed)
}

// pollEvery is the time between two looks at a file whose folder cannot be watched.
const pollEvery = 500 * time.Millisecond

func poll(path string, changed func()) (stop func(), err error) {
	look := func() string {
		text, err := read(path)
		return fmt.Sprint(string(text), err)
	}
	stopped, known := make(chan struct{}), look()
	var work sync.WaitGroup
	work.Go(func() {
		for last, pause := known, pollEvery; ; {
			select {
			case <-stopped:
				return
			case <-time.After(pause):
			}
			now := look()
			if now == last && now != known {
				known = now
				changed()
			}
			last, pause = now, pollEvery
			if now != known {
				pause = settle
			}
		}
	})
	return func() {
		close(stopped)
		work.Wait()
	}, nil
}

// watchFolders watches them rather than the file, which an editor replaces.
func watchFolders(path string, changed func()) (stop func(), err error) {
	fs, err := fsnotify.NewWatcher()
	if err != nil {
		return nil, fmt.Errorf("cannot watch %s: %w", path, err)
	}
	w := &watcher{fs: fs, path: path}
	if err := w.aim(); err != nil {
		_ = fs.Close()
		return nil, fmt.Errorf("cannot watch %s: %w", path, err)
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		w.run(changed)
	}()
	return func() {
		_ = fs.Close()
		<-done
	}, nil
}

type watcher struct {
	fs    *fsnotify.Watcher
	path  string
	names []string // the paths whose events matter
}

// aim watches the folder of each link, or the nearest one above it that exists.
func (w *watcher) aim() error {
	var dirs []string
	w.names = nil
	for _, name := range links(w.path) {
		dir := filepath.Dir(name)
		for _, err := os.Stat(dir); err != nil && dir != name; _, err = os.Stat(dir) {
			name, dir = dir, filepath.Dir(dir)
		}
		dirs = append(dirs, dir)
		w.names = append(w.names, name, dir)
	}
	for _, dir := range w.fs.WatchList() {
		if !slices.Contains(dirs, dir) {
			_ = w.fs.Remove(dir) // it may have gone with its folder
		}
	}
	for _, dir := range dirs {
		if err := w.fs.Add(dir); err != nil {
			return err
		}
	}
	return nil
}

func (w *watcher) run(changed func()) {
	var settled <-chan time.Time
	for {
		select {
		case event, open := <-w.fs.Events:
			if !open {
				return
			}
			if slices.Contains(w.names, event.Name) {
				settled = time.After(settle)
			}
		case _, open := <-w.fs.Errors:
			if !open {
				return
			}
			settled = time.After(settle) // events may have been lost
		case <-settled:
			_ = w.aim() // the folders that are still watched will do
			changed()
		}
	}
}
