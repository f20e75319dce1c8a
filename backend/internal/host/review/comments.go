package review

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"berth/backend/api"
	"berth/backend/internal/clip"
	"berth/backend/internal/host/checkouts"
	"berth/backend/internal/pathname"
	"berth/backend/internal/store"
	"berth/backend/internal/worktree"
)

// How much of a comment's line is kept, and how much of that is quoted to an agent.
const maxCode, maxQuoted = 1000, 200

func describe(c store.Comment) api.Comment {
	return api.Comment{
		ID: store.FormatID(c.ID), Path: pathname.Text(c.Path), Removed: c.Removed, Line: c.Line, Code: c.Code, Text: c.Text, Sent: c.Sent,
	}
}

func (s *Service) stored(c worktree.Checkout) (all []store.Comment, err error) {
	err = s.read(c.Root, func(tx *store.Tx, id int64) error {
		all, err = tx.Comments(id)
		return err
	})
	return all, err
}

// Comments lists a checkout's comments, each at the place that its line has come to.
func (s *Service) Comments(ctx context.Context, r api.CommentsRequest) ([]api.Comment, error) {
	c, err := checkouts.Open(r.Folder)
	if err != nil {
		return nil, err
	}
	all, err := s.stored(c)
	if err != nil {
		return nil, err
	}
	return s.place(ctx, c, all, r.From, r.To)
}

// place finds each comment's line in two states. Without them, it looks in the files as they are, and
// leaves a comment on a removed line where it was made.
func (s *Service) place(ctx context.Context, c worktree.Checkout, all []store.Comment, from, to string) ([]api.Comment, error) {
	placed := []api.Comment{}
	if len(all) == 0 {
		return placed, nil
	}
	git := s.Checkouts.Git()
	if to == "" {
		now, err := git.Snapshot(ctx, c)
		if err != nil {
			return nil, err
		}
		to = now.Tree
	}
	if err := worktree.CheckStates(cmp.Or(from, to), to); err != nil {
		return nil, err
	}
	follower := git.Follower(c)
	for _, comment := range all {
		state := to
		if comment.Removed {
			state = cmp.Or(from, comment.State)
		}
		// One whose state git has lost is outdated, and must not hide the others.
		at, found, _ := follower.Follow(ctx, worktree.Place{Tree: comment.State, Path: comment.Path, Line: comment.Line}, state)
		comment.Path, comment.Line = at.Path, at.Line
		d := describe(comment)
		d.Outdated = !found
		placed = append(placed, d)
	}
	return placed, ctx.Err()
}

func checkText(text string) error {
	if len(text) > api.MaxCommentBytes {
		return api.Errorf(api.CodeInvalid, "a comment of %d bytes is over the limit of %d KiB", len(text), api.MaxCommentBytes>>10)
	}
	return nil
}

// AddComment begins a comment on a line.
func (s *Service) AddComment(ctx context.Context, r api.AddCommentRequest) (api.Comment, error) {
	c, err := checkouts.Open(r.Folder)
	if err = cmp.Or(err, checkText(r.Text), api.CheckKey(r.Key)); err != nil {
		return api.Comment{}, err
	}
	comment := store.Comment{Key: r.Key, State: r.State, Path: pathname.Raw(r.Path), Line: r.Line, Removed: r.Removed, Text: r.Text}
	file, err := s.Checkouts.Git().Text(ctx, c, r.State, comment.Path)
	if err != nil {
		return api.Comment{}, err
	}
	lines := slices.Collect(strings.Lines(file))
	if r.Line < 1 || r.Line > len(lines) {
		return api.Comment{}, api.Errorf(api.CodeInvalid, "%q has no line %d", r.Path, r.Line)
	}
	comment.Code = clip.Marked(strings.ToValidUTF8(strings.TrimRight(lines[r.Line-1], "\r\n"), "\uFFFD"), maxCode)
	err = s.Checkpoints.Keep(ctx, c.Repository(), []string{r.State}, func() error {
		return s.updateLocked(c, func(tx *store.Tx, id int64) (err error) {
			comment.Checkout = id
			comment.ID, err = add(tx, comment)
			return err
		})
	})
	return describe(comment), err
}

