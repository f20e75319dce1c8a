package home

import (
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"time"

	"github.com/gofrs/flock"

	"berth/backend/internal/atomicfile"
	"berth/backend/internal/launch"
)

// MendEvery is how often a keeper should call Mend.
const MendEvery = 2 * time.Second

// Tenure is a keeper's hold on its Home. It locks the data folder itself as well as the Door, so that
// deleting the run folder lets no second keeper in, and it can put that folder back.
type Tenure struct {
	Listener net.Listener
	Address  Address

	home   Home
	dir    fs.FileInfo
	folder *flock.Flock
	locks  []*flock.Flock    // the Door's
	files  map[string][]byte // what clients and programs still go by, as last seen
}

// Hold makes this process the Home's keeper, or returns ErrTaken if another can be reached.
func (h Home) Hold() (*Tenure, error) {
	t := &Tenure{home: h, folder: flock.New(h.Dir, flock.SetFlag(os.O_RDONLY)), files: map[string][]byte{}}
	if err := t.hold(); err != nil {
		t.Release()
		return nil, err
	}
	return t, nil
}

func (t *Tenure) hold() (err error) {
	h, door := t.home, t.home.Keeper()
	if err := t.lockFolder(); err != nil {
		return err
	}
	if t.dir, err = os.Stat(h.Dir); err != nil {
		return err
	}
	claim, err := lock(door.base+".lock", 20*time.Millisecond)
	if err != nil {
		return err
	}
	t.locks = append(t.locks, claim)
	if pid := door.stranded(); pid != 0 {
		return errStranded(h, fmt.Sprintf(" (pid %d)", pid))
	}
	if t.Listener, t.Address, err = door.Listen(); err != nil {
		return err
	}
	_, _ = h.Secret() // The host reports a failure.
	t.remember()
	return nil
}

func errStranded(h Home, which string) error {
	return fmt.Errorf("an earlier keeper%s still runs the programs of %s, but cannot be reached since its files "+
		"were deleted or moved; a second would run them twice, so end that process, which ends its programs too", which, h.Dir)
}

// lockFolder waits for a keeper that is on its way in or out, or is about to mend its Door.
func (t *Tenure) lockFolder() error {
	for deadline := time.Now().Add(5 * MendEvery); time.Now().Before(deadline); time.Sleep(lockRetry) {
		// Windows and NFS lock no folder.
		if locked, err := t.folder.TryLock(); locked || err != nil {
			return nil
		}
		if _, open := t.home.Keeper().Lookup(); open {
			return ErrTaken
		}
	}
	return errStranded(t.home, "")
}

func (t *Tenure) remember() {
	for _, path := range []string{t.home.secretPath(), t.home.Host().base + ".json", t.home.Keeper().base + ".json"} {
		if data, err := os.ReadFile(path); err == nil {
			t.files[path] = data
		}
	}
}

// Mend puts back the run folder if it was deleted, and reports whether it did. The host's Door is
// then shut until there is a new host.
func (t *Tenure) Mend() (mended bool, err error) {
	door := t.home.Keeper()
	if dir, err := os.Stat(t.home.Dir); err != nil || !os.SameFile(dir, t.dir) {
		return false, nil // It has gone with the data folder, and the next host says so.
	}
	if _, open := door.Lookup(); open {
		if len(t.files) < 3 {
			t.remember()
		}
		return false, nil
	}
	if err := launch.PrivateDir(t.home.Run()); err != nil {
		return false, err
	}
	for path, data := range t.files {
		if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
			if err := atomicfile.Write(path, data, 0o600); err != nil {
				return false, err
			}
		}
	}
	t.unlockDoor()
	for _, suffix := range []string{".lock", ".open"} {
		// One that is taken was not deleted, and is the Listener's.
		if l, err := lock(door.base+suffix, 100*time.Millisecond); err == nil {
			t.locks = append(t.locks, l)
		}
	}
	_, open := door.Lookup()
	return open, nil
}

func (t *Tenure) unlockDoor() {
	for _, l := range t.locks {
		_ = l.Unlock()
	}
	t.locks = nil
}

// Release lets the next keeper in.
func (t *Tenure) Release() {
	_ = t.folder.Close()
	t.unlockDoor()
}
