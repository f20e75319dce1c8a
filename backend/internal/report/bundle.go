// Package report builds and explains the diagnostics bundle, a zip that is fit for a public bug
// report. Whatever enters a Bundle, from a data folder or from a zip, passes the allow-list first.
package report

import (
	"archive/zip"
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"slices"
	"time"

	"berth/backend/api"
)

// format changes only when an older Berth could no longer read a bundle.
const format = 1

// The files of a bundle.
const (
	manifestFile = "manifest.json"
	journalFile  = "journal.ndjson"
	crashesFile  = "crashes.json"
	settingsFile = "settings.json"
	reportFile   = "report.html"
)

// What a bundle may hold. The writer keeps within these, so the reader can refuse anything larger.
const (
	maxZipBytes      = 128 << 20
	maxJournalBytes  = 64 << 20
	maxEntries       = 200000
	maxEntryBytes    = 64 << 10
	maxCrashes       = 200
	maxCrashesBytes  = 8 << 20
	maxManifestBytes = 1 << 20
)

// Bundle is what is known about an installation, without any of its user's text.
type Bundle struct {
	manifest manifest
	settings settings
	journal  []api.Entry
	crashes  []crashed
	logs     map[string][]byte // by part
	machines map[int]*Bundle   // of other machines, by their numbers in the journal
}

type manifest struct {
	Format    int       `json:"format"`
	CreatedAt time.Time `json:"created_at"`
	// Versions has berth, go and system, and host and keeper if they were running.
	Versions    map[string]string         `json:"versions"`
	HostRunning bool                      `json:"host_running"`
	Collections map[string]api.Collection `json:"collections,omitempty"`
	Gaps        []gap                     `json:"gaps"`
}

// gap is something that could not be put in the bundle.
type gap struct {
	What  string `json:"what"`
	Error string `json:"error,omitempty"`
}

type crashed struct {
	Part      string    `json:"part"`
	At        time.Time `json:"at"`
	Count     int       `json:"count"`
	Cause     string    `json:"cause"`
	Stack     string    `json:"stack"`
	Journaled bool      `json:"journaled"`
}

// FileName is a name to save the bundle under.
func (b *Bundle) FileName() string {
	return api.BundleName(b.manifest.CreatedAt)
}

// AddMachines takes in the bundles of other machines: their journals and crashes, through the allow-list.
func (b *Bundle) AddMachines(all []api.MachineBundle) {
	b.machines = map[int]*Bundle{}
	for _, m := range all {
		if theirs, err := Read(bytes.NewReader(m.Data), int64(len(m.Data))); err == nil {
			b.machines[m.Number] = theirs
		}
	}
	if len(b.machines) < len(all) {
		b.manifest.Gaps = append(b.manifest.Gaps, gap{What: gapMachines})
	}
}

// Zip returns the bundle as a file.
func (b *Bundle) Zip() ([]byte, error) {
	var out bytes.Buffer
	var err error
	z := zip.NewWriter(&out)
	add := func(name string, write func(io.Writer) error) {
		if err != nil {
			return
		}
		var w io.Writer
		if w, err = z.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Deflate, Modified: b.manifest.CreatedAt}); err == nil {
			err = write(w)
		}
	}
	add(reportFile, b.writeHTML)
	add(manifestFile, asJSON(b.manifest))
	add(settingsFile, asJSON(b.settings))
	add(crashesFile, asJSON(b.crashes))
	add(journalFile, func(w io.Writer) error {
		enc := json.NewEncoder(w)
		for _, e := range b.journal {
			if err := enc.Encode(e); err != nil {
				return err
			}
		}
		return nil
	})
	for _, part := range slices.Sorted(maps.Keys(b.logs)) {
		add("logs/"+part+".log", func(w io.Writer) error {
			_, err := w.Write(b.logs[part])
			return err
		})
	}
	for _, number := range slices.Sorted(maps.Keys(b.machines)) {
		add(fmt.Sprintf("machines/%d.zip", number), func(w io.Writer) error {
			data, err := b.machines[number].Zip()
			if err == nil {
				_, err = w.Write(data)
			}
			return err
		})
	}
	if err = errors.Join(err, z.Close()); err != nil {
		return nil, fmt.Errorf("cannot build the bundle: %w", err)
	}
	return out.Bytes(), nil
}

