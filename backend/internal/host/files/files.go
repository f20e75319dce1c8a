// Package files is what the page needs of the user's files: folders completed, a file opened in
// their editor, and pasted images kept for a while.
package files

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"berth/backend/api"
	"berth/backend/internal/editor"
	"berth/backend/internal/folder"
	"berth/backend/internal/host/environment"
	"berth/backend/internal/host/settings"
	"berth/backend/internal/host/state"
	"berth/backend/internal/host/terminals"
	"berth/backend/internal/launch"
	"berth/backend/internal/pathname"
	"berth/backend/internal/worktree"
)

const maxCompletions = 50

// Service reaches the user's files.
type Service struct {
	state     *state.State
	settings  *settings.Service
	env       *environment.Environment
	terminals *terminals.Service

	pasting      sync.Mutex // orders changes to the folder of pastes, and is taken before the state lock
	pasteCount   int
	pastesExpire time.Time // when the oldest does
}

// New returns the Service.
func New(st *state.State, set *settings.Service, env *environment.Environment, t *terminals.Service) *Service {
	s := &Service{state: st, settings: set, env: env, terminals: t}
	st.OnSweep(s.sweepLocked)
	st.OnMeasure(func(c state.Collections) { c["pasted_images"] = api.Collection{Size: s.pasteCount, Bound: maxPastes} })
	return s
}

// CompleteFolder lists the folders whose paths begin with a partly typed one, spelled as it is.
func (s *Service) CompleteFolder(_ context.Context, r api.FolderRef) ([]string, error) {
	found := []string{}
	typed, begun := filepath.Split(r.Folder)
	dir := folder.ExpandHome(typed)
	if !filepath.IsAbs(dir) {
		return found, nil
	}
	entries, _ := folder.Ask(dir, func() ([]os.DirEntry, error) { return os.ReadDir(dir) }) // what is half typed need not exist
	for _, entry := range entries {
		name := entry.Name()
		hidden := begun == "" && name[0] == '.'
		if hidden || !strings.HasPrefix(strings.ToLower(name), strings.ToLower(begun)) || len(found) == maxCompletions {
			continue
		}
		if info, err := folder.Stat(filepath.Join(dir, name)); err == nil && info.IsDir() {
			found = append(found, typed+name)
		}
	}
	return found, nil
}

// Open shows a place in a file in the user's editor.
func (s *Service) Open(ctx context.Context, r api.OpenFileRequest) (api.OpenedFile, error) {
	var cwd string
	if r.Terminal != "" {
		t, err := s.terminals.Show(ctx, api.Ref{Terminal: r.Terminal})
		if err != nil {
			return api.OpenedFile{}, err
		}
		cwd = t.Cwd
	}
	file, err := locate(folder.ExpandHome(pathname.Raw(r.Path)), cwd)
	if err != nil || r.Check {
		return api.OpenedFile{Path: pathname.Text(file)}, err
	}
	env := s.env.Plain()
	argv, inTerminal, err := editor.Command(s.settings.Now().Editor, env, file, r.Line, r.Column)
	if err != nil {
		return api.OpenedFile{}, err
	}
	// From the home folder, so that a relative command is never one of the clicked repository's.
	start := folder.ExpandHome("~")
	path, args, err := launch.Resolve(append([]string{folder.ExpandHome(argv[0])}, argv[1:]...), start, env)
	if err != nil {
		return api.OpenedFile{}, api.Errorf(api.CodeInvalid, "editor.command: %v", err)
	}
	if inTerminal {
		request := api.NewRequest{Cwd: cmp.Or(cwd, filepath.Dir(file)), Command: append([]string{path}, args[1:]...)}
		if name := filepath.Base(file); terminals.CheckName(name) == nil {
			request.Name = name
		}
		t, err := s.terminals.Create(ctx, request)
		return api.OpenedFile{Path: pathname.Text(file), Terminal: t.ID}, err
	}
	cmd := &exec.Cmd{Path: path, Args: args, Dir: start, Env: env}
	launch.Detach(cmd)
	if err := cmd.Start(); err != nil {
		return api.OpenedFile{}, fmt.Errorf("cannot start the editor: %w", err)
	}
	go func() { _ = cmd.Wait() }() // only to reap it: an editor may well outlive the host
	return api.OpenedFile{Path: pathname.Text(file)}, nil
}

// locate finds a file that was printed by a program in cwd, which may be "".
func locate(path, cwd string) (string, error) {
	if cwd == "" || filepath.IsAbs(path) {
		return folder.Ask(filepath.Dir(path), func() (string, error) { return editor.Locate(path) })
	}
	return folder.Ask(filepath.Join(cwd, filepath.Dir(path)), func() (string, error) {
		if c, ok := worktree.Find(cwd); ok {
			return editor.Locate(path, cwd, c.Root) // git and agents print paths from there
		}
		return editor.Locate(path, cwd)
	})
}

// EditSettings opens config.toml in the user's editor.
func (s *Service) EditSettings(ctx context.Context, _ api.None) (api.OpenedFile, error) {
	place, err := s.settings.Place()
	if err != nil {
		return api.OpenedFile{}, err
	}
	return s.Open(ctx, place)
}
