package agent

import (
	"bufio"
	"io"
	"os"
	"time"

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

// read gives each line from that place on. A file that cannot be read has none.
func (from Transcript) read(each func(line []byte)) {
	if info, err := os.Stat(from.Path); err != nil || !info.Mode().IsRegular() {
		return
	}
	f, err := os.Open(from.Path)
	if err != nil {
		return
	}
	defer func() { _ = f.Close() }()
	lines := bufio.NewScanner(io.NewSectionReader(f, from.Offset, maxTranscript))
	lines.Buffer(nil, MaxPayload)
	for lines.Scan() {
		each(lines.Bytes())
	}
}

// awaitTranscript folds the last lines of a transcript into a T, again and again until that is whole or
// two seconds have passed. An agent may write down what a hook is about after the hook has begun.
func awaitTranscript[T any](path string, fold func(*T, []byte), whole func(T) bool) T {
	const tail = 4 << 20
	for deadline := time.Now().Add(2 * time.Second); ; time.Sleep(50 * time.Millisecond) {
		var folded T
		Transcript{path, max(transcriptEnd(path).Offset-tail, 0)}.read(func(line []byte) { fold(&folded, line) })
		if whole(folded) || time.Now().After(deadline) {
			return folded
		}
	}
}

// Count returns the tokens that the agent has written down since a place in its transcript.
func (a *Adapter) Count(from Transcript) (sum api.Tokens) {
	if a.code.count == nil {
		return sum
	}
	each := tally{}
	from.read(func(line []byte) { a.code.count(line, each) })
	for _, tokens := range each {
		sum.Input, sum.Output = sum.Input+tokens.Input, sum.Output+tokens.Output
	}
	return sum
}
