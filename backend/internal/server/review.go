package server

import (
	"context"
	"fmt"

	"berth/backend/api"
	"berth/backend/internal/clip"
	"berth/backend/internal/host/caller"
	"berth/backend/internal/pathname"
	"berth/backend/internal/store"
)

func (s *Server) reviewRoutes() {
	review, checkpoints, anyone, person := s.host.Review, s.host.Checkpoints, caller.Anyone, caller.Person("review for the user")
	handle(s, api.OpChanges, anyone, review.Changes)
	handle(s, api.OpDiff, anyone, review.Diff)
	handle(s, api.OpFileText, anyone, review.FileText)
	handle(s, api.OpViewed, person, review.SetViewed)
	handle(s, api.OpReviewed, person, review.SetReviewed)
	handle(s, api.OpComments, anyone, review.Comments)
	handle(s, api.OpAddComment, person, review.AddComment)
	handle(s, api.OpChangeComment, person, review.ChangeComment)
	handle(s, api.OpResolve, person, review.Resolve)
	handle(s, api.OpSendComments, person, review.Send)

	handle(s, api.OpTurnPatch, anyone, checkpoints.Patch)
	handle(s, api.OpUndos, anyone, checkpoints.Undos)
	handle(s, api.OpUndoTurn, anyone, permitted(s, s.aboutUndoing, checkpoints.UndoTurn))
	handle(s, api.OpDiscard, anyone, permitted(s, aboutDiscarding, checkpoints.Discard))
	handle(s, api.OpRestore, anyone, permitted(s, s.aboutRestoring, checkpoints.Restore))
}

func (s *Server) aboutUndoing(ctx context.Context, r *api.UndoRequest) (string, error) {
	all, err := s.host.Checkpoints.Changes(ctx, r.ID)
	if err != nil || all.To == "" { // which is refused anyway
		return "", err
	}
	question := fmt.Sprintf("Undo turn %s, in %s?%s\n\n%s\n", r.ID, all.Root, forcing(r.Force, r.Accept), clip.Marked(all.Turn.Prompt, 1000))
	for _, f := range all.Files[:min(len(all.Files), 20)] {
		question += "\n" + f.Path
	}
	if all.Total > 20 {
		question += fmt.Sprintf("\nand %d more", all.Total-20)
	}
	return question, nil
}

func aboutDiscarding(_ context.Context, r *api.DiscardRequest) (string, error) {
	return fmt.Sprintf("Discard changes to %s, in %s?%s", r.Path, r.Folder, forcing(false, r.Accept)), nil
}

func (s *Server) aboutRestoring(ctx context.Context, r *api.UndoRequest) (string, error) {
	u, err := s.host.Checkpoints.FindUndo(ctx, *r)
	r.ID, r.Turn = store.FormatID(u.ID), ""
	what := "what was discarded of " + pathname.Text(u.Path)
	if u.Turn != 0 {
		what = "the changes of turn " + store.FormatID(u.Turn)
	}
	return fmt.Sprintf("Bring back %s, in %s?%s", what, pathname.Text(u.Root), forcing(r.Force, r.Accept)), err
}

func forcing(force bool, accept string) string {
	if force || accept != "" {
		return " Files in the way that no checkpoint holds would be lost."
	}
	return ""
}
