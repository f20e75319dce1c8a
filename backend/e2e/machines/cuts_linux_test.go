package machines

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"berth/backend/api"
	"berth/backend/client"
	bt "berth/backend/internal/testkit/berthtest"
)

func TestAForwardLastsAcrossReconnectsAndHosts(t *testing.T) {
	p := connected(t, "")
	page := strings.Repeat("a page ", 200_000)
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, page) }))
	defer site.Close()
	_, port, _ := net.SplitHostPort(site.Listener.Addr().String())
	address := p.Must("forward", "far", port)
	browser := &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}
	loads := func() bool {
		answer, err := browser.Get("http://" + address)
		if err != nil {
			return false
		}
		defer answer.Body.Close()
		got, _ := io.ReadAll(answer.Body)
		return string(got) == page
	}
	if !loads() || p.Must("forward", "far", port) != address {
		t.Fatalf("%s does not give the page, or is not the only address", address)
	}
	p.server.Cut()
	p.await(api.LinkUnreachable)
	p.Must("host", "restart")
	p.server.Mend()
	bt.Eventually(t, "the page is back at the same address", loads)
	p.Must("forward", "far", port, "--stop")
	if loads() {
		t.Error("it was not stopped")
	}
}

// insist runs an operation that is safe to repeat, through any outage.
func insist[Request, Response any](p *pair, op api.Op[Request, Response], r Request) Response {
	for deadline := time.Now().Add(2 * bt.Patience); ; time.Sleep(20 * time.Millisecond) {
		response, err := client.Repeat(context.Background(), p.far, op, r)
		if api.CodeOf(err) == api.CodeUnreachable && time.Now().Before(deadline) {
			continue
		}
		if err != nil {
			p.t.Errorf("%s: %v", op, err)
		}
		return response
	}
}

// typeNumbers types numbered keys through one view after another, as a page does, until stop. It returns what it typed.
func (p *pair) typeNumbers(stop context.Context, terminal string) string {
	var typed strings.Builder
	var view *client.View
	for seq := int64(1); stop.Err() == nil; seq++ {
		keys := api.Keys{Run: 1, Sender: "test", Seq: seq, Data: fmt.Appendf(nil, "%d\n", seq)}
		typed.Write(keys.Data)
		for taken := false; !taken; keys.Again = true {
			var err error
			if view == nil {
				view, err = p.far.Attach(context.Background(), terminal, client.ViewOptions{})
			}
			if err == nil {
				err = view.Send(context.Background(), api.ViewMessage{Type: api.ViewInput, Keys: &keys})
			}
			for err == nil && !taken {
				var m *api.ViewMessage
				m, _, err = view.Next(context.Background())
				taken = m != nil && m.Seq == seq && (m.Type == api.ViewTaken || m.Type == api.ViewDropped)
			}
			if err != nil && view != nil {
				view.Close()
				view = nil
			}
			time.Sleep(5 * time.Millisecond)
		}
	}
	view.Close()
	return typed.String()
}

// exchange starts a program, has it ask for permission, and delegates to it. It returns how many times.
func (p *pair) exchange(stop context.Context, log string) (rounds int) {
	for ; stop.Err() == nil; rounds++ {
		key := fmt.Sprint("round ", rounds)
		script := fmt.Sprintf("berth ask '%s' && echo '%[1]s' >>'%s'; echo asked; cat", key, log)
		id := insist(p, api.OpNew, api.NewRequest{Key: key, Command: []string{"sh", "-c", script}}).ID
		var cards []api.Approval
		for len(cards) == 0 && !p.t.Failed() {
			cards = insist(p, api.OpApprovals, api.ApprovalsRequest{})
		}
		if len(cards) != 1 || cards[0].Text != key {
			p.t.Errorf("in %s the cards are %+v", key, cards)
			return rounds
		}
		for decided := false; !decided; time.Sleep(10 * time.Millisecond) {
			_, _ = client.Call(context.Background(), p.far, api.OpDecide, api.DecideRequest{ID: cards[0].ID, Allow: true})
			decided = len(insist(p, api.OpApprovals, api.ApprovalsRequest{})) == 0
		}
		insist(p, api.OpWait, api.WaitRequest{Terminal: id, Text: "asked"})
		insist(p, api.OpDelegate, api.DelegateRequest{To: id, Text: key, Key: key})
		all, messages := insist(p, api.OpList, api.None{}), insist(p, api.OpMessages, api.MessagesRequest{Terminal: id})
		if len(all) != 3 || len(messages) != 1 {
			p.t.Errorf("in %s there are %d terminals, and the messages %+v", key, len(all), messages)
		}
		bt.Do(p.t, p.there, api.OpClose, api.CloseRequest{Terminal: id, Forget: true})
	}
	return rounds
}

func TestNothingIsLostOrDoubledWhenTheLinkIsCut(t *testing.T) { cutLink(t, 10) }

func TestSoakOfCutLinks(t *testing.T) {
	bt.NeedSoak(t)
	cutLink(t, 200)
}

func cutLink(t *testing.T, cuts int) {
	p := connected(t, "[recovery.link]\nmax = 1000\n")
	p.server.Delay.Store(int64(2 * time.Millisecond)) // so that something is always on its way
	keys, log, halt := filepath.Join(p.server.Home, "keys"), filepath.Join(p.server.Home, "log"), filepath.Join(p.server.Home, "halt")
	typist := p.Must("--on", "far", "new", "sh", "-c", "stty -echo; cat >keys")
	printer := p.Must("--on", "far", "new", "sh", "-c", "i=0; while [ ! -e halt ]; do i=$((i+1)); echo $i; sleep 0.1; done")
	stop, stopNow := context.WithCancel(t.Context())
	var work sync.WaitGroup
	var typed string
	var rounds int
	work.Go(func() { typed = p.typeNumbers(stop, typist) })
	work.Go(func() { rounds = p.exchange(stop, log) })

	random := rand.New(rand.NewPCG(14, uint64(cuts)))
	losses := func() (n int) {
		for _, e := range bt.Do(t, p.Client, api.OpJournal, api.JournalRequest{}) {
			if e.Kind == api.KindLinkLost {
				n += e.Count
			}
		}
		return n
	}
	for cut := range cuts {
		time.Sleep(time.Duration(random.IntN(600)) * time.Millisecond)
		before := losses()
		if cut%2 == 0 {
			p.server.Mute()
		} else {
			p.server.Cut()
			time.Sleep(time.Duration(random.IntN(300)) * time.Millisecond)
			p.server.Mend()
		}
		bt.Eventually(t, "the loss is noticed", func() bool { return losses() > before })
		p.await(api.LinkConnected)
	}
	stopNow()
	work.Wait()
	p.write(halt, "")
	p.Must("wait", "far:"+printer, "--exit")

	bt.Eventually(t, "every key has arrived", func() bool { return len(p.read(keys)) >= len(typed) })
	if p.read(keys) != typed {
		t.Error("keys were lost or doubled")
	}
	lines := strings.Fields(p.Must("read", "far:"+printer, "--all"))
	for i, line := range lines {
		if line != fmt.Sprint(i+1) {
			t.Fatalf("line %d of the output is %s", i+1, line)
		}
	}
	var want strings.Builder
	for round := range rounds {
		fmt.Fprintln(&want, "round", round)
	}
	if p.read(log) != want.String() || rounds == 0 {
		t.Errorf("of %d rounds, these ran:\n%s", rounds, p.read(log))
	}
	t.Logf("%d cuts, with %d keys, %d lines, and %d rounds of a start, an approval and a message", cuts, strings.Count(typed, "\n"), len(lines), rounds)
}
