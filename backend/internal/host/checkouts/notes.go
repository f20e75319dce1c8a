package checkouts

import (
	"encoding/json"

	"berth/backend/internal/store"
	"berth/backend/internal/worktree"
)

// MaxKinds is more than there are kinds of Note.
const MaxKinds = 16

// A Note is one kind of fact that a higher floor keeps about checkouts. It is stored as JSON, under
// this name, and goes with the checkout's record.
type Note[T any] string

// OfLocked returns a checkout's note, if it has one.
func (n Note[T]) OfLocked(s *Service, root string) (value T, ok bool) {
	r := s.records[root]
	if r == nil || r.notes[string(n)] == nil {
		return value, false
	}
	err := json.Unmarshal(r.notes[string(n)], &value)
	return value, err == nil
}

// AllLocked returns, by root, the note of each checkout that has one.
func (n Note[T]) AllLocked(s *Service) map[string]T {
	all := map[string]T{}
	for root := range s.records {
		if value, ok := n.OfLocked(s, root); ok {
			all[root] = value
		}
	}
	return all
}

// SetLocked stores a checkout's note, now, or fails and changes nothing.
func (n Note[T]) SetLocked(s *Service, c worktree.Checkout, value T) error {
	data, err := json.Marshal(value)
	if err == nil {
		_, err = s.KeepLocked(c)
	}
	if err != nil {
		return err
	}
	return s.noteLocked(s.records[c.Root], string(n), data)
}

// DeleteLocked deletes a checkout's note, if it has one.
func (n Note[T]) DeleteLocked(s *Service, root string) error {
	if r := s.records[root]; r != nil && r.notes[string(n)] != nil {
		return s.noteLocked(r, string(n), nil)
	}
	return nil
}

func (s *Service) noteLocked(r *record, kind string, data []byte) error {
	err := s.state.UpdateLocked(func(tx *store.Tx) error {
		return tx.SetCheckoutNote(store.CheckoutNote{Checkout: r.ID, Kind: kind, Value: data})
	})
	if err == nil {
		r.notes[kind] = data
	}
	return err
}
