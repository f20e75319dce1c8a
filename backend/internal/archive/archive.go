// Package archive is the file that holds one closed terminal. It is written once, and is a zip of:
//
//	summary.json  what a list shows
//	sieve         which short runs of bytes the text and the talk hold, so that a search can pass it over
//	talk.json     its row, its agent's record, its turns and its messages
//	text          its output as plain text
//	output        its output as an output file, for reopening it
//
// The last three are compressed with MinLZ, which reads many times faster than zip's own Deflate.
package archive

import (
	"archive/zip"
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"

	"github.com/minio/minlz"

	"berth/backend/api"
	"berth/backend/internal/atomicfile"
	"berth/backend/internal/store"
)

// Talk is all that is kept of a terminal beside its output.
type Talk struct {
	Row      store.Row       `json:"row"`
	Cols     int             `json:"cols"`
	Rows     int             `json:"rows"`
	Record   json.RawMessage `json:"record"`
	Turns    []store.Turn    `json:"turns"`
	Messages []store.Message `json:"messages"`
}

// Write makes the file, and returns its size.
func Write(path string, summary api.Closed, talk Talk, text string, output []byte) (size int64, err error) {
	texts := []string{text}
	for _, turn := range talk.Turns {
		texts = append(texts, turn.Prompt, turn.Final)
	}
	for _, m := range talk.Messages {
		texts = append(texts, m.Text)
	}
	summaryJSON, _ := json.Marshal(summary)
	talkJSON, _ := json.Marshal(talk)

	var file bytes.Buffer
	z := zip.NewWriter(&file)
	add := func(name string, data []byte) { // a buffer takes all
		w, _ := z.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Store})
		_, _ = w.Write(data)
	}
	add("summary.json", summaryJSON)
	add("sieve", newSieve(texts))
	add("talk.json", pack(talkJSON))
	add("text", pack([]byte(text)))
	add("output", pack(output))
	_ = z.Close()
	return int64(file.Len()), atomicfile.Write(path, file.Bytes(), 0o600)
}

const blockSize = 256 << 10

func pack(data []byte) []byte {
	var packed bytes.Buffer
	w := minlz.NewWriter(&packed, minlz.WriterConcurrency(1), minlz.WriterBlockSize(blockSize))
	_, _ = w.Write(data)
	_ = w.Close()
	return packed.Bytes()
}

// File is an archive that is open for reading.
type File struct {
	file  *os.File
	parts map[string]*io.SectionReader
}

// Open opens the file at path.
func Open(path string) (_ *File, err error) {
	f := &File{parts: map[string]*io.SectionReader{}}
	if f.file, err = os.Open(path); err != nil {
		return nil, err
	}
	if err := f.findParts(); err != nil {
		f.Close()
		return nil, f.damaged(err)
	}
	return f, nil
}

func (f *File) findParts() error {
	info, err := f.file.Stat()
	if err != nil {
		return err
	}
	z, err := zip.NewReader(f.file, info.Size())
	if err != nil {
		return err
	}
	for _, part := range z.File {
		at, err := part.DataOffset()
		if err != nil {
			return err
		}
		f.parts[part.Name] = io.NewSectionReader(f.file, at, int64(part.CompressedSize64))
	}
	for _, name := range []string{"summary.json", "sieve", "talk.json", "text", "output"} {
		if f.parts[name] == nil || f.parts[name].Size() == 0 && name == "sieve" {
			return errors.New("it lacks " + name)
		}
	}
	return nil
}

// Close closes the file.
func (f *File) Close() { _ = f.file.Close() }

func (f *File) damaged(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s is damaged: %w", f.file.Name(), err)
}

func (f *File) part(name string) io.Reader {
	return io.NewSectionReader(f.parts[name], 0, f.parts[name].Size())
}

func (f *File) unpack(name string) io.Reader {
	return minlz.NewReader(f.part(name), minlz.ReaderMaxBlockSize(blockSize))
}

// Summary returns what a list shows.
func (f *File) Summary() (summary api.Closed, err error) {
	err = json.NewDecoder(f.part("summary.json")).Decode(&summary)
	return summary, f.damaged(err)
}

// Talk returns all but the output.
func (f *File) Talk() (talk Talk, err error) {
	err = json.NewDecoder(f.unpack("talk.json")).Decode(&talk)
	return talk, f.damaged(err)
}

// Output returns the contents of an output file.
func (f *File) Output() ([]byte, error) {
	output, err := io.ReadAll(f.unpack("output"))
	return output, f.damaged(err)
}

// EachLine gives each line of the text, without its end. take must not keep it.
func (f *File) EachLine(take func(line []byte)) error {
	lines := bufio.NewScanner(f.unpack("text"))
	lines.Buffer(make([]byte, 64<<10), math.MaxInt)
	for lines.Scan() {
		take(lines.Bytes())
	}
	return f.damaged(lines.Err())
}
