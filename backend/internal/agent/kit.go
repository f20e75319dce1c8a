package agent

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"berth/backend/api"
	"berth/backend/internal/atomicfile"
)

// Kit is the fixed set of files with which Berth wires agents up. They are in a folder of its own,
// except for those that Install writes.
type Kit struct {
	Dir   string
	Berth string // the path of the berth binary
}

// KitIn returns the Kit of the Home in dir.
func KitIn(dir, berth string) Kit { return Kit{filepath.Join(dir, "agents"), berth} }

// KitHere is KitIn for a process in a terminal, where the host has said which binary it wires up.
func KitHere(dir, self string) Kit { return KitIn(dir, cmp.Or(os.Getenv(envBerth), self)) }

// ownFile is a file of Berth's in an agent's folder.
type ownFile struct {
	path, text string
	shared     bool // the agent adds to it, so it is written only once
}

func (a *Adapter) kitFiles(berth string) map[string]string {
	if a.code.kit == nil {
		return nil
	}
	return a.code.kit(berth)
}

func (k Kit) write(part string, files map[string]string) error {
	for name, text := range files {
		if err := refresh(filepath.Join(k.Dir, part, filepath.FromSlash(name)), text); err != nil {
			return err
		}
	}
	return nil
}

// refresh makes the file hold text, without ever showing a reader half of it.
func refresh(path, text string) error {
	if old, err := os.ReadFile(path); err == nil && string(old) == text {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	mode := fs.FileMode(0o600)
	if strings.HasPrefix(text, "#!") {
		mode = 0o700
	}
	return atomicfile.Write(path, []byte(text), mode)
}

// Describe says whether a is on env's PATH, and how far it is set up.
func (k Kit) Describe(a *Adapter, env []string) api.Agent {
	env = a.Environ(env)
	d := api.Agent{
		Name: a.Name, Title: a.Title, Path: a.Path(env), Setup: k.Setup(a, env), Files: []string{}, Profile: a.Own, Untested: a.Untested,
	}
	if a.code.own != nil {
		for _, f := range a.code.own(k.Berth, env) {
			d.Files = append(d.Files, f.path)
		}
	}
	return d
}

func (k Kit) declined(a *Adapter) string { return filepath.Join(k.Dir, a.Kind, "declined") }

// Setup reads the user's answer from the files themselves, so deleting them by hand withdraws it.
func (k Kit) Setup(a *Adapter, env []string) api.Setup {
	if a.code.own == nil {
		return api.SetupUnneeded
	}
	if text, _ := os.ReadFile(a.code.own(k.Berth, env)[0].path); strings.Contains(string(text), " hook "+a.Kind) {
		return api.SetupInstalled
	}
	if _, err := os.Stat(k.declined(a)); err == nil {
		return api.SetupDeclined
	}
	return api.SetupUnasked
}

// Install writes Berth's files into a's folder. It never replaces a file of the user's.
func (k Kit) Install(a *Adapter, env []string) error {
	if a.code.own == nil {
		return nil
	}
	ours := k.Setup(a, env) == api.SetupInstalled
	files := a.code.own(k.Berth, env)
	for _, f := range files {
		if !filepath.IsAbs(f.path) {
			return fmt.Errorf("cannot set up %s: its folder is not known, because HOME is not set", a.Title)
		}
		if _, err := os.Lstat(f.path); err == nil && !ours {
			return api.Errorf(api.CodeRefused, "cannot set up %s: %s exists, and Berth did not write it", a.Title, f.path)
		}
	}
	for _, f := range files {
		if ours && f.shared {
			continue
		}
		if err := refresh(f.path, f.text); err != nil {
			return fmt.Errorf("cannot set up %s: %w", a.Title, err)
		}
	}
	_ = os.Remove(k.declined(a))
	return nil
}

// Decline removes what Install wrote, and records that the user is not to be asked again.
func (k Kit) Decline(a *Adapter, env []string) error {
	if a.code.own == nil {
		return nil
	}
	if k.Setup(a, env) == api.SetupInstalled {
		for _, f := range a.code.own(k.Berth, env) {
			if err := os.Remove(f.path); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return fmt.Errorf("cannot remove Berth from %s: %w", a.Title, err)
			}
			if !f.shared {
				_ = os.Remove(filepath.Dir(f.path)) // only if that leaves it empty
			}
		}
	}
	return refresh(k.declined(a), "")
}

func (k Kit) refusals(a *Adapter) string { return filepath.Join(k.Dir, a.Kind, "refused") }

// edition names a program's file as it is now, so that an upgrade gets another try.
func edition(program string) string {
	info, err := os.Stat(program)
	if err != nil {
		return program
	}
	return fmt.Sprintln(program, info.Size(), info.ModTime().UnixNano())
}

// NoteRefusal records that a program exits on Berth's flags. It is then started without them.
func (k Kit) NoteRefusal(a *Adapter, program string) error {
	return refresh(k.refusals(a), edition(program))
}

// ForgetRefusal gives the agent Berth's flags again.
func (k Kit) ForgetRefusal(a *Adapter) { _ = os.Remove(k.refusals(a)) }

func (k Kit) hasRefused(a *Adapter, program string) bool {
	noted, _ := os.ReadFile(k.refusals(a))
	return string(noted) == edition(program)
}

type object = map[string]any

// document is for values that always marshal.
func document(v any) string {
	var b strings.Builder
	e := json.NewEncoder(&b)
	e.SetEscapeHTML(false)
	e.SetIndent("", "  ")
	_ = e.Encode(v)
	return b.String()
}
