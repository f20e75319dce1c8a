package machines

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"os"
	"path/filepath"
	"sync"
	"time"

	"berth/backend/api"
	"berth/backend/internal/folder"
	"berth/backend/internal/pathname"
)

const (
	partBytes = 4 << 20
	// partTries lets an upload outlast a link that breaks and is made again at once.
	partTries = 3
	// bundlePatience keeps a silent machine from holding up a bundle.
	bundlePatience = 5 * time.Second
)

// Upload copies a file to a machine, and returns its path there.
func (s *Service) Upload(ctx context.Context, r api.UploadRequest) (saved api.SavedPaste, _ error) {
	path := pathname.Raw(r.Path)
	info, err := folder.Stat(path)
	switch {
	case err != nil:
		return saved, api.Errorf(api.CodeNotFound, "cannot upload it: %v", err)
	case !info.Mode().IsRegular():
		return saved, api.Errorf(api.CodeInvalid, "%s is not a file, and only files are uploaded", r.Path)
	case info.Size() > api.MaxUploadBytes:
		return saved, api.Errorf(api.CodeInvalid, "%s is over the limit of %d GiB for an upload", r.Path, api.MaxUploadBytes>>30)
	}
	f, err := os.Open(path)
	if err != nil {
		return saved, api.Errorf(api.CodeInvalid, "cannot upload it: %v", err)
	}
	defer f.Close()
	part := api.FilePart{Key: rand.Text(), Name: filepath.Base(r.Path), Executable: info.Mode()&0o100 != 0}
	for buffer := make([]byte, partBytes); !part.Last; part.Offset += int64(len(part.Data)) {
		n, err := f.ReadAt(buffer, part.Offset)
		part.Data, part.Last = buffer[:n], errors.Is(err, io.EOF)
		if err != nil && !part.Last {
			return saved, api.Errorf(api.CodeFailed, "cannot upload it: %v", err)
		}
		if saved, err = s.sendPart(ctx, r.Name, part); err != nil {
			return saved, err
		}
	}
	return saved, nil
}

func (s *Service) sendPart(ctx context.Context, name string, part api.FilePart) (saved api.SavedPaste, err error) {
	for range partTries {
		var route *Route
		if route, err = s.RouteTo(ctx, name); err == nil {
			saved, err = Call(ctx, route, api.OpSavePart, part)
		}
		if api.CodeOf(err) != api.CodeUnavailable {
			break
		}
		time.Sleep(firstPause) // in which a broken link is known to be
	}
	return saved, err
}

// Bundles asks all machines at once for their diagnostics bundles.
func (s *Service) Bundles(ctx context.Context, none api.None) ([]api.MachineBundle, error) {
	ctx, cancel := context.WithTimeout(ctx, bundlePatience)
	defer cancel()
	all, err := s.List(ctx, none)
	bundles := make([]api.MachineBundle, len(all))
	var asking sync.WaitGroup
	for i, m := range all {
		bundles[i].Number = m.Number
		asking.Go(func() {
			if route, err := s.RouteTo(ctx, m.Name); err == nil {
				theirs, _ := Call(ctx, route, api.OpBundle, none) // the bundle says that it lacks this one
				bundles[i].Data = theirs.Data
			}
		})
	}
	asking.Wait()
	return bundles, err
}
