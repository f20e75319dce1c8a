package worktree

import "testing"

func TestALineIsFollowedAndNeverMistakenForItsTwin(t *testing.T) {
	repo := newRepo(t)
	twins := []string{"line 5\n", "return nil\n", "line 23\n", "return nil\n"}
	repo.write("f.go", numbered(30, twins...))
	start := Place{repo.snap().Tree, "f.go", 23}
	for name, c := range map[string]struct {
		path, text string
		line       int
		found      bool
	}{
		"unchanged":                     {"f.go", numbered(30, twins...), 23, true},
		"its twin takes its old number": {"f.go", numbered(18, "line", "new") + numbered(30, twins...), 41, true},
		"lines above go":                {"f.go", numbered(30, append(twins, "line 1\n", "", "line 2\n", "")...), 21, true},
		"a line comes just after":       {"f.go", numbered(30, append(twins, "line 24\n", "new\nline 24\n")...), 23, true},
		"a line comes just before":      {"f.go", numbered(30, append(twins, "line 22\n", "line 22\nnew\n")...), 24, true},
		"indented":                      {"f.go", numbered(30, twins[0], twins[1], twins[2], "\treturn nil\n"), 23, true},
		"renamed":                       {"g.go", "new\n" + numbered(30, twins...), 24, true},
		"rewritten":                     {"f.go", "new\n" + numbered(30, twins[0], twins[1], twins[2], "return err\n"), 24, false},
		"the file goes":                 {"other", "x\n", 23, false},
	} {
		repo.unlink("f.go")
		repo.write(c.path, c.text)
		at, found, err := repo.Follower(repo.checkout()).Follow(t.Context(), start, repo.snap().Tree)
		if err != nil || found != c.found || at.Line != c.line || found && at.Path != c.path {
			t.Errorf("%s: %s:%d, found %v, %v", name, at.Path, at.Line, found, err)
		}
		repo.unlink(c.path)
	}
}