func add(tx *store.Tx, comment store.Comment) (id int64, err error) {
	if id, err = tx.CommentByKey(comment.Checkout, comment.Key); id != 0 || err != nil {
		return id, err
	}
	switch here, all, err := tx.CountComments(comment.Checkout); {
	case err != nil:
		return 0, err
	case here >= api.MaxCommentsEach || all >= api.MaxComments:
		return 0, api.Errorf(api.CodeRefused, "a checkout can have %d comments, and all together %d: resolve some first", api.MaxCommentsEach, api.MaxComments)
	}
	return tx.AddComment(comment)
}

// ChangeComment gives a comment another text.
func (s *Service) ChangeComment(_ context.Context, r api.ChangeCommentRequest) (api.None, error) {
	if err := checkText(r.Text); err != nil {
		return api.None{}, err
	}
	return api.None{}, s.change(func(tx *store.Tx) error {
		found, err := tx.ChangeComment(store.ParseID(r.ID), r.Text)
		if err == nil && !found {
			return api.Errorf(api.CodeNotFound, "that comment has been resolved")
		}
		return err
	})
}

// Resolve deletes comments.
func (s *Service) Resolve(_ context.Context, r api.ResolveRequest) (api.None, error) {
	defer s.State.Do(s.Checkpoints.TidyLocked)
	return api.None{}, s.change(func(tx *store.Tx) (err error) {
		for _, id := range r.IDs {
			err = cmp.Or(err, tx.DeleteComment(store.ParseID(id)))
		}
		return err
	})
}

func (s *Service) change(f func(*store.Tx) error) error {
	return s.State.Try(func() error {
		defer s.Checkpoints.ChangedLocked()
		return s.State.UpdateLocked(f)
	})
}

// Send makes one message of a checkout's comments, and gives it to an agent.
func (s *Service) Send(ctx context.Context, r api.SendCommentsRequest) (sent api.SentComments, err error) {
	c, err := checkouts.Open(r.Folder)
	if err != nil {
		return sent, err
	}
	s.sending.Lock()
	defer s.sending.Unlock()
	all, err := s.stored(c)
	if err != nil {
		return sent, err
	}
	all = slices.DeleteFunc(all, func(c store.Comment) bool { return strings.TrimSpace(c.Text) == "" || c.Sent && r.Terminal != "" })
	placed, err := s.place(ctx, c, all, "", "")
	if err != nil || len(all) == 0 {
		return sent, err
	}
	sent = api.SentComments{Count: len(all), Text: message(placed)}
	if r.Terminal == "" {
		return sent, nil
	}
	if len(sent.Text) > api.MaxTextBytes {
		return api.SentComments{}, api.Errorf(api.CodeInvalid, "the comments are over one message's limit of %d KiB: copy them into a file for the agent", api.MaxTextBytes>>10)
	}
	m, err := s.Mail.DelegateWith(ctx, api.DelegateRequest{To: r.Terminal, Text: sent.Text}, func(tx *store.Tx) (err error) {
		for _, comment := range all {
			err = cmp.Or(err, tx.MarkSent(comment))
		}
		return err
	})
	s.State.Do(s.Checkpoints.ChangedLocked)
	sent.Queued = m.Queued
	return sent, err
}

func message(comments []api.Comment) string {
	slices.SortStableFunc(comments, func(a, b api.Comment) int {
		return cmp.Or(strings.Compare(a.Path, b.Path), cmp.Compare(a.Line, b.Line))
	})
	var b strings.Builder
	b.WriteString("Please address these review comments on your changes.")
	for _, c := range comments {
		fmt.Fprintf(&b, "\n\n%s:%d", c.Path, c.Line)
		switch {
		case c.Removed:
			b.WriteString(" (removed line)")
		case c.Outdated:
			b.WriteString(" (the line has changed since)")
		}
		if code := strings.TrimSpace(c.Code); code != "" {
			b.WriteString("\n> " + clip.Marked(code, maxQuoted))
		}
		b.WriteString("\n" + strings.TrimSpace(c.Text))
	}
	return b.String()
}
