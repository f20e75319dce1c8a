package e2e

import (
	"path/filepath"
	"testing"

	"berth/backend/api"
	bt "berth/backend/internal/testkit/berthtest"
)

// openCrampedShop has its repository on a disk of 1 MiB, and all else on an ordinary one.
func openCrampedShop(t *testing.T) (s shop, disk string) {
	t.Parallel()
	disk, _ = filepath.EvalSymlinks(bt.SmallDisk(t, 1))
	s = openShop(t, "")
	s.sh(s.Dir, "cp -R . "+disk+"/shop")
	s.Dir = disk + "/shop"
	return s, disk
}

func TestALandingThatFillsTheDiskLeavesNoHalfOfAFile(t *testing.T) {
	s, _ := openCrampedShop(t)
	s.sh(s.Dir, "echo old | tee a >z; git add -A; git commit -qm Files")
	for _, name := range []string{"new", "z"} {
		s.workOn("fix-"+name, "echo new >a; yes | head -c 2000000 >"+name)
		s.expect(3, "could not move main.", "worktree", "land", "fix-"+name)
		if got := s.sh(s.Dir, "git status --porcelain; cat a z"); got != "old\nold" {
			t.Errorf("after %s the main folder has %.200q", name, got)
		}
	}
}

func TestAnUndoThatWouldFillTheDiskChangesNothing(t *testing.T) {
	s, disk := openCrampedShop(t)
	id := s.Must("new", "--", "cat")
	s.sh(s.Dir, "echo old >a; yes | head -c 500000 >big")
	s.Must("state", "working", "--from", id)
	s.sh(s.Dir, "echo new | tee a >big")
	s.Must("state", "done", "--from", id)
	turn := bt.JSON[[]api.Turn](s.Installed, "turns", id)[0].ID
	s.sh(disk, "head -c 500000 /dev/zero >filler")
	s.expect(1, "nothing was changed", "turn", "undo", turn)
	if got := s.sh(s.Dir, "cat a big; ls -A"); got != "new\nnew\n.env\n.git\n.gitignore\na\nbig" {
		t.Errorf("the folder has %.200q", got)
	}
	s.sh(disk, "rm filler")
	s.Must("turn", "undo", turn)
	if got := s.sh(s.Dir, "cat a; wc -c <big"); got != "old\n500000" {
		t.Errorf("with room again, the folder has %q", got)
	}
}
