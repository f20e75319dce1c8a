package matrix

import (
	"context"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"

	"berth/backend/api"
	"berth/backend/client"
	bt "berth/backend/internal/testkit/berthtest"
)

// typist types as a page does: several keys ahead of the answers, and again after a reconnect.
type typist struct {
	*trial
	terminal   api.Terminal
	view       *client.View
	seq        int64
	unanswered []api.Keys
	taken      []string
	dropped    []string
}

func typing(c *trial, dice *rand.Rand) (step func(int), check func()) {
	p := &typist{trial: c, terminal: c.start("stty raw -echo; echo ready; exec cat >typed")}
	c.waitText(p.terminal.ID, "ready")
	c.Cleanup(p.hangUp)
	return func(int) { p.typeKeys(1 + dice.IntN(4)) }, p.check
}

func (p *typist) hangUp() {
	if p.view != nil {
		p.view.Close()
		p.view = nil
	}
}

// typeKeys returns once each key has its answer.
func (p *typist) typeKeys(count int) {
	for range count {
		p.seq++
		p.unanswered = append(p.unanswered, api.Keys{Run: p.terminal.Run, Sender: "typist", Seq: p.seq, Data: fmt.Appendf(nil, "%d\n", p.seq)})
	}
	ctx, cancel := context.WithTimeout(p.Context(), 2*bt.Patience)
	defer cancel()
	for len(p.unanswered) > 0 {
		if err := p.exchange(ctx); api.CodeOf(err) == api.CodeUnavailable {
			p.hangUp()
		} else if err != nil {
			p.Fatalf("waiting for the answer to key %d: %v", p.unanswered[0].Seq, err)
		}
	}
}

func (p *typist) exchange(ctx context.Context) (err error) {
	if p.view == nil {
		if p.view, err = p.berth.Client.Attach(ctx, p.terminal.ID, client.ViewOptions{}); err != nil {
			return err
		}
	}
	for i, keys := range p.unanswered {
		p.unanswered[i].Again = true
		if err := p.view.Send(ctx, api.ViewMessage{Type: api.ViewInput, Keys: &keys}); err != nil {
			return err
		}
	}
	for len(p.unanswered) > 0 {
		m, _, err := p.view.Next(ctx)
		if err != nil {
			return err
		}
		if m == nil || m.Type != api.ViewTaken && m.Type != api.ViewDropped {
			continue
		}
		if m.Seq != p.unanswered[0].Seq {
			p.Fatalf("the answer to key %d came before that to key %d", m.Seq, p.unanswered[0].Seq)
		}
		p.unanswered = p.unanswered[1:]
		switch {
		case m.Type == api.ViewTaken:
			p.taken = append(p.taken, fmt.Sprint(m.Seq))
		case m.Text != "" && (p.oldKeeper || slices.Contains(p.fault.excuses, api.CodeTimeout)):
			p.dropped = append(p.dropped, fmt.Sprint(m.Seq))
		default:
			p.Fatalf("key %d was dropped, though its keeper was well: %q", m.Seq, m.Text)
		}
	}
	return nil
}

// check wants each key that was taken once and in order, and each that was dropped at most once.
func (p *typist) check() {
	p.typeKeys(1)
	var got []string
	bt.Eventually(p, "the last key has arrived", func() bool {
		got = strings.Fields(contents(filepath.Join(p.berth.Dir, "typed")))
		return slices.Contains(got, fmt.Sprint(p.seq))
	})
	for _, key := range p.dropped {
		if i := slices.Index(got, key); i >= 0 {
			got = slices.Delete(got, i, i+1)
		}
	}
	p.sameList("keys", got, p.taken)
}
