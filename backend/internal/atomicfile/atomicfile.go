// Package atomicfile replaces a file in one step, so that a reader, a full disk or a crash finds
// the old contents or the new.
package atomicfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

const draftPrefix = ".berth-"

// IsDraft reports whether a file's name is that of one which Write had yet to put in its place.
func IsDraft(name string) bool { return strings.HasPrefix(name, draftPrefix) }

// Write makes path a file that holds data. Its folder must exist.
func Write(path string, data []byte, mode fs.FileMode) error {
	f, err := os.CreateTemp(filepath.Dir(path), draftPrefix+"*")
	if err != nil {
		return err
	}
	_, err = f.Write(data)
	err = errors.Join(err, f.Sync(), f.Close(), os.Chmod(f.Name(), mode))
	if err == nil {
		err = os.Rename(f.Name(), path)
	}
	if err != nil {
		_ = os.Remove(f.Name())
	}
	return err
}
