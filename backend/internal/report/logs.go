package report

import (
	"bytes"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// maxLogBytes is how much of the end of each part's log is read.
const maxLogBytes = 4 << 20

// readLog returns the allowed part of a log and of its rotated siblings, oldest line first.
func readLog(dir, part string) []byte {
	entries, _ := os.ReadDir(dir)
	var pieces [][]byte
	room := int64(maxLogBytes)
	// "host.log" sorts after every "host-TIME.log", so backwards is newest first.
	for _, e := range slices.Backward(entries) {
		name := e.Name()
		if room > 0 && (name == part+".log" || strings.HasPrefix(name, part+"-") && strings.HasSuffix(name, ".log")) {
			piece := tail(filepath.Join(dir, name), room)
			pieces, room = append(pieces, piece), room-int64(len(piece))
		}
	}
	var out bytes.Buffer
	enc := json.NewEncoder(&out)
	for _, piece := range slices.Backward(pieces) {
		for line := range bytes.Lines(piece) {
			var fields map[string]any
			if json.Unmarshal(line, &fields) != nil {
				continue // torn, or not zap's
			}
			if fields = allowLogLine(fields); len(fields) > 0 {
				_ = enc.Encode(fields) // allowed values always encode
			}
		}
	}
	return out.Bytes()
}

// tail returns as much as can be read of a file's last n bytes.
func tail(path string, n int64) []byte {
	f, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer func() { _ = f.Close() }()
	info, err := f.Stat()
	if err != nil {
		return nil
	}
	data, _ := io.ReadAll(io.NewSectionReader(f, max(info.Size()-n, 0), n))
	return data
}
