package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"berth/backend/internal/testkit/berthtest"
)

// The output file is rewritten twice while this is printed. What comes back from it must be whole.
func TestFloodedFileStaysBoundedAndGivesBackItsScrollback(t *testing.T) {
	berthtest.NeedUnix(t)
	const lines, bound = 400000, 40 << 20
	dir := filepath.Join(t.TempDir(), "data")
	b := berthtest.InstallAt(t, dir, "")
	id := b.Must("new", "--", "awk", fmt.Sprintf(`BEGIN { for (i = 1; i <= %d; i++) printf "%%0110d\n", i }`, lines))
	b.Must("wait", id, "--exit")
	b.Must("host", "stop")
	info, err := os.Stat(filepath.Join(dir, "output", id+".out"))
	if err != nil || info.Size() > bound {
		t.Fatalf("the file is %+v: %v", info, err)
	}
	kept := strings.Fields(b.Must("read", id, "--all"))
	if len(kept) < 10000 {
		t.Fatalf("%d lines came back", len(kept))
	}
	for i, line := range kept {
		if n, _ := strconv.Atoi(line); n != lines-len(kept)+i+1 {
			t.Fatalf("line %d of %d is %s", i, len(kept), line)
		}
	}
}