func asJSON(v any) func(io.Writer) error {
	return func(w io.Writer) error {
		enc := json.NewEncoder(w)
		enc.SetIndent("", "  ")
		return enc.Encode(v)
	}
}

// Read opens a bundle from anyone, in bounded time and memory. It reads what Explain needs, and
// passes over the logs and the settings.
func Read(r io.ReaderAt, size int64) (*Bundle, error) {
	if size > maxZipBytes {
		return nil, fmt.Errorf("it is over %d MiB, which no bundle is", maxZipBytes>>20)
	}
	z, err := zip.NewReader(r, size)
	if err != nil {
		return nil, fmt.Errorf("it is not a whole zip file: %w", err)
	}
	b := &Bundle{crashes: []crashed{}} // or it would be written again as null, which is no list
	err = unpack(z, manifestFile, maxManifestBytes, func(r io.Reader) error { return json.NewDecoder(r).Decode(&b.manifest) })
	switch {
	case errors.Is(err, fs.ErrNotExist), err == nil && b.manifest.Format < 1:
		return nil, fmt.Errorf("it is not a Berth bundle: it has no %s with a format", manifestFile)
	case err != nil:
		return nil, err
	case b.manifest.Format > format:
		return nil, fmt.Errorf("a newer Berth wrote it (format %d); upgrade, or open the %s inside it", b.manifest.Format, reportFile)
	}
	b.manifest = allowManifest(b.manifest)
	if err := errors.Join(unpack(z, journalFile, maxJournalBytes, b.readJournal), unpack(z, crashesFile, maxCrashesBytes, b.readCrashes)); err != nil {
		return nil, err
	}
	return b, nil
}

// unpack can trust the declared size, because archive/zip fails a file that outgrows it.
func unpack(z *zip.Reader, name string, limit uint64, read func(io.Reader) error) error {
	i := slices.IndexFunc(z.File, func(f *zip.File) bool { return f.Name == name })
	if i < 0 {
		return fmt.Errorf("%s: %w", name, fs.ErrNotExist)
	}
	if z.File[i].UncompressedSize64 > limit {
		return fmt.Errorf("%s unpacks to over %d MiB", name, limit>>20)
	}
	f, err := z.File[i].Open()
	if err == nil {
		defer func() { _ = f.Close() }()
		if err = read(f); err == nil {
			_, err = io.Copy(io.Discard, f) // the checksum is compared at the end
		}
	}
	if err != nil {
		return fmt.Errorf("%s is damaged: %w", name, err)
	}
	return nil
}

func (b *Bundle) readJournal(r io.Reader) error {
	lines := bufio.NewScanner(r)
	lines.Buffer(nil, maxEntryBytes)
	for lines.Scan() {
		var e api.Entry
		if len(b.journal) == maxEntries {
			return fmt.Errorf("it has over %s entries", number(maxEntries))
		}
		if json.Unmarshal(lines.Bytes(), &e) != nil {
			return fmt.Errorf("line %d is not a journal entry", len(b.journal)+1)
		}
		b.journal = append(b.journal, allowEntry(e))
	}
	return lines.Err()
}

func (b *Bundle) readCrashes(r io.Reader) error {
	dec := json.NewDecoder(r)
	if open, err := dec.Token(); err != nil || open != json.Delim('[') {
		return errors.New("it is not a list")
	}
	for dec.More() {
		var c crashed
		if len(b.crashes) == maxCrashes {
			return fmt.Errorf("it has over %d crashes", maxCrashes)
		}
		if dec.Decode(&c) != nil {
			return fmt.Errorf("item %d is not a crash", len(b.crashes)+1)
		}
		b.crashes = append(b.crashes, allowCrash(c))
	}
	return nil
}
