// Package home knows where Berth keeps its files, and how its processes find each other there.
package home

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/adrg/xdg"
)

// Variables that Berth reads, and sets in every terminal.
const (
	EnvHome     = "BERTH_HOME"
	EnvTerminal = "BERTH_TERMINAL"
	EnvToken    = "BERTH_TOKEN"
)

// Home is one user's Berth. Its paths are absolute.
type Home struct {
	Dir     string
	Config  string
	DB      string
	Logs    string
	Output  string
	History string
	Crashes string
	// Env is what a child process needs in its environment to find the same Home.
	Env []string
}

// Find returns the Home that BERTH_HOME names, or else the one in the system's usual folders.
func Find() (Home, error) {
	if dir := os.Getenv(EnvHome); dir != "" {
		abs, err := filepath.Abs(dir)
		if err != nil {
			return Home{}, fmt.Errorf("cannot use %s=%q: %w", EnvHome, dir, err)
		}
		return At(abs), nil
	}
	h := At(filepath.Join(xdg.DataHome, "berth"))
	h.Config = filepath.Join(xdg.ConfigHome, "berth", "config.toml")
	h.Env = nil
	return h, nil
}

// At returns the Home that keeps everything under the absolute path dir.
func At(dir string) Home {
	return Home{
		Dir:     dir,
		Config:  filepath.Join(dir, "config.toml"),
		DB:      filepath.Join(dir, "berth.db"),
		Logs:    filepath.Join(dir, "logs"),
		Output:  filepath.Join(dir, "output"),
		History: filepath.Join(dir, "history"),
		Crashes: filepath.Join(dir, "crashes"),
		Env:     []string{EnvHome + "=" + dir},
	}
}

// Run is the folder of locks, addresses and tokens.
func (h Home) Run() string { return filepath.Join(h.Dir, "run") }
