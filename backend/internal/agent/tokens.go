package agent

import (
	"bufio"
	"io"
	"os"

	"berth/backend/api"
)

// maxTranscript is how much of a transcript is read for one turn.
const maxTranscript = 256 << 20

// Transcript is a place in the file in which an agent writes its conversation down.
type Transcript struct {
	Path   string `json:"path,omitempty"`
	Offset int64  `json:"offset,omitempty"`
}

// transcriptEnd is where the turn that begins now will be written. The file may not be there yet.
func transcriptEnd(path string) Transcript {
	if info, err := os.Stat(path); err == nil {
		return Transcript{path, info.Size()}
	}
	return Transcript{Path: path}
}

// A tally has the tokens of each message, which a transcript may give more than once.
type tally map[string]api.Tokens

// Count returns the tokens that the agent has written down since a place in its transcript.
func (a *Adapter) Count(from Transcript) (sum api.Tokens) {
	if info, err := os.Stat(from.Path); a.code.count == nil || err != nil || !info.Mode().IsRegular() {
		return sum
	}
	f, err := os.Open(from.Path)
	if err != nil {
		return sum
	}
	defer func() { _ = f.Close() }()
	each := tally{}
	lines := bufio.NewScanner(io.NewSectionReader(f, from.Offset, maxTranscript))
	lines.Buffer(nil, MaxPayload)
	for lines.Scan() {
		a.code.count(lines.Bytes(), each)
	}
	for _, tokens := range each {
		sum.Input, sum.Output = sum.Input+tokens.Input, sum.Output+tokens.Output
	}
	return sum
}
