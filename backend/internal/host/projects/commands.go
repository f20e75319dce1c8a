package projects

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"berth/backend/api"
	"berth/backend/internal/config"
	"berth/backend/internal/folder"
	"berth/backend/internal/host/caller"
	"berth/backend/internal/host/checkouts"
	"berth/backend/internal/pathname"
	"berth/backend/internal/store"
	"berth/backend/internal/worktree"
)

// fileOf reads a checkout's berth.toml. One with a mistake has no commands.
func (s *Service) fileOf(c worktree.Checkout) (api.Commands, error) {
	file := api.Commands{Root: pathname.Text(c.Root), Project: pathname.Text(c.Project), Commands: []api.Command{}}
	commands, err := folder.Ask(c.Root, func() ([]api.Command, error) { return config.LoadProject(c.Root) })
	if errors.Is(err, folder.ErrHung) {
		return file, fmt.Errorf("cannot read %s: %w", config.ProjectFile, err)
	}
	if err != nil {
		file.Problem = err.Error()
	}
	for _, command := range commands {
		command.Trusted = s.Checkouts.Trusts(c.Project, command.Text)
		file.Commands = append(file.Commands, command)
	}
	s.State.Do(func() { file.Unprepared = s.UnpreparedLocked(file.Root) })
	return file, nil
}

// CommandsOf reads the commands that a checkout names, git's filters last.
func (s *Service) CommandsOf(ctx context.Context, c worktree.Checkout) (api.Commands, error) {
	file, err := s.fileOf(c)
	if err != nil {
		return file, err
	}
	filters, err := s.Checkouts.Git().Filters(ctx, c)
	file.Commands = append(file.Commands, filters...)
	return file, err
}

// Commands is the operation of CommandsOf.
func (s *Service) Commands(ctx context.Context, r api.FolderRef) (api.Commands, error) {
	c, err := checkouts.Open(r.Folder)
	if err != nil {
		return api.Commands{}, err
	}
	return s.CommandsOf(ctx, c)
}

// File is Commands without git's filters.
func (s *Service) File(_ context.Context, r api.FolderRef) (api.Commands, error) {
	c, err := checkouts.Open(r.Folder)
	if err != nil {
		return api.Commands{}, err
	}
	return s.fileOf(c)
}

// find returns the zero Command if there is no such one.
func find(commands []api.Command, role api.Role, name string) api.Command {
	for _, command := range commands {
		if command.Role == role && command.Name == name {
			return command
		}
	}
	return api.Command{}
}

// CheckIn returns the check command of a berth.toml's contents, or "" if it has none.
func CheckIn(contents []byte) (string, error) {
	commands, err := config.ParseProject(contents)
	return find(commands, api.RoleCheck, "").Text, err
}

func dutyIn(c worktree.Checkout, role api.Role, name string) api.Duty {
	return api.Duty{Role: role, Name: name, Root: pathname.Text(c.Root)}
}

// Script implements terminals.Projects.
func (s *Service) Script(duty api.Duty) (string, error) {
	root := pathname.Raw(duty.Root)
	if err := folder.Check(root); err != nil {
		return "", err
	}
	c, err := worktree.Open(root)
	if err == nil && c.Root != root {
		err = api.Errorf(api.CodeNotFound, "%s is no longer a checkout", duty.Root)
	}
	if err != nil {
		return "", err
	}
	return s.scriptIn(c, duty)
}

func (s *Service) scriptIn(c worktree.Checkout, duty api.Duty) (string, error) {
	file, err := s.fileOf(c)
	switch command := find(file.Commands, duty.Role, duty.Name); {
	case err != nil:
		return "", err
	case file.Problem != "":
		return "", api.Errorf(api.CodeInvalid, "%s", file.Problem)
	case command.Text != "" && !command.Trusted:
		return "", api.Errorf(api.CodeRefused, "the %s of %s is not trusted: it is new, or its text has changed", label(command), config.ProjectFile)
	default:
		return command.Text, nil
	}
}

// label names a command in a message.
func label(c api.Command) string {
	if c.Name == "" {
		return string(c.Role) + " command"
	}
	return fmt.Sprintf("%s command %q", c.Role, c.Name)
}

// newlyTrusted returns the commands that a request would allow, and that are not allowed yet.
func (s *Service) newlyTrusted(ctx context.Context, r api.TrustRequest) (c worktree.Checkout, _ []api.Command, err error) {
	if c, err = checkouts.Open(r.Folder); err != nil {
		return c, nil, err
	}
	all, err := s.CommandsOf(ctx, c)
	if err != nil {
		return c, nil, err
	}
	for _, text := range r.Texts {
		if !slices.ContainsFunc(all.Commands, func(command api.Command) bool { return command.Text == text }) {
			return c, nil, api.Errorf(api.CodeRefused, "the commands have changed since they were shown, so none was trusted: look at them again")
		}
	}
	return c, slices.DeleteFunc(all.Commands, func(command api.Command) bool { return command.Trusted || !slices.Contains(r.Texts, command.Text) }), nil
}

// AboutTrust words the card for an agent's request, and narrows the request to what the card shows.
func (s *Service) AboutTrust(ctx context.Context, r *api.TrustRequest) (string, error) {
	c, commands, err := s.newlyTrusted(ctx, *r)
	r.Folder, r.Texts = pathname.Text(c.Root), nil
	if err != nil || len(commands) == 0 {
		return "", err
	}
	var question strings.Builder
	fmt.Fprintf(&question, "Trust these commands, in every worktree of %q?", c.Project)
	for _, command := range commands {
		r.Texts = append(r.Texts, command.Text)
		fmt.Fprintf(&question, "\n\nThe %s:\n    %s", label(command), strings.ReplaceAll(command.Text, "\n", "\n    "))
	}
	if question.Len() > api.MaxTextBytes {
		return "", api.Errorf(api.CodeRefused, "these commands are too long to show on a card: ask the user to trust them")
	}
	return question.String(), nil
}

// Trust allows commands by their text.
func (s *Service) Trust(ctx context.Context, r api.TrustRequest) (api.Commands, error) {
	c, commands, err := s.newlyTrusted(ctx, r)
	if err == nil && len(commands) > 0 {
		var texts []string
		for _, command := range commands {
			texts = append(texts, command.Text)
		}
		err = s.changeTrust(ctx, api.KindTrusted, func() error { return s.Checkouts.TrustLocked(c.Project, texts) })
	}
	if err != nil {
		return api.Commands{}, err
	}
	return s.CommandsOf(ctx, c)
}

// AboutUntrust words the card for an agent's request.
func (s *Service) AboutUntrust(_ context.Context, r *api.FolderRef) (string, error) {
	c, err := checkouts.Open(r.Folder)
	r.Folder = pathname.Text(c.Root)
	return fmt.Sprintf("Stop trusting the commands of %q?", c.Project), err
}

// Untrust takes back all that is allowed in a repository. What runs goes on.
func (s *Service) Untrust(ctx context.Context, r api.FolderRef) (api.None, error) {
	c, err := checkouts.Open(r.Folder)
	if err == nil {
		err = s.changeTrust(ctx, api.KindUntrusted, func() error { return s.Checkouts.DistrustLocked(c.Project) })
	}
	return api.None{}, err
}

func (s *Service) changeTrust(ctx context.Context, kind api.Kind, changeLocked func() error) error {
	return s.State.Try(func() error {
		if err := changeLocked(); err != nil {
			return err
		}
		s.Journal.RecordLocked(store.Event{Kind: kind, Detail: caller.Of(ctx).Sign(api.Detail{})})
		s.changedLocked()
		return nil
	})
}
