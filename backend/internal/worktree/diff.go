package worktree

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"berth/backend/api"
)

const maxDiffBytes = 512 << 10

// Diff returns the diff of one file of [Git.Changes]. Any other file has none.
func (g Git) Diff(ctx context.Context, c Checkout, uncommitted bool, path, oldPath string) (api.Diff, error) {
	var specs []string
	for i, p := range []string{path, oldPath} {
		if i > 0 && p == "" {
			continue
		}
		if !filepath.IsLocal(p) || strings.ContainsRune(p, 0) {
			return api.Diff{}, api.Errorf(api.CodeInvalid, "%q is not a path inside the repository", p)
		}
		specs = append(specs, ":(literal)"+p)
	}
	with, err := g.compare(ctx, c, uncommitted)
	if err != nil {
		return api.Diff{}, err
	}
	patch, err := g.run(ctx, call{dir: c.Root, limit: maxDiffBytes},
		slices.Concat(diffIndex, []string{"--patch", "--histogram", with.from, "--"}, specs)...)
	switch {
	case errors.Is(err, errTooMuch):
		return api.Diff{Omitted: api.OmitHuge}, nil
	case err != nil:
		return api.Diff{}, err
	case patch != "":
		return hunksOf(patch), nil
	}
	untracked, err := g.fields(ctx, c.Root, "ls-files", "-z", "--others", "--exclude-standard", "--", specs[0])
	if err != nil || !slices.Contains(untracked, path) {
		return api.Diff{}, err
	}
	root, err := os.OpenRoot(c.Root)
	if err != nil {
		return api.Diff{}, err
	}
	defer root.Close()
	return newFileDiff(readNew(root, path)), nil
}

// hunksOf drops a patch's headers. A file that became a link has two sets of them.
func hunksOf(patch string) api.Diff {
	var b strings.Builder
	inHunk, changed := false, 0
	for line := range strings.Lines(patch) {
		switch {
		case strings.HasPrefix(line, "@@"):
			inHunk = true
		case strings.HasPrefix(line, "diff "):
			inHunk = false
		case !inHunk && strings.HasPrefix(line, "Binary files "):
			return api.Diff{Omitted: api.OmitBinary}
		case line == "\n":
			line = " \n" // diff.suppressBlankEmpty
		case inHunk && (line[0] == '+' || line[0] == '-'):
			changed++
		}
		if inHunk {
			b.WriteString(line)
		}
	}
	if changed > hugeLines {
		return api.Diff{Omitted: api.OmitHuge}
	}
	return api.Diff{Hunks: b.String()}
}

func newFileDiff(text []byte, omitted api.Omission) api.Diff {
	lines := countLines(text)
	switch {
	case lines == 0:
		return api.Diff{Omitted: omitted}
	case lines > hugeLines || len(text) > maxDiffBytes:
		return api.Diff{Omitted: api.OmitHuge}
	}
	var b strings.Builder
	fmt.Fprintf(&b, "@@ -0,0 +1,%d @@\n", lines)
	for line := range strings.Lines(string(text)) {
		b.WriteString("+" + line)
	}
	if text[len(text)-1] != '\n' {
		b.WriteString("\n\\ No newline at end of file\n")
	}
	return api.Diff{Hunks: b.String()}
}
