package host

import (
	"context"
	"encoding/json"
	"errors"
	"math"
	"reflect"
	"slices"
	"strings"

	"go.uber.org/zap"

	"berth/backend/api"
	"berth/backend/internal/config"
	"berth/backend/internal/launch"
)

// fileOnly has the tables that decide how long records live. A page that could shorten a budget's
// window could erase its own history.
var fileOnly = []string{"recovery", "journal", "approvals", "delegations"}

// loadSettings runs before the rows are restored.
func (h *Host) loadSettings() { h.adoptSettings(config.InForce(h.home.Config, h.home.Dir)) }

// reloadSettings takes the mutex.
func (h *Host) reloadSettings() {
	h.workspace.file.Lock()
	defer h.workspace.file.Unlock()
	settings, problem := config.Load(h.home.Config)
	if problem == nil {
		if err := config.Remember(h.home.Dir, settings); err != nil {
			h.log.Warn("cannot store the last good settings", zap.Error(err))
		}
	}
	h.locked(func() {
		if problem != nil {
			settings = h.settings
		}
		h.adoptSettings(settings, problem)
	})
}

func (h *Host) adoptSettings(settings api.Settings, problem error) {
	if !reflect.DeepEqual(settings, h.settings) {
		h.setSettings(settings)
	}
	switch w := &h.workspace; {
	case problem == nil:
		w.problem = ""
		h.untell(api.NoticeConfig)
	case problem.Error() != w.problem: // one that was dismissed stays so
		w.problem = problem.Error()
		h.tell(api.NoticeConfig, w.problem+". The last good settings stay in force.")
	}
}

// inForce takes the mutex.
func (h *Host) inForce() api.Settings {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.settings
}

// Settings reads the file afresh, and returns what is then in force.
func (h *Host) Settings(context.Context, api.None) (api.SettingsFile, error) {
	h.reloadSettings()
	h.mu.Lock()
	defer h.mu.Unlock()
	return api.SettingsFile{File: h.home.Config, Settings: h.settings, Problem: h.workspace.problem}, nil
}

// SetSettings edits the file, which stays the one source of the settings.
func (h *Host) SetSettings(ctx context.Context, r api.SetSettingsRequest) (api.Settings, error) {
	if callerOf(ctx).Program {
		return api.Settings{}, api.Errorf(api.CodeForbidden, "a program in a terminal may not change the settings")
	}
	values := map[string]any{}
	for key, raw := range r.Values {
		if table, _, _ := strings.Cut(key, "."); slices.Contains(fileOnly, table) {
			return api.Settings{}, api.Errorf(api.CodeForbidden, "[%s] can be changed only by editing %s", table, h.home.Config)
		}
		var value any
		_ = json.Unmarshal(raw, &value) // the request was valid JSON
		if n, ok := value.(float64); ok && n == math.Trunc(n) && math.Abs(n) < 1<<53 {
			value = int64(n)
		}
		values[key] = value
	}
	if shell, _ := values["terminal.shell"].(string); shell != "" {
		if _, _, err := launch.Resolve(launch.Shell(shell), "", h.toolEnv()); err != nil {
			return api.Settings{}, api.Errorf(api.CodeInvalid, "%v", err)
		}
	}
	h.workspace.file.Lock()
	err := config.Set(h.home.Config, values)
	h.workspace.file.Unlock()
	if errors.Is(err, config.ErrInvalid) {
		return api.Settings{}, api.Errorf(api.CodeInvalid, "%v", err)
	}
	h.reloadSettings()
	return h.inForce(), err
}

// EditSettings opens the file in the user's editor.
func (h *Host) EditSettings(ctx context.Context, _ api.None) (api.OpenedFile, error) {
	h.workspace.file.Lock()
	err := config.Create(h.home.Config)
	h.workspace.file.Unlock()
	if err != nil {
		return api.OpenedFile{}, err
	}
	place := api.OpenFileRequest{Path: h.home.Config}
	if _, err := config.Load(place.Path); err != nil {
		if mistake, ok := errors.AsType[*config.Error](err); ok {
			place.Line = mistake.Line
		}
	}
	return h.OpenFile(ctx, place)
}

// Shells lists the shells found on this machine.
func (h *Host) Shells(context.Context, api.None) ([]string, error) {
	return append([]string{}, launch.Shells()...), nil
}
