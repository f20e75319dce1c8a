package term

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"berth/backend/api"
	"berth/backend/internal/screen"
)

func sampleFile() []byte {
	file := record{position{1, 40}, 20, 5, true, []byte("old \x1b[1mbold\r\n")}.appendTo(nil)
	file = record{position{1, 45}, 30, 6, false, []byte("first")}.appendTo(file)
	return record{position{2, 6}, 30, 6, false, []byte("second")}.appendTo(file)
}

func TestAFileCutAnywhereResumesWithoutGapOrRepeat(t *testing.T) {
	output := bytes.Repeat([]byte("0123456789"), 20)
	var file []byte
	for at := 0; at < len(output); at += 50 {
		file = record{position{1, int64(at + 50)}, 80, 24, false, output[at : at+50]}.appendTo(file)
	}
	for cut := range len(file) + 1 {
		var got []byte
		var at position
		found := scan(file[:cut], func(r record) { got, at = append(got, r.payload...), r.position })
		if !bytes.Equal(got, output[:at.offset]) || (found == whole) != (cut%(headerSize+50) == 0) || found == garbled {
			t.Fatalf("cut at %d: %q up to %+v, damage %d", cut, got, at, found)
		}
	}
}

// FuzzOutputFile loads any bytes, as they are and as a valid record's payload. What the first load
// shows, a second must show too: it was kept, or rewritten whole.
func FuzzOutputFile(f *testing.F) {
	f.Add(sampleFile(), false)
	f.Add(sampleFile()[:70], false)
	f.Add(append([]byte("junk"), sampleFile()...), false)
	f.Add([]byte("\x1b[?1049hwide 漢\x1b]0;unfinished"), true)
	f.Fuzz(func(t *testing.T, data []byte, asPayload bool) {
		if asPayload {
			data = append(record{position{1, 0}, 20, 5, true, data}.appendTo(nil), "torn"...)
		}
		path := filepath.Join(t.TempDir(), "1.out")
		if err := os.WriteFile(path, data, 0o600); err != nil {
			t.Fatal(err)
		}
		load := func(damaged func(string)) (text string) {
			term := New(Options{
				Path: path, Cols: 20, Rows: 5, Settings: api.TerminalSettings{Scrollback: 50, PersistOutput: true},
				Events: Events{FileDamaged: damaged, FileFailed: func(err error) { t.Error(err) }},
			})
			term.Screen(func(s *screen.Screen) { text = s.Text(true) })
			term.Close()
			term.Wait()
			return text
		}
		first := load(func(string) {})
		if second := load(func(string) { t.Error("the file is still damaged") }); second != first {
			t.Errorf("%q became %q", first, second)
		}
	})
}
