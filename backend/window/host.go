package window

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log"
	"os/exec"
	"strings"
	"time"

	"berth/backend/api"
	"berth/backend/client"
	"berth/backend/internal/launch"
)

// hostTimeout bounds one request of the window's, a host's start included.
const hostTimeout = 45 * time.Second

// useHost runs a request that may start a host, unless the window is closing.
func (w *Window) useHost(request func(context.Context) error) error {
	<-w.started // by when the environment is fit for a host to inherit
	w.hostUse.RLock()
	defer w.hostUse.RUnlock()
	if w.ctx.Err() != nil {
		return errors.New("the window is closing")
	}
	ctx, cancel := context.WithTimeout(w.ctx, hostTimeout)
	defer cancel()
	return request(ctx)
}

// Connect finds the host, or starts one within its budget.
func (w *Window) Connect() (endpoint api.Endpoint, err error) {
	err = w.useHost(func(ctx context.Context) error {
		// Only at launch: later, a host of another version is one that the user chose.
		w.upgrade.Do(func() { w.replaceOtherVersion(ctx) })
		if endpoint, err = w.host.Connect(ctx); err == nil {
			w.introduce(ctx)
		}
		return err
	})
	return endpoint, err
}

// introduce has the page's terminals take after the window. A host that is hung must not hold up the
// page, which is what tells of it.
func (w *Window) introduce(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	if _, err := client.Call(ctx, w.host, api.OpIntroduce, api.IntroduceRequest{Surroundings: *client.Surroundings()}); err != nil {
		log.Printf("cannot give the host the window's environment: %v", err)
	}
}

func (w *Window) replaceOtherVersion(ctx context.Context) {
	status, err := w.host.Status(ctx)
	if api.CodeOf(err) == api.CodeProtocol || err == nil && status.Running && status.Version != api.Version {
		if err := w.host.Restart(ctx); err != nil {
			log.Printf("cannot replace a host of another version: %v", err)
		}
	}
}

// TryAgain is a person's start of the host, which no budget refuses.
func (w *Window) TryAgain() (api.Endpoint, error) {
	if err := w.useHost(w.host.Start); err != nil {
		return api.Endpoint{}, err
	}
	return w.Connect()
}

// Export asks for a file and writes a bundle to it. The path is "" if the user cancelled.
func (w *Window) Export() (path string, err error) {
	name := api.BundleName(time.Now())
	done := w.watchdog.excuse()
	path, err = w.ui().SaveFile("Export diagnostics", name)
	done()
	if err != nil || path == "" {
		return "", err
	}
	// The console binary reads the data folder itself, so this needs no host.
	cmd := exec.CommandContext(w.ctx, w.binary, "diagnostics", "export", "-o", path)
	launch.Hide(cmd)
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	if err := cmd.Run(); err != nil {
		if said := strings.TrimSpace(stderr.String()); said != "" {
			return "", errors.New(strings.TrimPrefix(said, "berth: "))
		}
		return "", fmt.Errorf("cannot export diagnostics: %w", err)
	}
	return path, nil
}
