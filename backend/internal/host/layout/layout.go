// Package layout keeps the page's document of tabs and splits. It never reads it, so nothing in it
// can touch a row.
package layout

import (
	"context"
	"encoding/json"
	"unicode/utf8"

	"berth/backend/api"
	"berth/backend/internal/host/feed"
	"berth/backend/internal/host/state"
	"berth/backend/internal/store"
)

const documentKey = "layout"

// Service stores the layout.
type Service struct {
	state *state.State
	topic feed.Topic
}

// New returns the Service.
func New(st *state.State, f *feed.Feed) *Service {
	s := &Service{state: st}
	s.topic = feed.Offer(f, api.TopicLayout, s.readLocked)
	return s
}

func (s *Service) readLocked() (json.RawMessage, error) {
	data, err := s.state.DocumentLocked(documentKey)
	if !json.Valid(data) {
		data = []byte("null")
	}
	return data, err
}

// Get returns the document.
func (s *Service) Get(context.Context, api.None) (json.RawMessage, error) {
	return state.Get(s.state, s.readLocked)
}

// Set replaces the document.
func (s *Service) Set(_ context.Context, data json.RawMessage) (api.None, error) {
	if len(data) > api.MaxLayoutBytes {
		return api.None{}, api.Errorf(api.CodeInvalid, "the layout is over the limit of 1 MiB")
	}
	if err := json.Unmarshal(data, new(json.RawMessage)); err != nil {
		return api.None{}, api.Errorf(api.CodeInvalid, "the layout is not JSON: %v", err)
	}
	if !utf8.Valid(data) {
		return api.None{}, api.Errorf(api.CodeInvalid, "the layout is not JSON: it is not UTF-8")
	}
	return api.None{}, s.state.Try(func() error {
		err := s.state.UpdateLocked(func(tx *store.Tx) error { return tx.SetDocument(documentKey, data) })
		if err == nil {
			s.topic.ChangedLocked()
		}
		return err
	})
}
