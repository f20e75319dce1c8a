package worktree

import (
	"bytes"
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Git may convert line endings as it stores a file, so a snapshot does not say which the file had, and
// a checkout may give it others. This file keeps them through an undo.

// maxConvertedBytes bounds a file whose line endings are kept.
const maxConvertedBytes = 16 << 20

// converted returns those of paths whose line endings git may convert. It leaves out any with a filter,
// whose plain text must not be stored.
func (g Git) converted(ctx context.Context, c Checkout, paths []string) (converted []string, err error) {
	if len(paths) == 0 {
		return nil, nil
	}
	auto, _ := g.line(ctx, c.Root, "config", "--type=bool-or-str", "--get", "core.autocrlf") // it may be unset
	out, err := g.run(ctx, call{dir: c.Root, stdin: joinFields(paths), limit: maxListing}, "check-attr", "-z", "--stdin", "filter", "text", "eol", "crlf")
	if err != nil {
		return nil, err
	}
	given := func(value string) bool { return value != "unspecified" && value != "unset" }
	for f := range slices.Chunk(split(out, "\x00"), 12) { // path, attribute and value, four times
		if filter, text, eol, crlf := f[2], f[5], f[8], f[11]; !given(filter) && text != "unset" &&
			(auto == "true" || auto == "input" || given(text) || given(eol) || given(crlf)) {
			converted = append(converted, f[0])
		}
	}
	return converted, nil
}

// Verbatim stores, byte for byte, the uncommitted files that a snapshot has just converted. It returns
// their tree, or "" if there are none.
func (g Git) Verbatim(ctx context.Context, c Checkout, s Snapshot) (tree string, err error) {
	paths, err := g.converted(ctx, c, s.read)
	if err != nil {
		return "", err
	}
	paths = slices.DeleteFunc(paths, func(name string) bool { return !isSmallFile(filepath.Join(c.Root, name)) })
	if len(paths) == 0 {
		return "", nil
	}
	var lines strings.Builder
	for _, name := range paths {
		lines.WriteString(`"` + quoting.Replace(name) + "\"\n")
	}
	out, err := g.run(ctx, call{dir: c.Root, stdin: lines.String()}, "hash-object", "-w", "--no-filters", "--stdin-paths")
	if err != nil {
		return "", err
	}
	var sides []side
	for i, id := range split(out, "\n") {
		sides = append(sides, side{paths[i], "100644", id})
	}
	x, err := g.newIndex(ctx, c)
	if err != nil {
		return "", err
	}
	defer x.discard()
	if err := x.set(ctx, sides); err != nil {
		return "", err
	}
	return x.tree(ctx)
}

// quoting is what git reads between double quotes.
var quoting = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)

func isSmallFile(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.Mode().IsRegular() && info.Size() <= maxConvertedBytes
}

func withLF(text []byte) []byte { return bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")) }
func withCRLF(text []byte) []byte {
	return bytes.ReplaceAll(withLF(text), []byte("\n"), []byte("\r\n"))
}

// endings is what is known of the line endings that some files should get.
type endings struct {
	git      Git
	c        Checkout
	verbatim map[string]side
	indexed  map[string]indexedFile
}

// keepEndings mends the line endings of sides, which git has checked out into dir. verbatim may be "".
func (g Git) keepEndings(ctx context.Context, c Checkout, dir string, sides []side, verbatim string) error {
	byPath := map[string]side{}
	var paths []string
	for _, s := range sides {
		if isSmallFile(filepath.Join(dir, s.path)) {
			byPath[s.path], paths = s, append(paths, s.path)
		}
	}
	paths, err := g.converted(ctx, c, paths)
	if err != nil || len(paths) == 0 {
		return err
	}
	known := endings{git: g, c: c, indexed: g.indexedFiles(ctx, c)}
	if verbatim != "" {
		if known.verbatim, err = g.entries(ctx, c.Root, verbatim, paths...); err != nil {
			return err
		}
	}
	for _, name := range paths {
		text, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil {
			return err
		}
		if right := known.spell(ctx, byPath[name], text); !bytes.Equal(right, text) {
			if err := os.WriteFile(filepath.Join(dir, name), right, 0); err != nil {
				return err
			}
		}
	}
	return nil
}

// spell returns text with the endings that it is known to have had, or else with those of the file that it replaces.
func (e endings) spell(ctx context.Context, s side, text []byte) []byte {
	forms := [][]byte{text, withLF(text), withCRLF(text)}
	if kept := e.verbatim[s.path]; kept.path != "" && kept.exists() {
		if i := slices.IndexFunc(forms, func(form []byte) bool { return isBlob(form, kept.id) }); i >= 0 {
			return forms[i]
		}
		mixed, err := e.git.run(ctx, call{dir: e.c.Root}, "cat-file", "blob", kept.id)
		if err == nil && bytes.Equal(withLF([]byte(mixed)), withLF(text)) {
			return []byte(mixed)
		}
	}
	if indexed := e.indexed[s.path]; indexed.id == s.id {
		if i := slices.IndexFunc(forms, func(form []byte) bool { return len(form) == indexed.bytes }); i >= 0 {
			return forms[i]
		}
	}
	var present []byte
	if full := filepath.Join(e.c.Root, s.path); isSmallFile(full) {
		present, _ = os.ReadFile(full) // then git's own form will do
	}
	lines := bytes.Count(present, []byte("\n"))
	form := withLF(text)
	if 2*bytes.Count(present, []byte("\r\n")) > lines {
		form = withCRLF(text)
	}
	if lines > 0 && !bytes.Equal(form, text) && e.isStoredAs(ctx, s, form) {
		return form
	}
	return text
}

// isBlob reports whether id is git's for these bytes. That saves running a git for each file.
func isBlob(data []byte, id string) bool {
	object := append(fmt.Appendf(nil, "blob %d\x00", len(data)), data...)
	return id == fmt.Sprintf("%x", sha1.Sum(object)) || id == fmt.Sprintf("%x", sha256.Sum256(object))
}

// isStoredAs reports whether git would take a text for that very side.
func (e endings) isStoredAs(ctx context.Context, s side, text []byte) bool {
	id, _ := e.git.run(ctx, call{dir: e.c.Root, stdin: string(text), config: []string{"core.safecrlf=false"}}, "hash-object", "--stdin", "--path="+s.path)
	return id == fmt.Sprintln(s.id)
}

// An indexedFile is a file as git last saw it: what it stored, and its size on the disk.
type indexedFile struct {
	id    string
	bytes int
}

var debugEntry = regexp.MustCompile(`\d{6} ([0-9a-f]+) 0\t([^\x00]+)\x00(?:  .*\n)*?  size: (\d+)`)

// indexedFiles reads the checkout's own index. Git does not promise this format, so it may find none.
func (g Git) indexedFiles(ctx context.Context, c Checkout) map[string]indexedFile {
	out, _ := g.run(ctx, call{dir: c.Root, limit: maxListing}, "ls-files", "-z", "--stage", "--debug")
	all := map[string]indexedFile{}
	for _, m := range debugEntry.FindAllStringSubmatch(out, -1) {
		size, _ := strconv.Atoi(m[3])
		all[m[2]] = indexedFile{m[1], size}
	}
	return all
}
