package mail

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"berth/backend/api"
	"berth/backend/internal/clip"
	"berth/backend/internal/host/caller"
	"berth/backend/internal/host/machines"
	"berth/backend/internal/host/state"
	"berth/backend/internal/qualified"
	"berth/backend/internal/store"
)

// A delegation to another machine is that machine's. This host keeps only an errand: to fetch its one
// reply for the sender. So the other machine can say nothing here that was not asked for.

// MaxErrands bounds them. Each holds a stream of its machine's link.
const MaxErrands = 500

// errandPause is the time between two tries over a link that has just broken, or to a disk that is full.
const errandPause = time.Second

// DelegateAbroad hands work to a terminal of another machine.
func (s *Service) DelegateAbroad(ctx context.Context, route *machines.Route, r api.DelegateRequest) (api.Message, error) {
	sender := caller.Of(ctx).Terminal
	r.Abroad = ""
	if sender == 0 || r.From != "" {
		return machines.Call(ctx, route, api.OpDelegate, r)
	}
	err := s.state.Try(func() error {
		if len(s.fetching) >= MaxErrands {
			return api.Errorf(api.CodeRefused, "%d delegations to other machines wait for a reply, which is the limit", MaxErrands)
		}
		return nil
	})
	if err != nil {
		return api.Message{}, err
	}
	here, _ := os.Hostname() // without it, the id stands alone
	here, _, _ = strings.Cut(here, ".")
	r.Abroad = qualified.Join(here, store.FormatID(sender))
	m, err := machines.Call(ctx, route, api.OpDelegate, r)
	if err != nil {
		return m, err
	}
	errand := store.Errand{Message: qualified.Join(route.Machine, clip.To(m.ID, 20)), Sender: sender}
	return m, s.state.Try(func() error {
		s.state.SaveLocked(state.Fact{Write: func(tx *store.Tx) error { return tx.AddErrand(errand) }, Stored: s.runErrandsLocked})
		return nil
	})
}

// AwaitAbroad is AwaitReply for a delegation to another machine.
func (s *Service) AwaitAbroad(ctx context.Context, route *machines.Route, r api.AwaitRequest) (api.Message, error) {
	reply, err := machines.Call(ctx, route, api.OpAwaitReply, r)
	if err != nil {
		return reply, err
	}
	message, by := qualified.Join(route.Machine, r.ID), caller.Of(ctx)
	return reply, s.state.Try(func() error {
		var errands []store.Errand
		var fetched store.Message
		err := s.state.ViewLocked(func(tx *store.Tx) (err error) {
			if errands, err = tx.Errands(); err == nil {
				fetched, err = tx.MessageByKey(0, replyKey(message, reply))
			}
			return err
		})
		if own := (store.Errand{Message: message, Sender: by.Terminal}); slices.Contains(errands, own) {
			_ = s.fetchedLocked(own, route.Machine, reply, false) // or else it is typed too
		} else if fetched.Queued && fetched.To == by.Terminal {
			s.unqueueLocked(fetched.ID)
		}
		return err
	})
}

// replyKey has the reply's time, since a machine that is built anew gives out its ids again.
func replyKey(message string, reply api.Message) string {
	return fmt.Sprintf("reply to %s at %d", message, reply.At.UnixMicro())
}

// runErrandsLocked has one goroutine for each errand that is stored, and for no other.
func (s *Service) runErrandsLocked() {
	var errands []store.Errand
	if s.state.PeekLocked(func(tx *store.Tx) (err error) {
		errands, err = tx.Errands()
		return err
	}) != nil {
		return
	}
	for message, stop := range s.fetching {
		if !slices.ContainsFunc(errands, func(e store.Errand) bool { return e.Message == message }) {
			stop()
			delete(s.fetching, message)
		}
	}
	for _, e := range errands {
		if s.fetching[e.Message] == nil {
			ctx, stop := context.WithCancel(s.state.Context())
			s.fetching[e.Message] = stop
			s.state.Go(func() { s.fetch(ctx, e) })
		}
	}
}

// fetch waits for an errand's reply across any outage, until its machine says that none will come.
func (s *Service) fetch(ctx context.Context, e store.Errand) {
	machine, id := qualified.Split(e.Message)
	asAgent := caller.With(ctx, caller.Caller{Program: true, Agent: true})
	for ctx.Err() == nil {
		var reply api.Message
		route, err := s.machines.AwaitRoute(ctx, machine)
		if err == nil {
			reply, err = machines.Call(asAgent, route, api.OpAwaitReply, api.AwaitRequest{ID: id})
		}
		ended := slices.Contains([]api.Code{api.CodeNotFound, api.CodeFailed, api.CodeTimeout}, api.CodeOf(err))
		if ctx.Err() == nil && (err == nil || ended) && s.state.Try(func() error { return s.fetchedLocked(e, machine, reply, true) }) == nil {
			return
		}
		select {
		case <-time.After(errandPause):
		case <-ctx.Done():
		}
	}
}

// fetchedLocked ends an errand, and stores its reply if it has one and that is not stored already.
func (s *Service) fetchedLocked(e store.Errand, machine string, reply api.Message, toBeTyped bool) error {
	m := store.Message{
		Key: replyKey(e.Message, reply), To: e.Sender, At: s.now(), Reply: true, Text: clip.To(reply.Text, api.MaxTextBytes),
		FromProgram: true, Abroad: qualified.Join(machine, clip.To(reply.From, 20)), Queued: toBeTyped && s.takesMailLocked(e.Sender),
	}
	err := s.state.UpdateLocked(func(tx *store.Tx) error {
		open, err := tx.DropErrand(e.Message)
		if err != nil || !open || reply.ID == "" {
			return err
		}
		known, err := tx.MessageByKey(0, m.Key)
		if err == nil && known.ID == 0 {
			m.Queued = m.Queued && checkMailbox(tx, m.To) == nil // there is no sender to refuse
			m.ID, err = tx.AddMessage(m, maxSettled)
		}
		return err
	})
	if err != nil {
		return err
	}
	if m.ID != 0 {
		s.sentLocked(m)
	}
	s.runErrandsLocked()
	return nil
}
