// Package berthtest runs Berth for tests, from real parts: PTYs, SQLite, HTTP and the client.
//
// [Start] runs keeper and host in the test's process, on a clock that the test sets. [Install] gives
// the real binary, for whatever must cross or kill a process.
package berthtest

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"go.uber.org/zap"

	"berth/backend/api"
	"berth/backend/client"
	"berth/backend/internal/home"
	"berth/backend/internal/host"
	"berth/backend/internal/keeper"
	"berth/backend/internal/server"
	"berth/backend/internal/testkit/fakeclock"
)

// Patience is how long a test waits for what should happen at once, on a loaded machine.
const Patience = 60 * time.Second

// TB is the part of testing.TB that property tests have too.
type TB interface {
	Helper()
	Fatalf(format string, args ...any)
}

// Berth is a keeper and a host in this process.
type Berth struct {
	Home   home.Home
	Clock  *fakeclock.Clock
	Client *client.Client
	Host   *host.Host // the present one
	// Env and Binary are what the next host makes terminals' environment from.
	Env    []string
	Binary string

	t      testing.TB
	keeper *keeper.Keeper
	stop   func(keeper.Leave)
}

// Start runs a Berth with the given config.toml until the test ends.
func Start(t testing.TB, config string) *Berth {
	t.Helper()
	b := Prepare(t, config)
	b.StartHost()
	return b
}

// Prepare is Start without the first StartHost.
func Prepare(t testing.TB, config string) *Berth {
	t.Helper()
	dir := t.TempDir()
	b := &Berth{
		Home: home.At(filepath.Join(dir, "berth")), Clock: fakeclock.New(time.Date(2030, 1, 2, 3, 4, 5, 0, time.UTC)),
		Env: environ(t, dir), Binary: filepath.Join(dir, "no-berth"), t: t, keeper: keeper.New(),
	}
	writeConfig(t, b.Home, config)
	var err error
	if b.Client, err = client.New(client.Options{Dir: b.Home.Dir, NoStart: true}); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		b.StopHost(keeper.LeaveStop)
		b.keeper.Close()
	})
	return b
}

// environ is this process's environment with a fresh home, a plain shell and nothing of Berth's.
func environ(t testing.TB, dir string) (env []string) {
	user := filepath.Join(dir, "user")
	if err := os.MkdirAll(user, 0o700); err != nil {
		t.Fatal(err)
	}
	for _, pair := range os.Environ() {
		if key, _, _ := strings.Cut(pair, "="); key != "HOME" && key != "SHELL" && !strings.HasPrefix(key, "BERTH_") && !strings.HasPrefix(key, "XDG_") {
			env = append(env, pair)
		}
	}
	if runtime.GOOS != "windows" {
		env = append(env, "SHELL=/bin/sh")
	}
	return append(env, "HOME="+user)
}

