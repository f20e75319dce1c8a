package editor

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"berth/backend/api"
)

func folderWith(t *testing.T, names ...string) string {
	t.Helper()
	dir := t.TempDir()
	for _, name := range names {
		if err := os.WriteFile(filepath.Join(dir, name), nil, 0o755); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestTheFileIsOneArgumentOfAnEditor(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the rows assume a system that may lack a display")
	}
	const file = "/src/a b; $(c) {line}.sh"
	path := "PATH=" + folderWith(t, "code", "nano", "vim", "true")
	for _, c := range []struct {
		command, env string
		want         []string
		inTerminal   bool
	}{
		{"", "DISPLAY=:0", []string{"code", "--goto", file + ":7:1"}, false},
		{"", "", []string{"nano", "+7", file}, true},
		{"", "DISPLAY=:0 EDITOR=vim", []string{"vim", "+7", file}, true},
		{"", "EDITOR=true VISUAL=code", []string{"nano", "+7", file}, true},
		{"/opt/bin/nvim -R", "", []string{"/opt/bin/nvim", "-R", "+7", file}, true},
		{"mine", "", []string{"mine", file}, false},
		{`"C:\My Tools\ed.exe" -n{line} {file}`, "", []string{`C:\My Tools\ed.exe`, "-n7", file}, false},
	} {
		argv, inTerminal, err := Command(api.EditorSettings{Command: c.command}, append(strings.Fields(c.env), path), file, 7, 0)
		if err != nil || !slices.Equal(argv, c.want) || inTerminal != c.inTerminal {
			t.Errorf("%q with %q: %q, %v, %v", c.command, c.env, argv, inTerminal, err)
		}
	}
	if argv, _, err := Command(api.EditorSettings{}, []string{"PATH=" + folderWith(t, "xdg-open")}, file, 1, 1); err == nil {
		t.Errorf("without an editor, got %q", argv)
	}
}

func TestLocateFindsRegularFilesOnly(t *testing.T) {
	here, root := folderWith(t, "x.go", "-rf"), folderWith(t, "x.go", "y.go")
	for path, want := range map[string]string{
		"x.go": filepath.Join(here, "x.go"), "./y.go": filepath.Join(root, "y.go"), "b/y.go": filepath.Join(root, "y.go"),
		"-rf": filepath.Join(here, "-rf"), filepath.Join(root, "x.go"): filepath.Join(root, "x.go"),
		".": "", "": "", "z.go": "", os.DevNull: "", "x.go\x00": "",
	} {
		if got, err := Locate(path, here, root); got != want || (err == nil) != (want != "") {
			t.Errorf("%q gave %q, %v", path, got, err)
		}
	}
}
