package worktree

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"berth/backend/api"
)

// lineRange is count lines from start on. If count is 0, it lies just before the line start.
type lineRange struct{ start, count int }

type hunk struct {
	old, new lineRange
	oldText  string
}

var hunkHeader = regexp.MustCompile(`^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@`)

func parseRange(start, count string) (r lineRange) {
	r.start, _ = strconv.Atoi(start)
	r.count, _ = strconv.Atoi(cmp.Or(count, "1"))
	if r.count == 0 {
		r.start++
	}
	return r
}

// parseHunks reads the diff of one file.
func parseHunks(diff string) (hunks []hunk) {
	var old []string
	var last byte
	end := func() {
		if len(hunks) > 0 {
			hunks[len(hunks)-1].oldText, old = strings.Join(old, ""), nil
		}
	}
	for line := range strings.Lines(diff) {
		switch m := hunkHeader.FindStringSubmatch(line); {
		case m != nil:
			end()
			hunks = append(hunks, hunk{old: parseRange(m[1], m[2]), new: parseRange(m[3], m[4])})
		case len(hunks) == 0: // a header
		case line[0] == ' ' || line[0] == '-':
			old = append(old, line[1:])
		case line[0] == '\\' && last != '+': // the line before has no end
			old[len(old)-1] = strings.TrimSuffix(old[len(old)-1], "\n")
		}
		last = line[0]
	}
	end()
	return hunks
}

// withoutHunk returns a file as f.To has it, but for one hunk. whole is the file without any.
func (g Git) withoutHunk(ctx context.Context, c Checkout, f Change, number int, whole []side) ([]side, error) {
	diff, err := g.Diff(ctx, c, f)
	if err != nil {
		return nil, err
	}
	hunks := parseHunks(diff.Hunks)
	if number < 1 || number > len(hunks) {
		return nil, api.Errorf(api.CodeInvalid, "the diff of %q has no hunk %d", f.Path, number)
	}
	entries, err := g.entries(ctx, c.Root, f.To, f.Path)
	if err != nil {
		return nil, err
	}
	was, is := whole[len(whole)-1], entries[f.Path]
	if !was.exists() || !is.exists() || was.mode == modeLink || is.mode == modeLink {
		return whole, nil
	}
	text, err := g.Text(ctx, c, f.To, f.Path)
	if err != nil {
		return nil, err
	}
	h := hunks[number-1]
	lines := slices.Replace(slices.Collect(strings.Lines(text)), h.new.start-1, h.new.start-1+h.new.count, h.oldText)
	id, err := g.run(ctx, call{dir: c.Root, stdin: strings.Join(lines, "")}, "hash-object", "-w", "--no-filters", "--stdin")
	is.id = strings.TrimSpace(id)
	return []side{is}, err
}
