package bridge

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strings"
	"time"

	"berth/backend/client"
	"berth/backend/internal/atomicfile"
	"berth/backend/internal/home"
	"berth/backend/internal/launch"
	"berth/backend/internal/link"
	"berth/backend/internal/store"
)

// Beside an installed binary lie its hash, and a mark for as long as the host is an earlier one.
const hashSuffix, freshSuffix = ".sha256", ".fresh"

// Install moves this binary, which has just been uploaded, to path. Having run at all, it fits the machine.
func Install(at home.Home, own, hash, path string) error {
	if actual, err := link.Hash(own); err != nil || actual != hash {
		return errors.Join(errors.New("it was damaged on the way"), err)
	}
	if err := store.CheckFormat(at.DB); err != nil { // a newer Berth is in use here
		return err
	}
	// The hash goes first and comes last, so that it never vouches for another file.
	_ = os.Remove(path + hashSuffix)
	if err := os.WriteFile(path+freshSuffix, nil, 0o600); err != nil {
		return err
	}
	if err := os.Rename(own, path); err != nil {
		return err
	}
	leftovers, _ := filepath.Glob(filepath.Join(filepath.Dir(path), ".berth-upload-*"))
	for _, file := range leftovers {
		if info, err := os.Stat(file); err == nil && time.Since(info.ModTime()) > time.Hour {
			_ = os.Remove(file)
		}
	}
	return atomicfile.Write(path+hashSuffix, []byte(hash+"\n"), 0o600)
}

// prepare has a host running that is fit for a link.
func prepare(ctx context.Context, at home.Home, binary string) error {
	if err := launch.PrivateDir(at.Run()); err != nil {
		return fmt.Errorf("cannot use %s as the data folder: %w", at.Dir, err)
	}
	if onNetwork(at.Dir) {
		return fmt.Errorf("%s is on a network file system, where a database is not safe: give the machine a home on a disk of its own", at.Dir)
	}
	from := os.Getenv(link.EnvFrom)
	_ = os.Unsetenv(link.EnvFrom)                 // which no terminal is to inherit
	if from != "" && from == link.Place(at.Dir) { // its host would be restarted under its own link, without end
		return errors.New("it is this very machine, whose terminals are here already")
	}
	repointAgent(at)
	c, err := client.New(client.Options{Binary: binary})
	if err != nil {
		return err
	}
	defer c.Close()
	_, err = os.Stat(binary + freshSuffix)
	upgraded := err == nil
	status, err := c.Status(ctx)
	_, knowsCallers := status.Collections["machines"] // an earlier host would take an agent for the person
	if status.Running && (upgraded || !knowsCallers) || status.KeeperPID != 0 && upgraded {
		if err = store.CheckFormat(at.DB); err == nil {
			err = c.Restart(ctx)
		}
	}
	if err == nil {
		_ = os.Remove(binary + freshSuffix)
		_, _ = c.Connect(ctx) // a host that can't start says so to each call, and `host start` must get through
	}
	return err
}

// repointAgent gives terminals a path to the forwarded ssh agent that outlasts this connection.
func repointAgent(at home.Home) {
	const variable = "SSH_AUTH_SOCK"
	socket, fixed := os.Getenv(variable), filepath.Join(at.Run(), "ssh-agent")
	if socket == "" || socket == fixed {
		return
	}
	draft := fmt.Sprint(fixed, ".", os.Getpid())
	if os.Symlink(socket, draft) == nil && os.Rename(draft, fixed) == nil {
		_ = os.Setenv(variable, fixed)
	}
}

// lingerWarning says that systemd will end this user's programs when the link closes, if it will.
func lingerWarning(ctx context.Context) string {
	me, err := user.Current()
	if err != nil || os.Getenv("XDG_SESSION_ID") == "" {
		return ""
	}
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	const login1 = "org.freedesktop.login1"
	kills, _ := exec.CommandContext(ctx, "busctl", "get-property", login1, "/org/freedesktop/login1", login1+".Manager", "KillUserProcesses").Output()
	if strings.TrimSpace(string(kills)) != "b true" {
		return ""
	}
	return fmt.Sprintf("It ends the programs of a login when that ends, and so would end your agents with the link. "+
		"Its administrator can add %s to KillExcludeUsers in logind.conf.", me.Username)
}
