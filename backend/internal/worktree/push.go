package worktree

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"berth/backend/api"
)

// A Route is the way from a branch to its pull request.
type Route struct {
	Remote string // that a push goes to, or "" if there is none to choose
	Pushed string // the commit that Remote is known to have for the branch, or ""
	// BaseRemote has the base, as the branch BaseBranch. They are "" for a base that is no branch.
	BaseRemote, BaseBranch string
	// Owner is the account that Remote's address names, if it names one.
	Owner string
}

// Route finds the remote as git push would, and else takes the base's, origin, or the only one.
func (t Task) Route(ctx context.Context) (r Route, err error) {
	entries, err := t.git.fields(ctx, t.Root, "config", "-z", "--get-regexp", `^(remote\.(pushdefault|.*\.(push)?url)|branch\..*\.(pushremote|remote|merge))$`)
	if err != nil && !saidNo(err) {
		return r, err
	}
	config := map[string]string{}
	var known []string // the names of the remotes
	for _, entry := range entries {
		key, value, _ := strings.Cut(entry, "\n")
		config[key] = value
		if name, isURL := strings.CutSuffix(strings.TrimPrefix(key, "remote."), ".url"); isURL && !slices.Contains(known, name) {
			known = append(known, name)
		}
	}
	if name, local := strings.CutPrefix(t.baseRef, heads); local {
		r.BaseBranch = name
		if remote := config["branch."+name+".remote"]; slices.Contains(known, remote) && config["branch."+name+".merge"] != "" {
			r.BaseRemote, r.BaseBranch = remote, strings.TrimPrefix(config["branch."+name+".merge"], heads)
		}
	}
	for _, remote := range known {
		if name, ok := strings.CutPrefix(t.baseRef, remotes+remote+"/"); ok {
			r.BaseRemote, r.BaseBranch = remote, name
		}
	}
	choices := []string{config["branch."+t.Branch+".pushremote"], config["remote.pushdefault"], config["branch."+t.Branch+".remote"], r.BaseRemote}
	if len(known) == 1 {
		choices = append(choices, known[0])
	} else if slices.Contains(known, "origin") {
		choices = append(choices, "origin")
	}
	i := slices.IndexFunc(choices, func(remote string) bool { return remote != "" && remote != "." })
	if i < 0 || t.Branch == "" {
		return r, nil
	}
	r.Remote = choices[i]
	if r.BaseRemote == "" && r.BaseBranch != "" {
		r.BaseRemote = r.Remote
	}
	r.Owner = ownerIn(config["remote."+r.Remote+".url"])
	tracking := remotes + r.Remote + "/" + t.Branch
	refs, err := t.git.refs(ctx, t.Root, tracking)
	// A clone of one branch keeps no ref for any other.
	r.Pushed = refs[tracking].commit
	if r.Pushed == "" && config["branch."+t.Branch+".merge"] == heads+t.Branch {
		r.Pushed = firstLine(t.pushedFile())
	}
	return r, err
}

// ownerIn returns the last but one part of an address such as git@host:owner/name.git.
func ownerIn(address string) string {
	parts := strings.FieldsFunc(address, func(r rune) bool { return r == '/' || r == ':' })
	if len(parts) < 3 {
		return ""
	}
	return parts[len(parts)-2]
}

// pushedFile has the commit that Berth last pushed from a checkout.
func (t Task) pushedFile() string { return filepath.Join(t.gitDir, "berth-pushed") }

// Push pushes the branch under its own name, and makes that its upstream. It never forces.
func (t Task) Push(ctx context.Context, r Route) error {
	if r.Remote == "" {
		return Hitchf(api.HitchOther, "The repository has no remote to push to, or several and no remote.pushDefault.")
	}
	ref := heads + t.Branch
	d, err := t.git.act(ctx, action{dir: t.Root, answers: true}, "push", "--porcelain", "--set-upstream", "--", r.Remote, ref+":"+ref)
	if err != nil {
		return err
	}
	if d.code == 0 {
		_ = os.WriteFile(t.pushedFile(), []byte(t.Head+"\n"), 0o644) // it only saves a second push
		return nil
	}
	// The lines of --porcelain are the same in every language: flag, refs, summary.
	for line := range strings.Lines(d.answer) {
		f := strings.Split(strings.TrimSpace(line), "\t")
		switch {
		case len(f) != 3 || f[0] != "!":
		case f[1] == ref+":"+ref && strings.HasPrefix(f[2], "[rejected]"):
			h := Hitchf(api.HitchRejected, "%s has commits on %s that this branch lacks, and a push is never forced.", r.Remote, t.Branch).showing(d)
			h.Prompt = "The push of this branch was rejected, as the remote's has commits that this one lacks. Commit anything uncommitted, run `git pull --no-rebase --no-edit --ff " +
				shellWord(r.Remote) + " " + shellWord(t.Branch) + "`, and resolve any conflicts. Do not push, and force nothing."
			return h
		default:
			_, reason, _ := strings.Cut(f[2], "] ")
			return Hitchf(api.HitchRejected, "%s refused the push %s.", r.Remote, reason).showing(d)
		}
	}
	if d.code == 1 && t.git.hasHook(ctx, t.Checkout, "pre-push") {
		d.printed = strings.TrimSpace(d.answer + "\n" + d.printed)
		return hookHitch("push", d)
	}
	return Hitchf(api.HitchRejected, "%s could not be reached, or wants a password or a key, which Berth cannot ask for.", r.Remote).showing(d)
}

// namesProgram matches the settings by which a fetch runs a program.
const namesProgram = `^(core\.(sshcommand|askpass|gitproxy|alternaterefscommand)|credential\.(.*\.)?helper|remote\..*\.(uploadpack|vcs)|protocol\.(.*\.)?allow)$`

// FetchBase brings the remote's base up to date, and changes no local branch. Nobody has asked for it,
// so it does nothing in a repository whose own configuration would have it run a program.
func (t Task) FetchBase(ctx context.Context, r Route) error {
	if r.BaseRemote == "" {
		return nil
	}
	named, err := t.git.fields(ctx, t.Root, "config", "-z", "--show-scope", "--name-only", "--get-regexp", namesProgram)
	if err != nil && !saidNo(err) {
		return err
	}
	if slices.Contains(named, "local") || slices.Contains(named, "worktree") {
		return nil
	}
	config := []string{"core.hooksPath=" + os.DevNull, "core.fsmonitor=", "credential.interactive=false"}
	d, err := t.git.act(ctx, action{dir: t.Root, config: config}, "fetch", "--quiet", "--no-tags", "--no-prune", "--no-recurse-submodules",
		"--no-auto-maintenance", "--no-write-fetch-head", "--refmap=", "--", r.BaseRemote, heads+r.BaseBranch+":"+remotes+r.BaseRemote+"/"+r.BaseBranch)
	if err == nil && d.code != 0 {
		return Hitchf(api.HitchOther, "Git could not fetch %s from %s.", r.BaseBranch, r.BaseRemote).showing(d)
	}
	return err
}
