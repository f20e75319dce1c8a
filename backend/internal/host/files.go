package host

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"berth/backend/api"
	"berth/backend/internal/editor"
	"berth/backend/internal/launch"
	"berth/backend/internal/worktree"
)

const maxCompletions = 50

// expandHome writes out a leading "~".
func expandHome(path string) string {
	rest, ok := strings.CutPrefix(path, "~")
	if !ok || rest != "" && !os.IsPathSeparator(rest[0]) {
		return path
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return path
	}
	return home + rest
}

// CompleteFolder lists the folders whose paths begin with a partly typed one, spelled as it is.
func (h *Host) CompleteFolder(_ context.Context, r api.FolderRef) ([]string, error) {
	found := []string{}
	typed, begun := filepath.Split(r.Folder)
	dir := expandHome(typed)
	if !filepath.IsAbs(dir) {
		return found, nil
	}
	entries, _ := os.ReadDir(dir) // what is half typed need not exist
	for _, entry := range entries {
		name := entry.Name()
		if !strings.HasPrefix(strings.ToLower(name), strings.ToLower(begun)) || begun == "" && name[0] == '.' {
			continue
		}
		if info, err := os.Stat(filepath.Join(dir, name)); err == nil && info.IsDir() && len(found) < maxCompletions {
			found = append(found, typed+name)
		}
	}
	return found, nil
}

// OpenFile shows a place in a file in the user's editor.
func (h *Host) OpenFile(ctx context.Context, r api.OpenFileRequest) (api.OpenedFile, error) {
	var folders []string
	if r.Terminal != "" {
		t, err := h.Show(ctx, api.Ref{Terminal: r.Terminal})
		if err != nil {
			return api.OpenedFile{}, err
		}
		folders = append(folders, t.Cwd)
		if c, ok := worktree.Find(t.Cwd); ok {
			folders = append(folders, c.Root) // git and agents print paths from there
		}
	}
	file, err := editor.Locate(expandHome(r.Path), folders...)
	if err != nil || r.Check {
		return api.OpenedFile{Path: file}, err
	}
	env := h.toolEnv()
	argv, inTerminal, err := editor.Command(h.inForce().Editor, env, file, r.Line, r.Column)
	if err != nil {
		return api.OpenedFile{}, err
	}
	// From the home folder, so that a relative command is never one of the clicked repository's.
	start := expandHome("~")
	path, args, err := launch.Resolve(append([]string{expandHome(argv[0])}, argv[1:]...), start, env)
	if err != nil {
		return api.OpenedFile{}, api.Errorf(api.CodeInvalid, "editor.command: %v", err)
	}
	if inTerminal {
		request := api.NewRequest{Cwd: append(folders, filepath.Dir(file))[0], Command: append([]string{path}, args[1:]...)}
		if name := filepath.Base(file); checkName(name) == nil {
			request.Name = name
		}
		t, err := h.New(ctx, request)
		return api.OpenedFile{Path: file, Terminal: t.ID}, err
	}
	cmd := &exec.Cmd{Path: path, Args: args, Dir: start, Env: env}
	launch.Detach(cmd)
	if err := cmd.Start(); err != nil {
		return api.OpenedFile{}, fmt.Errorf("cannot start the editor: %w", err)
	}
	go func() { _ = cmd.Wait() }() // only to reap it: an editor may well outlive the host
	return api.OpenedFile{Path: file}, nil
}
