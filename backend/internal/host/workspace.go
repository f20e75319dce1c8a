package host

import (
	"context"

	"berth/backend/api"
	"berth/backend/internal/config"
)

type workspaceState struct{}

// loadSettings runs before the rows are restored. It must call setSettings before anything is stored.
func (h *Host) loadSettings() {
	settings, err := config.InForce(h.home.Config, h.home.Dir)
	h.setSettings(settings)
	if err != nil {
		h.tell(api.NoticeConfig, err.Error())
	} else {
		h.untell(api.NoticeConfig)
	}
}

func (h *Host) startWorkspace() error { return nil }

// stopWorkspace runs without the mutex, after the host has closed and even if it never started.
func (h *Host) stopWorkspace() {}

// workspacePrepare runs without the mutex, and may change Cwd. undo runs if the terminal fails to start.
func (h *Host) workspacePrepare(context.Context, *api.NewRequest) (undo func(), err error) {
	return func() {}, nil
}

func (h *Host) workspaceWatched()                              {}
func (h *Host) workspacePulse(*terminal, bool)                 {}
func (h *Host) workspaceClosed(*terminal)                      {}
func (h *Host) workspaceCollections(map[string]api.Collection) {}
