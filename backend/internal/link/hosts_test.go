package link

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestTheNamesOfAnSSHConfigAreListedAsPeopleWriteThem(t *testing.T) {
	dir := filepath.Join(t.TempDir(), ".ssh")
	for name, text := range map[string]string{
		"config":        "\ufeffHost build gpu-1 # two\r\n  HostName 10.0.0.1\r\nInclude conf.d/* ~/more\r\nHost *.lan !no g?\n#Host old\nhost=last\nMatch host x\n",
		"conf.d/a file": "\tHOST \"work\" build\nInclude config\n",
		"../more":       "Host more",
	} {
		path := filepath.Join(dir, name)
		_ = os.MkdirAll(filepath.Dir(path), 0o700)
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if got := ConfiguredHosts(dir); !slices.Equal(got, []string{"build", "gpu-1", "work", "more", "last"}) {
		t.Errorf("got %q", got)
	}
	if got := ConfiguredHosts(t.TempDir()); len(got) != 0 {
		t.Errorf("without a config: %q", got)
	}
}
