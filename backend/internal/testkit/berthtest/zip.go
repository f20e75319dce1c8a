package berthtest

import (
	"archive/zip"
	"io/fs"
)

// Unzip returns the text of each file in a zip file, by name.
func Unzip(t TB, path string) map[string]string {
	t.Helper()
	z, err := zip.OpenReader(path)
	if err != nil {
		t.Fatalf("open %s: %v", path, err)
	}
	defer func() { _ = z.Close() }()
	files := map[string]string{}
	for _, f := range z.File {
		data, err := fs.ReadFile(z, f.Name)
		if err != nil {
			t.Fatalf("read %s: %v", path, err)
		}
		files[f.Name] = string(data)
	}
	return files
}
