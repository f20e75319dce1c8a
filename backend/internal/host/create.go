package host

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.uber.org/zap"

	"berth/backend/api"
	"berth/backend/internal/launch"
	"berth/backend/internal/store"
	"berth/backend/internal/worktree"
)

const defaultCols, defaultRows = 120, 40

// New starts a terminal. If it fails, nothing is left of it.
func (h *Host) New(ctx context.Context, r api.NewRequest) (api.Terminal, error) {
	if r.Cols == 0 && r.Rows == 0 {
		r.Cols, r.Rows = defaultCols, defaultRows
	}
	if r.Cwd == "" {
		r.Cwd, _ = os.UserHomeDir()
	}
	if err := checkNew(r); err != nil {
		return api.Terminal{}, err
	}
	h.mu.Lock()
	made, err := h.admitNew(r.Key)
	shell := h.settings.Terminal.Shell
	h.mu.Unlock()
	if made != nil || err != nil {
		return valueOf(made), err
	}

	// What follows may run a login shell or git, so other operations go on meanwhile.
	if err := h.agentsPrepare(&r); err != nil {
		return api.Terminal{}, err
	}
	row := store.Row{
		Key: r.Key, Name: r.Name, Command: r.Command, Env: r.Env, Restart: r.Restart,
		Status: api.StatusRunning, Generation: 1, Cols: r.Cols, Rows: r.Rows,
	}
	if len(row.Command) == 0 {
		row.Command, row.Shell = launch.Shell(shell), true
	}
	if row.Path, err = h.env.pathFor(row.Command, r.Cwd, r.Path, r.Env, shell); err != nil {
		return api.Terminal{}, api.Errorf(api.CodeInvalid, "%v", err)
	}
	undo, err := h.workspacePrepare(ctx, &r)
	if err != nil {
		return api.Terminal{}, err
	}
	row.Dir, row.Cwd, row.Project = filepath.Clean(r.Cwd), filepath.Clean(r.Cwd), worktree.Project(filepath.Clean(r.Cwd))
	d, err := h.create(row, &r)
	if err != nil {
		undo()
	}
	return d, err
}

func valueOf[T any](p *T) (v T) {
	if p != nil {
		v = *p
	}
	return v
}

// admitNew returns the terminal that this key has made already, or else checks that there is room.
func (h *Host) admitNew(key string) (*api.Terminal, error) {
	for _, t := range h.terminals {
		if key != "" && t.Key == key {
			return new(h.describe(t)), nil
		}
	}
	switch {
	case h.closed:
		return nil, errLeaving
	case len(h.terminals) >= api.MaxTerminals:
		return nil, api.Errorf(api.CodeRefused, "there are %d terminals, which is the limit: close one first", api.MaxTerminals)
	}
	return nil, nil
}

// create takes the mutex. The row is stored before the program starts, so that no crash leaves a
// program without one; restore drops a row whose first run never began.
func (h *Host) create(row store.Row, r *api.NewRequest) (api.Terminal, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if made, err := h.admitNew(row.Key); made != nil || err != nil {
		return valueOf(made), err
	}
	row.CreatedAt = h.clock.Now()
	err := h.update(func(tx *store.Tx) (err error) {
		// The id must be above those of rows that are still waiting for the disk.
		if all := h.sorted(); len(all) > 0 {
			if err := tx.ReserveIDs(all[len(all)-1].ID); err != nil {
				return err
			}
		}
		row.ID, err = tx.SaveRow(row)
		return err
	})
	if err != nil {
		return api.Terminal{}, err
	}
	t := h.add(row)
	if err := h.spawn(t, r, store.Event{Kind: api.KindCreated}); err != nil {
		h.drop(t)
		return api.Terminal{}, err
	}
	h.log.Info("terminal created", zap.Int64("terminal", t.ID), zap.Int("pid", t.PID))
	return h.describe(t), nil
}

func checkNew(r api.NewRequest) error {
	size := len(r.Path) + len(r.Prompt)
	for _, s := range slices.Concat(r.Command, r.Env) {
		if size += len(s) + 1; strings.ContainsRune(s, 0) {
			return api.Errorf(api.CodeInvalid, "an argument or variable holds a NUL byte, which no program can be given")
		}
	}
	for _, pair := range r.Env {
		if strings.IndexByte(pair, '=') < 1 {
			return api.Errorf(api.CodeInvalid, "the variable %.80q is not KEY=VALUE", pair)
		}
	}
	switch {
	case size > api.MaxCommandBytes:
		return api.Errorf(api.CodeInvalid, "a command and environment of %d bytes are over the limit of 1 MiB", size)
	case len(r.Key) > api.MaxKeyBytes:
		return api.Errorf(api.CodeInvalid, "a key of %d bytes is over the limit of %d", len(r.Key), api.MaxKeyBytes)
	case len(r.Command) > 0 && r.Command[0] == "":
		return api.Errorf(api.CodeInvalid, "the command is empty")
	}
	return cmp.Or(checkName(r.Name), checkSize(r.Cols, r.Rows), checkFolder(r.Cwd))
}

func checkSize(cols, rows int) error {
	if cols < api.MinSize || rows < api.MinSize || cols > api.MaxCols || rows > api.MaxRows {
		return api.Errorf(api.CodeInvalid, "the size %dx%d is out of range: sizes go from %dx%[3]d to %dx%d",
			cols, rows, api.MinSize, api.MaxCols, api.MaxRows)
	}
	return nil
}

func checkFolder(dir string) error {
	info, err := os.Stat(dir)
	switch {
	case !filepath.IsAbs(dir):
		return api.Errorf(api.CodeInvalid, "cannot start in %.1000q: give the folder's full path", dir)
	case errors.Is(err, fs.ErrNotExist):
		return api.Errorf(api.CodeInvalid, "cannot start in %q: the folder does not exist", dir)
	case err != nil:
		return api.Errorf(api.CodeInvalid, "cannot start in %.1000q: %v", dir, rootCause(err))
	case !info.IsDir():
		return api.Errorf(api.CodeInvalid, "cannot start in %q: it is not a folder", dir)
	}
	return nil
}
