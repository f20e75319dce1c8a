package home

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	mathrand "math/rand/v2"
	"net"
	"os"
	"path/filepath"
	"time"

	"berth/backend/internal/atomicfile"

	"github.com/gofrs/flock"
)

// Door is how the one host, or the one keeper, of a Home is reached. It is loopback TCP, because
// browsers need that and because the path of a Unix socket can't be as long as a Home's.
type Door struct{ base string }

// Host is the host's Door.
func (h Home) Host() Door { return Door{filepath.Join(h.Run(), "host")} }

// Keeper is the keeper's Door.
func (h Home) Keeper() Door { return Door{filepath.Join(h.Run(), "keeper")} }

// Address is where a Door is, and the token that opens it.
type Address struct {
	Addr  string `json:"addr"`
	Token string `json:"token"`
}

// ErrTaken means that another process has the Door.
var ErrTaken = errors.New("another process holds the lock")

const lockRetry = 5 * time.Millisecond

func lock(path string, patience time.Duration) (*flock.Flock, error) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	l := flock.New(path)
	ok, err := l.TryLockContext(ctx, lockRetry)
	switch {
	case ok:
		return l, nil
	case ctx.Err() != nil:
		return nil, ErrTaken
	}
	return nil, fmt.Errorf("cannot lock %s: %w", path, err)
}

// Claim makes this process the Door's only owner, waiting so long for one that is leaving.
func (d Door) Claim(patience time.Duration) (release func(), err error) {
	l, err := lock(d.base+".lock", patience)
	if err != nil {
		return nil, err
	}
	return func() { _ = l.Unlock() }, nil
}

type listener struct {
	net.Listener
	open *flock.Flock
}

func (l listener) Close() error { return errors.Join(l.open.Unlock(), l.Listener.Close()) }

// Listen opens a claimed Door. It keeps the last address where it can, so that a page finds the next
// host and a full disk needs no write. If a stranger has the port, it may have been sent the token,
// so both change.
func (d Door) Listen() (net.Listener, Address, error) {
	var l net.Listener
	a, err := d.read()
	if err == nil {
		l, err = net.Listen("tcp", a.Addr)
	}
	if err != nil {
		if l, err = listenAnywhere(); err != nil {
			return nil, a, fmt.Errorf("cannot listen on loopback: %w", err)
		}
		a = Address{l.Addr().String(), rand.Text()}
		data, _ := json.Marshal(a)
		if err := atomicfile.Write(d.base+".json", data, 0o600); err != nil {
			return nil, a, errors.Join(fmt.Errorf("cannot record the address: %w", err), l.Close())
		}
	}
	open, err := lock(d.base+".open", 10*time.Second)
	if err != nil {
		return nil, a, errors.Join(err, l.Close())
	}
	return listener{l, open}, a, nil
}

// listenAnywhere stays below the ports that systems give to outgoing connections, one of which
// could take ours between two hosts.
func listenAnywhere() (net.Listener, error) {
	for range 20 {
		if l, err := net.Listen("tcp", fmt.Sprintf("127.0.0.1:%d", 20000+mathrand.IntN(12000))); err == nil {
			return l, nil
		}
	}
	return net.Listen("tcp", "127.0.0.1:0")
}

// Lookup returns the address only while its owner lives, so that no token goes to a stranger.
func (d Door) Lookup() (Address, bool) {
	probe := flock.New(d.base+".open", flock.SetFlag(os.O_RDONLY))
	free, err := probe.TryRLock()
	_ = probe.Close()
	if free || err != nil {
		return Address{}, false
	}
	a, err := d.read()
	return a, err == nil
}

func (d Door) read() (Address, error) {
	var a Address
	data, err := os.ReadFile(d.base + ".json")
	if err != nil {
		return a, err
	}
	if err := json.Unmarshal(data, &a); err != nil {
		return a, err
	}
	if host, port, _ := net.SplitHostPort(a.Addr); host != "127.0.0.1" || port == "0" || len(a.Token) < 16 {
		return a, errors.New("not a loopback address with a token")
	}
	return a, nil
}