func writeConfig(t testing.TB, h home.Home, config string) {
	t.Helper()
	err := os.MkdirAll(h.Dir, 0o700)
	if err == nil && config != "" {
		err = os.WriteFile(h.Config, []byte(config), 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
}

// StartHost starts a host over the keeper.
func (b *Berth) StartHost() {
	b.t.Helper()
	if err := b.TryHost(); err != nil {
		b.t.Fatalf("start the host: %v", err)
	}
}

// TryHost is StartHost for a host that may refuse to start.
func (b *Berth) TryHost() error {
	// Not the system's pipes: on Windows a terminal's console could inherit one, and keep it open.
	fromHost, toKeeper := io.Pipe()
	fromKeeper, toHost := io.Pipe()
	var serving sync.WaitGroup
	k := b.keeper
	serving.Go(func() {
		k.Serve(fromHost, toHost)
		_, _ = fromHost.Close(), toHost.Close()
	})
	link, err := keeper.Dial(fromKeeper, toKeeper)
	if err != nil {
		return err
	}
	hangUp := func() {
		_ = link.Flush()
		_ = toKeeper.Close()
		serving.Wait()
		<-link.Done()
		_ = fromKeeper.Close()
	}
	h, err := host.Open(host.Options{Home: b.Home, Link: link, Clock: b.Clock, Log: zap.NewNop(), Binary: b.Binary, Env: b.Env})
	if err != nil {
		hangUp()
		return err
	}
	l, address, err := b.Home.Host().Listen()
	if err != nil {
		return err
	}
	s := server.Start(h, l, address, nil)
	b.Host, b.stop = h, func(why keeper.Leave) {
		s.Close(api.Reason(why))
		h.Close(why)
		hangUp()
		b.Client.Close()
	}
	return nil
}

// StopHost stops the host, and leaves the keeper and its programs.
func (b *Berth) StopHost(why keeper.Leave) {
	if b.stop != nil {
		b.stop(why)
		b.stop = nil
	}
}

// RestartHost replaces the host, and keeps the programs.
func (b *Berth) RestartHost() {
	b.t.Helper()
	b.StopHost(keeper.LeaveRestart)
	b.StartHost()
}

// Shutdown ends the host, the keeper and the programs. StartHost then starts the machine again.
func (b *Berth) Shutdown(why keeper.Leave) {
	b.StopHost(why)
	b.keeper.Close()
	b.keeper = keeper.New()
}

// Reboot is Shutdown and StartHost.
func (b *Berth) Reboot() {
	b.t.Helper()
	b.Shutdown(keeper.LeaveShutdown)
	b.StartHost()
}

// As returns a client with a terminal's token, or for 0 that of a program in no terminal.
func (b *Berth) As(id int64) *client.Client {
	b.t.Helper()
	secret, err := b.Home.Secret()
	if err != nil {
		b.t.Fatal(err)
	}
	c, err := client.New(client.Options{Dir: b.Home.Dir, NoStart: true, Token: secret.Token(id)})
	if err != nil {
		b.t.Fatal(err)
	}
	b.t.Cleanup(c.Close)
	return c
}

// Try runs an operation that may fail.
func Try[Request, Response any](c *client.Client, op api.Op[Request, Response], r Request) (Response, error) {
	ctx, cancel := context.WithTimeout(context.Background(), Patience)
	defer cancel()
	return client.Call(ctx, c, op, r)
}

// Do runs an operation that must succeed.
func Do[Request, Response any](t TB, c *client.Client, op api.Op[Request, Response], r Request) Response {
	t.Helper()
	response, err := Try(c, op, r)
	if err != nil {
		t.Fatalf("%s: %v", op, err)
	}
	return response
}

// Script starts a terminal that runs a shell script.
func Script(t testing.TB, c *client.Client, script string) api.Terminal {
	t.Helper()
	NeedUnix(t)
	return Do(t, c, api.OpNew, api.NewRequest{Command: []string{"sh", "-c", script}, Cwd: os.TempDir()})
}

// NeedUnix skips a test that needs sh, signals or a Unix terminal.
func NeedUnix(t testing.TB) {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("needs a Unix shell and terminal")
	}
}

// NeedSoak skips a test that takes minutes, unless BERTH_SOAK is set.
func NeedSoak(t testing.TB) {
	t.Helper()
	if os.Getenv("BERTH_SOAK") == "" {
		t.Skip("takes minutes: `make soak` runs it")
	}
}

// WaitText waits until a terminal shows text, and fails with what it shows instead.
func WaitText(t TB, c *client.Client, id, text string) {
	t.Helper()
	if _, err := c.Wait(context.Background(), api.WaitRequest{Terminal: id, Text: text, Timeout: api.Duration(Patience)}); err != nil {
		screen, _ := Try(c, api.OpRead, api.ReadRequest{Terminal: id})
		t.Fatalf("waiting for %q: %v; the screen is:\n%s", text, err, screen.Text)
	}
}

// Eventually waits until holds is true.
func Eventually(t TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(Patience); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("timed out waiting until %s", what)
		}
	}
}
