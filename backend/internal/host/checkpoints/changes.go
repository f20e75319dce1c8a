package checkpoints

import (
	"context"

	"berth/backend/api"
	"berth/backend/internal/pathname"
	"berth/backend/internal/store"
	"berth/backend/internal/worktree"
)

// find returns a turn and its checkpoint, once that has been taken. A closed terminal's has only the checkpoint.
func (s *Service) find(ctx context.Context, id string) (turn store.Turn, c store.Checkpoint, err error) {
	s.Await(ctx, 0)
	err = s.State.Read(func(tx *store.Tx) error {
		if turn, err = tx.Turn(store.ParseID(id)); err == nil {
			c, err = tx.Checkpoint(store.ParseID(id))
		}
		return err
	})
	if err == nil && turn.ID == 0 && c.Turn == 0 {
		err = api.Errorf(api.CodeNotFound, "there is no turn %.40q", id)
	}
	return turn, c, err
}

// checkHeld says why a turn's changes are not known, if they are not.
func checkHeld(id string, c store.Checkpoint) error {
	why := "it ran outside a git repository, or while Berth could take none"
	switch {
	case c.Before != "":
		return nil
	case c.Missing == api.MissingSlow:
		why = "taking one would have held its agent for more than 2 s"
	case c.Missing == api.MissingFailed:
		why = "git could not take one, and the host's log says why"
	}
	return api.Errorf(api.CodeRefused, "turn %s has no checkpoint: %s", id, why)
}

// soFar returns the checkpoint of a turn that still runs as if that ended now.
func (s *Service) soFar(ctx context.Context, c store.Checkpoint) (store.Checkpoint, error) {
	if !c.Open() {
		return c, nil
	}
	return s.end(ctx, c)
}

// Patch returns a turn's changes as a patch.
func (s *Service) Patch(ctx context.Context, r api.TurnRef) (api.Patch, error) {
	_, c, err := s.find(ctx, r.ID)
	if err == nil {
		err = checkHeld(r.ID, c)
	}
	if err == nil {
		c, err = s.soFar(ctx, c)
	}
	if err != nil {
		return api.Patch{}, err
	}
	var without []string
	for _, f := range looseOf(c.LeftOut) {
		without = append(without, f.Path)
	}
	data, err := s.Checkouts.Git().Patch(ctx, c.Repository, c.Before, c.After, without)
	return api.Patch{Data: append([]byte{}, data...), Checkpoint: c.Describe()}, err
}

// Changes lists a turn's changes. One without a checkpoint has none, and says why.
func (s *Service) Changes(ctx context.Context, id string) (all api.Changes, err error) {
	turn, c, err := s.find(ctx, id)
	if err == nil {
		c, err = s.soFar(ctx, c)
	}
	if err != nil {
		return all, err
	}
	all = api.Changes{Root: pathname.Text(c.Root), Files: []api.FileChange{}}
	if c.After != "" {
		checkout, err := checkoutOf(c.Root, c.Repository)
		if err != nil {
			return all, err
		}
		all, err = s.Checkouts.Git().Between(ctx, checkout, c.Before, worktree.Snapshot{Tree: c.After, LeftOut: looseOf(c.LeftOut)})
		if err != nil {
			return all, err
		}
	}
	turn.ID, turn.Files, turn.Checkpoint = store.ParseID(id), c.Files, c.Describe()
	all.Turn = new(turn.Describe())
	return all, nil
}
