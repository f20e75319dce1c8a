//go:build unix

package config

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func TestAProjectFileThatIsALinkOrAPipeIsNotRead(t *testing.T) {
	secret := filepath.Join(t.TempDir(), "secret")
	if err := os.WriteFile(secret, []byte("KEY=hunter2\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for name, create := range map[string]func(string) error{
		"link":   func(path string) error { return os.Symlink(secret, path) },
		"pipe":   func(path string) error { return syscall.Mkfifo(path, 0o600) },
		"folder": func(path string) error { return os.Mkdir(path, 0o700) },
	} {
		root := t.TempDir()
		if err := create(filepath.Join(root, ProjectFile)); err != nil {
			t.Fatal(err)
		}
		if _, err := LoadProject(root); err == nil || !strings.HasSuffix(err.Error(), "must be a plain file") {
			t.Errorf("a %s: got %v", name, err)
		}
	}
}

func TestPollingDoesNotWaitForAPipe(t *testing.T) {
	path := filepath.Join(t.TempDir(), "config.toml")
	check(t, syscall.Mkfifo(path, 0o600))
	stop, err := poll(path, func() {})
	check(t, err)
	stop()
}
