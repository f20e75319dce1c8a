package agent

import (
	"path/filepath"
	"slices"
	"testing"

	"berth/backend/internal/launch"
)

func TestAnAgentBehindAnUnknownBatchFileStartsUnwired(t *testing.T) {
	bin := t.TempDir()
	if err := refresh(filepath.Join(bin, "codex.cmd"), "@echo off\r\nvolta run %~n0 %*\r\n"); err != nil {
		t.Fatal(err)
	}
	k, env := Kit{t.TempDir(), `C:\berth.exe`}, []string{"PATH=" + bin, "USERPROFILE=" + t.TempDir()}
	c, start, err := k.Wire(Builtin().Find("codex"), Command{Argv: []string{"codex", "--search"}, Env: env}, "")
	if err == nil {
		_, _, err = launch.Resolve(c.Argv, c.Dir, c.Env)
	}
	if err != nil || start.Unwired != unwiredBatch || start.Hooks || !slices.Equal(c.Argv[1:], []string{"--search"}) {
		t.Errorf("it starts as %q, %+v: %v", c.Argv, start, err)
	}
}
