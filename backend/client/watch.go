package client

import (
	"context"
	"net/http"
	"time"

	"berth/backend/api"
)

// A host is frozen once it has left so many probes in a row unanswered. They are counted, not timed
// as a whole, so that a machine's sleep costs at most one. Together they outlast the keeper's own
// patience, so a call ends this way only where no keeper replaces the host.
const maxMissedProbes = 7

var probePatience = 5 * time.Second

// whileAnswering returns a context that ends, with the cause, if the host at e freezes. An operation
// may take any time as long as its host answers other requests.
func (c *Client) whileAnswering(ctx context.Context, e api.Endpoint) (_ context.Context, done func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	ended := make(chan struct{})
	probing := time.AfterFunc(probePatience, func() {
		defer close(ended)
		for missed := 0; ctx.Err() == nil; {
			if c.probe(ctx, e) {
				missed = 0
			} else if missed++; missed == maxMissedProbes {
				cancel(api.Errorf(api.CodeTimeout, "the host does not answer, and may or may not do what was asked; "+
					"`berth host restart` replaces it and keeps the programs"))
			}
		}
	})
	return ctx, func() {
		cancel(nil)
		if !probing.Stop() {
			<-ended
		}
	}
}

// probe takes probePatience, and reports whether the host said anything at all in that time.
func (c *Client) probe(ctx context.Context, e api.Endpoint) bool {
	ctx, cancel := context.WithTimeout(ctx, probePatience)
	defer cancel()
	r, err := http.NewRequestWithContext(ctx, http.MethodHead, e.URL+"/", nil)
	if err != nil {
		return false
	}
	answer, err := c.http.Do(r)
	if err == nil {
		_ = answer.Body.Close()
	}
	<-ctx.Done()
	return err == nil
}
