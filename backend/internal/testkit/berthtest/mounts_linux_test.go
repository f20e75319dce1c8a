package berthtest

import (
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestAHungFolderHoldsItsCallersUntilItIsMended(t *testing.T) {
	dir := t.TempDir()
	file := filepath.Join(dir, "file")
	if err := os.WriteFile(file, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	mend := Hang(t, dir)
	answers := make(chan error, 2)
	for _, path := range []string{dir, file} {
		go func() {
			_, err := os.Stat(path)
			answers <- err
		}()
	}
	select {
	case err := <-answers:
		t.Fatalf("the folder answered: %v", err)
	case <-time.After(200 * time.Millisecond):
	}
	mend()
	<-answers
	<-answers
	if _, err := os.Stat(file); err != nil {
		t.Errorf("what the folder held is not back: %v", err)
	}
}
