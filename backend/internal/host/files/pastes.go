package files

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"time"

	"berth/backend/api"
	"berth/backend/internal/atomicfile"
	"berth/backend/internal/clock"
	"berth/backend/internal/pathname"
)

// An agent reads a pasted image within its turn, so these are generous.
const (
	maxPastes = 50
	pasteLife = 7 * 24 * time.Hour
)

var imageSuffixes = map[string]string{
	"image/png": ".png", "image/jpeg": ".jpg", "image/gif": ".gif", "image/webp": ".webp", "image/bmp": ".bmp",
}

func (s *Service) pasteDir() string { return filepath.Join(s.state.Home.Dir, "pastes") }

// SavePaste saves a pasted image under a name made from its contents.
func (s *Service) SavePaste(_ context.Context, r api.Paste) (api.SavedPaste, error) {
	suffix := imageSuffixes[http.DetectContentType(r.Data)]
	switch {
	case len(r.Data) > api.MaxPasteBytes:
		return api.SavedPaste{}, api.Errorf(api.CodeInvalid, "the pasted image is over the limit of %d MiB: save it, and drop the file here", api.MaxPasteBytes>>20)
	case suffix == "":
		return api.SavedPaste{}, api.Errorf(api.CodeInvalid, "what was pasted is not a PNG, JPEG, GIF, WebP or BMP image")
	}
	sum := sha256.Sum256(r.Data)
	path := filepath.Join(s.pasteDir(), fmt.Sprintf("image-%x%s", sum[:6], suffix))

	if err := s.write(path, r.Data); err != nil {
		return api.SavedPaste{}, api.Errorf(api.CodeStorage, "cannot save the pasted image: %v", err)
	}
	s.trimPastes(filepath.Base(path))
	return api.SavedPaste{Path: path}, nil
}

// SavePart saves a part of an uploaded file, which keeps its name, in a folder of its own.
func (s *Service) SavePart(_ context.Context, r api.FilePart) (api.SavedPaste, error) {
	switch name := pathname.Raw(r.Name); {
	case !filepath.IsLocal(name) || filepath.Base(name) != name || name == ".":
		return api.SavedPaste{}, api.Errorf(api.CodeInvalid, "%.80q cannot be a file's name", r.Name)
	case r.Offset < 0 || r.Offset > api.MaxUploadBytes-int64(len(r.Data)):
		return api.SavedPaste{}, api.Errorf(api.CodeInvalid, "the file is over the limit of %d GiB", api.MaxUploadBytes>>30)
	}
	sum := sha256.Sum256([]byte(r.Key))
	dir := fmt.Sprintf("file-%x", sum[:6])
	path := filepath.Join(s.pasteDir(), dir, pathname.Raw(r.Name))
	if err := s.writePart(path, r); err != nil {
		_ = os.RemoveAll(filepath.Dir(path))
		return api.SavedPaste{}, api.Errorf(api.CodeStorage, "cannot save %s: %v", r.Name, err)
	}
	s.trimPastes(dir)
	if !r.Last {
		return api.SavedPaste{}, nil
	}
	return api.SavedPaste{Path: pathname.Text(path)}, nil
}

func (s *Service) writePart(path string, r api.FilePart) error {
	s.pasting.Lock()
	defer s.pasting.Unlock()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	mode := fs.FileMode(0o600)
	if r.Executable {
		mode = 0o700
	}
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, mode)
	if err != nil {
		return err
	}
	info, err := f.Stat()
	if err == nil && info.Size() < r.Offset {
		err = errors.New("an earlier part is missing")
	}
	if err == nil {
		_, err = f.WriteAt(r.Data, r.Offset)
	}
	now := s.state.Clock.Now()
	return errors.Join(err, f.Close(), os.Chtimes(filepath.Dir(path), now, now))
}

func (s *Service) write(path string, data []byte) error {
	s.pasting.Lock()
	defer s.pasting.Unlock()
	err := os.MkdirAll(s.pasteDir(), 0o700)
	if err == nil {
		err = atomicfile.Write(path, data, 0o600)
	}
	if err != nil {
		return err
	}
	now := s.state.Clock.Now()
	return os.Chtimes(path, now, now)
}

// pastes lists the saved images and uploads, oldest first.
func (s *Service) pastes() []fs.FileInfo {
	entries, _ := os.ReadDir(s.pasteDir())
	var files []fs.FileInfo
	for _, e := range entries {
		if info, err := e.Info(); err == nil {
			files = append(files, info)
		}
	}
	slices.SortStableFunc(files, func(a, b fs.FileInfo) int { return a.ModTime().Compare(b.ModTime()) })
	return files
}

// Start applies the bounds to what earlier hosts saved.
func (s *Service) Start() { s.trimPastes("") }

// trimPastes applies the bounds, sparing the named file.
func (s *Service) trimPastes(spare string) {
	s.pasting.Lock()
	defer s.pasting.Unlock()
	files, now := s.pastes(), s.state.Clock.Now()
	left := len(files)
	var next time.Time
	for _, f := range files {
		if expires := f.ModTime().Add(pasteLife); f.Name() == spare || left <= maxPastes && expires.After(now) {
			next = clock.Earliest(next, expires)
		} else {
			_ = os.RemoveAll(filepath.Join(s.pasteDir(), f.Name()))
			left--
		}
	}
	s.state.Do(func() {
		s.pasteCount, s.pastesExpire = left, next
		s.state.SweepByLocked(next)
	})
}

func (s *Service) sweepLocked(now time.Time) time.Time {
	if !s.pastesExpire.IsZero() && !s.pastesExpire.After(now) {
		s.state.Go(func() { s.trimPastes("") })
	}
	return s.pastesExpire
}
