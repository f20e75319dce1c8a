package window

import (
	"encoding/json"
	"os"
	"path/filepath"
)

// The smallest window in which the page is usable.
const (
	MinWidth  = 640
	MinHeight = 400
)

// MaxSide is more than any window's width or height.
const MaxSide = 1 << 14

// Look is how the window opens, before any page can say: as it last was.
type Look struct {
	Width     int  `json:"width"`
	Height    int  `json:"height"`
	Maximised bool `json:"maximised"`
	Dark      bool `json:"dark"`
}

const lookFile = "look.json"

func loadLook(folder string) Look {
	var look Look
	data, err := os.ReadFile(filepath.Join(folder, lookFile))
	if err != nil || json.Unmarshal(data, &look) != nil ||
		look.Width < MinWidth || look.Height < MinHeight || max(look.Width, look.Height) > MaxSide {
		return Look{Width: 1200, Height: 760, Dark: true}
	}
	return look
}

// save may fail: all that is lost is the window's size.
func (l Look) save(folder string) {
	if data, err := json.Marshal(l); err == nil {
		_ = os.WriteFile(filepath.Join(folder, lookFile), data, 0o600)
	}
}

// Look returns how the window should open.
func (w *Window) Look() Look {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.look
}

// Resized keeps the window's size for the next launch. A maximised one keeps its size from before.
func (w *Window) Resized(width, height int, maximised bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.lookFinal {
		return
	}
	w.look.Maximised = maximised
	if !maximised {
		w.look.Width, w.look.Height = width, height
	}
	w.look.save(w.folder())
}

// saveFinalLook is the last write: at a logout the process exits next, and would leave a later one half done.
func (w *Window) saveFinalLook() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.lookFinal = true
	w.look.save(w.folder())
}

// SetDark matches the window's frame to the page, now and at the next launch.
func (w *Window) SetDark(dark bool) {
	w.mu.Lock()
	w.look.Dark = dark
	w.mu.Unlock()
	w.ui().SetDark(dark)
}
