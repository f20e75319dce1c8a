package worktree

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"berth/backend/api"
)

const maxDiffBytes = 512 << 10

// CheckPaths says that one of paths, which come from a request, is not inside a checkout.
func CheckPaths(paths ...string) error {
	for _, path := range paths {
		if !filepath.IsLocal(path) || strings.ContainsRune(path, 0) {
			return api.Errorf(api.CodeInvalid, "%.1000q is not a path inside the repository", path)
		}
	}
	return nil
}

// A Change names one file's difference between two trees.
type Change struct {
	From, To      string
	Path, OldPath string // OldPath is "" unless it was renamed
}

func (f Change) check() error {
	return cmp.Or(CheckStates(f.From, f.To), CheckPaths(f.Path, cmp.Or(f.OldPath, f.Path)))
}

// Diff returns the diff of one file. One that has not changed has none.
func (g Git) Diff(ctx context.Context, c Checkout, f Change) (api.Diff, error) {
	if err := f.check(); err != nil {
		return api.Diff{}, err
	}
	specs := literal(f.Path, cmp.Or(f.OldPath, f.Path))
	// A file may have been a folder, or have become one.
	specs = append(specs, ":(exclude,literal)"+f.Path+"/")
	patch, err := g.diffTree(ctx, c.Root, maxDiffBytes, slices.Concat([]string{withRenames, "--patch", f.From, f.To, "--"}, specs)...)
	if errors.Is(err, errTooMuch) {
		return api.Diff{Omitted: api.OmitHuge}, nil
	}
	return hunksOf(patch), err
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

// Text returns a file as a tree has it.
func (g Git) Text(ctx context.Context, c Checkout, tree, path string) (string, error) {
	if err := cmp.Or(CheckStates(tree), CheckPaths(path)); err != nil {
		return "", err
	}
	text, err := g.run(ctx, call{dir: c.Root, limit: hugeBytes}, "cat-file", "blob", tree+":"+path)
	if errors.Is(err, errTooMuch) {
		return "", api.Errorf(api.CodeRefused, "%q is over the limit of %d MiB", path, hugeBytes>>20)
	}
	return text, err
}

// maxPatchBytes bounds a Patch.
const maxPatchBytes = 64 << 20

// Patch returns the difference of two trees as a patch that git can apply, without some paths.
func (g Git) Patch(ctx context.Context, repository, from, to string, without []string) ([]byte, error) {
	args := []string{withRenames, "--patch", "--binary", from, to, "--"}
	for _, path := range without {
		args = append(args, ":(exclude,literal)"+path)
	}
	patch, err := g.outside(repository).diffTree(ctx, repository, maxPatchBytes, args...)
	if errors.Is(err, errTooMuch) {
		return nil, api.Errorf(api.CodeRefused, "the patch is over the limit of %d MiB: `git diff %s %s` prints it", maxPatchBytes>>20, from, to)
	}
	return []byte(patch), err
}
