package report

import (
	"archive/zip"
	"bytes"
	"compress/flate"
	"io"
	"strings"
	"testing"
	"unicode"
)

const goodManifest = `{"format":1}`

func pack(t testing.TB, manifest, journal, crashes string) []byte {
	t.Helper()
	var out bytes.Buffer
	z := zip.NewWriter(&out)
	for name, text := range map[string]string{manifestFile: manifest, journalFile: journal, crashesFile: crashes} {
		w, err := z.Create(name)
		if err != nil {
			t.Fatal(err)
		}
		_, _ = io.WriteString(w, text)
	}
	if err := z.Close(); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

// understated is a zip whose manifest declares 100 bytes and unpacks to 8 MiB.
func understated(t *testing.T) []byte {
	var packed, out bytes.Buffer
	deflate, _ := flate.NewWriter(&packed, flate.BestSpeed)
	_, _ = deflate.Write(bytes.Repeat([]byte(" "), 8<<20))
	_ = deflate.Close()
	z := zip.NewWriter(&out)
	w, err := z.CreateRaw(&zip.FileHeader{Name: manifestFile, Method: zip.Deflate, CompressedSize64: uint64(packed.Len()), UncompressedSize64: 100})
	if err != nil {
		t.Fatal(err)
	}
	_, _ = w.Write(packed.Bytes())
	_ = z.Close()
	return out.Bytes()
}

func TestBadBundleGetsAClearError(t *testing.T) {
	var empty bytes.Buffer
	_ = zip.NewWriter(&empty).Close()
	whole := zipped(t, build(storm()))
	for _, c := range []struct {
		want string
		data []byte
	}{
		{"not a whole zip", []byte("hello")},
		{"not a whole zip", whole[:len(whole)/2]},
		{"not a Berth bundle", empty.Bytes()},
		{"not a Berth bundle", pack(t, `{"name":"an extension"}`, "", "[]")},
		{"a newer Berth", pack(t, `{"format":2}`, "", "[]")},
		{"line 2 is not a journal entry", pack(t, goodManifest, "{}\n{", "[]")},
		{"crashes.json is damaged", pack(t, goodManifest, "", "{}")},
		{"unpacks to over 64 MiB", pack(t, goodManifest, strings.Repeat("\n", maxJournalBytes+1), "[]")},
		{"over 200,000 entries", pack(t, goodManifest, strings.Repeat("{}\n", maxEntries+1), "[]")},
		{"too long", pack(t, goodManifest, strings.Repeat(" ", maxEntryBytes+1), "[]")},
		{"over 200 crashes", pack(t, goodManifest, "", "["+strings.Repeat("{},", 1e5)+"{}]")},
		{"manifest.json is damaged: zip", understated(t)},
	} {
		if _, err := read(c.data); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

// check holds whatever was read to what `diagnostics show` promises: nothing that a terminal obeys.
func check(t *testing.T, data []byte) {
	var text string
	if b, err := read(data); err != nil {
		text = err.Error()
	} else {
		text = b.Explain()
		if err := b.writeHTML(io.Discard); err != nil {
			t.Fatal(err)
		}
	}
	if strings.ContainsFunc(text, func(r rune) bool { return r != '\n' && !unicode.IsPrint(r) }) {
		t.Errorf("control characters in %q", text)
	}
}

func FuzzReadZip(f *testing.F) {
	f.Add(pack(f, goodManifest, `{"kind":"crash"}`, "[]"))
	f.Fuzz(check)
}

func FuzzReadContents(f *testing.F) {
	files := unzip(f, zipped(f, build(storm())))
	f.Add(files[manifestFile], strings.Join(strings.Split(files[journalFile], "\n")[:7], "\n"), files[crashesFile])
	f.Add(`{"format":1,"versions":{"berth":"\u001b[2J"},"gaps":[{"what":"journal","error":"\u0007"}]}`,
		`{"kind":"remount.refused","terminal":"\u001b","count":9223372036854775807,"at":"1970-01-01T00:00:00Z","last_at":"2200-01-01T00:00:00Z"}`,
		`[{"part":"\u202e","at":"0001-01-01T00:00:00Z","count":-1,"stack":"\u001b @ a.go:1"}]`)
	f.Fuzz(func(t *testing.T, manifest, journal, crashes string) { check(t, pack(t, manifest, journal, crashes)) })
}
