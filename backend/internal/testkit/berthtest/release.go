package berthtest

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
)

// ReleaseCommit is the release that today's Berth keeps its promises to.
const ReleaseCommit = "2991aa8"

// ReleaseVersion is the version that the binary from [Release] gives.
const ReleaseVersion = "0.1.0"

var release struct {
	once sync.Once
	dir  string
	err  error
}

// Release returns the berth that BERTH_RELEASE_BIN names, or else one built from ReleaseCommit. It
// skips the test where git lacks that commit.
func Release(t testing.TB) string {
	t.Helper()
	NeedUnix(t)
	if path := os.Getenv("BERTH_RELEASE_BIN"); path != "" {
		return path
	}
	if out, err := exec.Command("git", "cat-file", "-e", ReleaseCommit+"^{commit}").CombinedOutput(); err != nil {
		t.Skipf("the release, commit %s, is not in this checkout's history: %v: %s", ReleaseCommit, err, out)
	}
	release.once.Do(func() {
		if release.dir, release.err = os.MkdirTemp("", "berth-release"); release.err != nil {
			return
		}
		const script = `git -C "$(git rev-parse --show-toplevel)" archive "$1" | tar -x -C "$2" && cd "$2" &&
			go build -buildvcs=false -ldflags "-X berth/backend/api.Version=$3" -o berth ./backend/cmd/berth`
		if out, err := exec.Command("sh", "-c", script, "sh", ReleaseCommit, release.dir, ReleaseVersion).CombinedOutput(); err != nil {
			release.err = fmt.Errorf("build the release: %w\n%s", err, out)
		}
	})
	if release.err != nil {
		t.Fatal(release.err)
	}
	return filepath.Join(release.dir, "berth")
}
