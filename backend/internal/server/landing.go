package server

import (
	"context"

	"berth/backend/api"
	"berth/backend/internal/clip"
	"berth/backend/internal/host/caller"
)

func (s *Server) landingRoutes() {
	landing, anyone := s.host.Landing, caller.Anyone
	handle(s, api.OpLanding, anyone, landing.Landing)
	handle(s, api.OpCommit, anyone, permitted(s, s.aboutCommitting, landing.Commit))
	handle(s, api.OpUpdate, anyone, permitted(s, s.aboutUpdating, landing.Update))
	handle(s, api.OpLand, anyone, permitted(s, s.aboutLanding, landing.Land))
	handle(s, api.OpPush, anyone, permitted(s, s.aboutPushing, landing.Push))
}

// pinWorktree changes a worktree's name to its path, and returns what a card calls it, and its base.
func (s *Server) pinWorktree(ctx context.Context, ref *api.WorktreeRef) (name, base string, err error) {
	w, err := s.host.Repos.Worktree(ctx, *ref)
	if err != nil {
		return "", "", err
	}
	ref.Branch = w.Path
	return w.Branch + " (" + w.Path + ")", w.Base, nil
}

func withText(question, text string) string {
	if text == "" {
		return question
	}
	return question + "\n\n" + clip.Marked(text, 1000)
}

func (s *Server) aboutCommitting(ctx context.Context, r *api.LandRequest) (string, error) {
	name, _, err := s.pinWorktree(ctx, &r.WorktreeRef)
	return withText("Commit all that is uncommitted in "+name+"?", r.Message), err
}

func (s *Server) aboutUpdating(ctx context.Context, r *api.LandRequest) (string, error) {
	name, base, err := s.pinWorktree(ctx, &r.WorktreeRef)
	return withText("Commit in "+name+", and merge "+base+" into it?", r.Message), err
}

func (s *Server) aboutLanding(ctx context.Context, r *api.LandRequest) (string, error) {
	name, base, err := s.pinWorktree(ctx, &r.WorktreeRef)
	question := "Land " + name + " on " + base
	if r.Squash {
		question += " as one commit"
	}
	if r.Remove {
		question += ", and remove its worktree"
	}
	return withText(question+"?", r.Message), err
}

func (s *Server) aboutPushing(ctx context.Context, r *api.PushRequest) (string, error) {
	name, base, err := s.pinWorktree(ctx, &r.WorktreeRef)
	if r.PullRequest {
		return withText("Push "+name+", and open a pull request against "+base+"?", r.Title), err
	}
	return "Push " + name + "?", err
}
