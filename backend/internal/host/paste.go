package host

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"time"

	"berth/backend/api"
)

// An agent reads a pasted image within its turn, so these are generous.
const (
	maxPastes = 50
	pasteLife = 7 * 24 * time.Hour
)

var imageSuffixes = map[string]string{
	"image/png": ".png", "image/jpeg": ".jpg", "image/gif": ".gif", "image/webp": ".webp", "image/bmp": ".bmp",
}

func (h *Host) pasteDir() string { return filepath.Join(h.home.Dir, "pastes") }

// SavePaste saves a pasted image under a name made from its contents.
func (h *Host) SavePaste(_ context.Context, r api.Paste) (api.SavedPaste, error) {
	suffix := imageSuffixes[http.DetectContentType(r.Data)]
	switch {
	case len(r.Data) > api.MaxPasteBytes:
		return api.SavedPaste{}, api.Errorf(api.CodeInvalid, "the pasted image is over the limit of %d MiB: save it, and drop the file here", api.MaxPasteBytes>>20)
	case suffix == "":
		return api.SavedPaste{}, api.Errorf(api.CodeInvalid, "what was pasted is not a PNG, JPEG, GIF, WebP or BMP image")
	}
	sum := sha256.Sum256(r.Data)
	path := filepath.Join(h.pasteDir(), fmt.Sprintf("image-%x%s", sum[:6], suffix))

	h.mu.Lock()
	defer h.mu.Unlock()
	now := h.clock.Now()
	err := os.MkdirAll(h.pasteDir(), 0o700)
	if info, missing := os.Stat(path); err == nil && (missing != nil || info.Size() != int64(len(r.Data))) {
		if err = os.WriteFile(path, r.Data, 0o600); err != nil {
			_ = os.Remove(path)
		}
	}
	if err == nil {
		err = os.Chtimes(path, now, now)
	}
	if err != nil {
		return api.SavedPaste{}, api.Errorf(api.CodeStorage, "cannot save the pasted image: %v", err)
	}
	h.trimPastes(now, filepath.Base(path))
	h.sweepAt(h.panels.pastesExpire)
	return api.SavedPaste{Path: path}, nil
}

// pastes lists the saved images, oldest first.
func (h *Host) pastes() []fs.FileInfo {
	entries, _ := os.ReadDir(h.pasteDir())
	var files []fs.FileInfo
	for _, e := range entries {
		if info, err := e.Info(); err == nil {
			files = append(files, info)
		}
	}
	slices.SortStableFunc(files, func(a, b fs.FileInfo) int { return a.ModTime().Compare(b.ModTime()) })
	return files
}

// trimPastes applies the bounds, sparing the named files.
func (h *Host) trimPastes(now time.Time, spare ...string) {
	files := h.pastes()
	left := len(files)
	h.panels.pastesExpire = time.Time{}
	for _, f := range files {
		if expires := f.ModTime().Add(pasteLife); slices.Contains(spare, f.Name()) || left <= maxPastes && expires.After(now) {
			h.panels.pastesExpire = earliest(h.panels.pastesExpire, expires)
		} else {
			_ = os.Remove(filepath.Join(h.pasteDir(), f.Name()))
			left--
		}
	}
}

func (h *Host) sweepPastes(now time.Time) time.Time {
	if due := h.panels.pastesExpire; !due.IsZero() && !due.After(now) {
		h.trimPastes(now)
	}
	return h.panels.pastesExpire
}
