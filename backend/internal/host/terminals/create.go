package terminals

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.uber.org/zap"

	"berth/backend/api"
	"berth/backend/internal/clock"
	"berth/backend/internal/folder"
	"berth/backend/internal/host/caller"
	"berth/backend/internal/host/state"
	"berth/backend/internal/launch"
	"berth/backend/internal/store"
	"berth/backend/internal/worktree"
)

// Create starts a terminal. If it fails, nothing is left of it.
func (s *Service) Create(ctx context.Context, r api.NewRequest) (api.Terminal, error) {
	t, err := s.CreateFor(ctx, r, api.Duty{})
	if err != nil {
		return api.Terminal{}, err
	}
	return s.Describe(t)
}

// CreateFor is Create of a terminal whose program is a command of berth.toml, if duty names one.
func (s *Service) CreateFor(ctx context.Context, r api.NewRequest, duty api.Duty) (*Terminal, error) {
	if r.Cols == 0 && r.Rows == 0 {
		r.Cols, r.Rows = defaultSize.cols, defaultSize.rows
	}
	if r.Cwd == "" {
		r.Cwd, _ = os.UserHomeDir()
	}
	r.Cwd = folder.ExpandHome(r.Cwd)
	if err := checkNew(r); err != nil {
		return nil, err
	}
	return s.once(ctx, cmp.Or(r.Key, rand.Text()), func() (*Terminal, error) { return s.create(ctx, r, duty) })
}

// once returns the terminal that a key has made already, or else the one that create makes.
func (s *Service) once(ctx context.Context, key string, create func() (*Terminal, error)) (*Terminal, error) {
	t, err := state.Get(s.state, func() (*Terminal, error) { return s.takeTurnLocked(ctx, key) })
	if t != nil || err != nil {
		return t, err
	}
	defer s.state.Do(func() {
		delete(s.creating, key)
		s.state.ChangedLocked()
	})
	return create()
}

// takeTurnLocked returns the terminal that a key has made already, or else the right to make it.
func (s *Service) takeTurnLocked(ctx context.Context, key string) (*Terminal, error) {
	if err := s.state.AwaitLocked(ctx, func() (bool, error) { return !s.creating[key], nil }); err != nil {
		return nil, err
	}
	for _, t := range s.all {
		if t.Key == key {
			return t, nil
		}
	}
	err := s.checkRoomLocked()
	if err == nil {
		s.creating[key] = true
	}
	return nil, err
}

func (s *Service) checkRoomLocked() error {
	switch {
	case s.leaving:
		return state.ErrLeaving
	case len(s.all)+len(s.unfinished) >= api.MaxTerminals:
		return api.Errorf(api.CodeRefused, "there are %d terminals, which is the limit: close one first", api.MaxTerminals)
	}
	return nil
}

func (s *Service) create(ctx context.Context, r api.NewRequest, duty api.Duty) (*Terminal, error) {
	if err := s.Agents.Complete(&r); err != nil {
		return nil, err
	}
	by := caller.Of(ctx)
	row := store.Row{
		Key: r.Key, Name: r.Name, Command: r.Command, Env: r.Env, Restart: r.Restart, ByAgent: by.Agent, Agent: r.Agent, Caller: r.Caller,
		Status: api.StatusRunning, Generation: 1, Cols: r.Cols, Rows: r.Rows, Task: store.Task{Duty: duty},
	}
	s.state.Do(func() { s.surroundLocked(&row, by) })
	if len(row.Command) == 0 {
		row.Command, row.Shell = launch.Shell(s.settings.Now().Terminal.Shell), duty.Role == ""
	}
	var err error
	if row.Path, err = s.pathWith(row, r); err != nil {
		return nil, err
	}
	placed, err := s.beginPlacing(ctx, r)
	if err != nil {
		return nil, err
	}
	defer placed()
	undo, err := s.Placer.Place(ctx, &r)
	if err != nil {
		return nil, err
	}
	row.Dir = filepath.Clean(r.Cwd)
	row.Cwd, row.Project = row.Dir, worktree.Project(row.Dir)
	row.Setup = s.Projects.SetupFor(ctx, r, row)
	linked := linkedRoot(row.Dir)

	t, err := state.Get(s.state, func() (*Terminal, error) { return s.insertLocked(row, linked) })
	if err != nil {
		undo()
		return nil, err
	}
	err = s.start(t, Start{Prompt: r.Prompt, entry: &store.Event{Kind: api.KindCreated, Detail: by.Sign(api.Detail{})}})
	switch {
	case err == nil:
		s.state.Log.Info("terminal created", zap.Int64("terminal", t.ID))
	case errors.Is(err, state.ErrLeaving): // the program may have started, and the next host will know
	default:
		s.state.Do(func() { s.removeLocked(t) })
		s.finishClose(t)
		undo()
	}
	return t, err
}

