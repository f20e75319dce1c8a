package link

import (
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"time"
)

// Binaries are the builds of berth that can be put on a machine.
type Binaries struct {
	// Own is this berth. The static ones, berth-linux-amd64 and berth-linux-arm64, lie in one of staticFolders.
	Own string

	mu    sync.Mutex
	known map[string]executable // by path
}

type executable struct {
	path, hash string
	size       int64
	modified   time.Time
}

// staticFolders, from that of berth, are where the packages for Windows, Linux and macOS have the static builds.
var staticFolders = []string{".", "../lib/berth", "../Resources"}

var architectures = map[string]string{"x86_64": "amd64", "amd64": "amd64", "aarch64": "arm64", "arm64": "arm64"}

// find returns the build for what "uname -sm" prints.
func (b *Binaries) find(system string) (executable, bool) {
	kernel, machine, _ := strings.Cut(strings.ToLower(system), " ")
	architecture := architectures[machine]
	if kernel == "linux" && architecture != "" {
		for _, dir := range staticFolders {
			if static, found := b.read(filepath.Join(filepath.Dir(b.Own), dir, "berth-linux-"+architecture)); found {
				return static, true
			}
		}
	}
	if kernel == runtime.GOOS && architecture == runtime.GOARCH {
		return b.read(b.Own)
	}
	return executable{}, false
}

// hashes returns those of all that find may give.
func (b *Binaries) hashes() (all []string) {
	for _, system := range []string{"linux amd64", "linux arm64", "darwin " + runtime.GOARCH} {
		if found, ok := b.find(system); ok {
			all = append(all, found.hash)
		}
	}
	return all
}

func (b *Binaries) read(path string) (executable, bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	info, err := os.Stat(path)
	if err != nil {
		return executable{}, false
	}
	if known := b.known[path]; known.size == info.Size() && known.modified.Equal(info.ModTime()) {
		return known, true
	}
	hash, err := Hash(path)
	if err != nil {
		return executable{}, false
	}
	if b.known == nil {
		b.known = map[string]executable{}
	}
	b.known[path] = executable{path, hash, info.Size(), info.ModTime()}
	return b.known[path], true
}

// Hash returns a file's SHA-256.
func Hash(path string) (string, error) {
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer f.Close()
	h := sha256.New()
	_, err = io.Copy(h, f)
	return fmt.Sprintf("%x", h.Sum(nil)), err
}
