//go:build unix

package main

import (
	"context"
	"io"
	"os"
	"sync"

	"berth/backend/api"
	"berth/backend/client"
	"berth/backend/internal/testkit/loads"
)

// berth is a keeper and a host with default settings, in a data folder of their own.
type berth struct {
	ctx     context.Context
	home    string
	client  *client.Client
	status  api.HostStatus
	viewers sync.WaitGroup
	options client.ViewOptions
}

type berthTerminal struct {
	*berth
	id string
}

func startBerth(b *bench) (subject, error) {
	home, err := os.MkdirTemp(b.dir, "berth")
	if err != nil {
		return nil, err
	}
	s := &berth{ctx: b.ctx, home: home}
	if s.client, err = client.New(client.Options{Dir: home, Binary: b.berth}); err != nil {
		return nil, err
	}
	if s.status, err = client.Call(b.ctx, s.client, api.OpStatus, api.None{}); err != nil {
		_ = s.stop()
	}
	return s, err
}

func (s *berth) open(argv []string) (terminal, error) {
	t, err := client.Call(s.ctx, s.client, api.OpNew, api.NewRequest{Command: argv, Cwd: "/", Cols: loads.Cols, Rows: loads.Rows})
	return berthTerminal{s, t.ID}, err
}

func (s *berth) pids() []int { return []int{s.status.PID, s.status.KeeperPID} }

func (s *berth) stop() error {
	defer os.RemoveAll(s.home)
	defer s.client.Close()
	err := s.client.Stop(context.Background())
	if err == nil {
		s.viewers.Wait()
	}
	return err
}

func (s *berth) search(r api.SearchRequest) error {
	_, err := client.Call(s.ctx, s.client, api.OpSearch, r)
	return err
}

// A berthViewer acknowledges all output at once, as if drawing took no time.
type berthViewer struct {
	ctx  context.Context
	view *client.View
}

func (v berthViewer) Write(keys []byte) (int, error) { return len(keys), v.view.Input(v.ctx, keys) }

func (v berthViewer) next(see func([]byte)) (*api.ViewMessage, error) {
	message, output, err := v.view.Next(v.ctx)
	if err != nil || message != nil {
		return message, err
	}
	see(output)
	return nil, v.view.Send(v.ctx, api.ViewMessage{Type: api.ViewAck, Bytes: len(output)})
}

// view returns a viewer that has had its whole snapshot, and has handed it to see.
func (t berthTerminal) view(see func([]byte)) (berthViewer, error) {
	view, err := t.client.Attach(t.ctx, t.id, t.options)
	v := berthViewer{t.ctx, view}
	missing := -1
	take := func(p []byte) {
		missing -= len(p)
		see(p)
	}
	for missing != 0 && err == nil {
		var message *api.ViewMessage
		if message, err = v.next(take); message != nil && message.Type == api.ViewSnapshot {
			missing = message.Bytes
		}
	}
	return v, err
}

func (t berthTerminal) attach(see func([]byte)) (io.Writer, error) {
	v, err := t.view(see)
	if err != nil {
		return nil, err
	}
	t.viewers.Go(func() {
		defer v.view.Close()
		for {
			if _, err := v.next(see); err != nil {
				return
			}
		}
	})
	return v, nil
}

func (t berthTerminal) fetchSnapshot() error {
	v, err := t.view(func([]byte) {})
	if err == nil {
		v.view.Close()
	}
	return err
}