// beginPlacing lets one request at a time make a terminal in a branch's worktree, so that the second
// finds the setup that the first has begun.
func (s *Service) beginPlacing(ctx context.Context, r api.NewRequest) (placed func(), err error) {
	if r.Worktree == "" {
		return func() {}, nil
	}
	return state.Claim(ctx, s.state, s.placing, placing{worktree.Project(r.Cwd), r.Worktree})
}

type placing struct{ project, branch string }

// pathWith returns the PATH for a new terminal, and checks that its command is there.
func (s *Service) pathWith(row store.Row, r api.NewRequest) (string, error) {
	look := func() (string, error) {
		path := s.env.Path(r.Path)
		env := s.Agents.Environ(r, s.env.With(row.Caller, path, r.Env))
		return lookOnPath(r.Cwd, env, func() (string, error) {
			_, _, err := launch.Resolve(row.Command, r.Cwd, env)
			return path, err
		})
	}
	path, err := look()
	if err != nil {
		s.env.Refresh()
		path, err = look()
	}
	if err != nil {
		return "", api.Errorf(api.CodeInvalid, "%v", err)
	}
	return path, nil
}

// insertLocked stores the row before its program starts, so that no crash leaves a program without
// one. Restore drops a row whose first run never began.
func (s *Service) insertLocked(row store.Row, linked string) (*Terminal, error) {
	if err := s.checkRoomLocked(); err != nil {
		return nil, err
	}
	row.CreatedAt = clock.AsStored(s.state.Clock.Now())
	err := s.state.UpdateLocked(func(tx *store.Tx) (err error) {
		row.ID, err = tx.SaveRow(row)
		return err
	})
	if err != nil {
		return nil, err
	}
	t := s.addLocked(row)
	t.changing, t.worktree = true, linked
	return t, nil
}

func checkNew(r api.NewRequest) error {
	bytes := len(r.Path) + len(r.Prompt)
	for _, text := range slices.Concat(r.Command, r.Env) {
		bytes += len(text) + 1
		if strings.ContainsRune(text, 0) {
			return api.Errorf(api.CodeInvalid, "an argument or variable holds a NUL byte, which no program can be given")
		}
	}
	for _, pair := range r.Env {
		if strings.IndexByte(pair, '=') < 1 {
			return api.Errorf(api.CodeInvalid, "the variable %.80q is not KEY=VALUE", pair)
		}
	}
	switch {
	case bytes > api.MaxCommandBytes:
		return api.Errorf(api.CodeInvalid, "a command and environment of %d bytes are over the limit of 1 MiB", bytes)
	case len(r.Key) > api.MaxKeyBytes:
		return api.Errorf(api.CodeInvalid, "a key of %d bytes is over the limit of %d", len(r.Key), api.MaxKeyBytes)
	case len(r.Command) > 0 && r.Command[0] == "":
		return api.Errorf(api.CodeInvalid, "the command is empty")
	}
	return cmp.Or(CheckName(r.Name), size{r.Cols, r.Rows}.check(), checkSurroundings(r.Caller), folder.Check(r.Cwd))
}
