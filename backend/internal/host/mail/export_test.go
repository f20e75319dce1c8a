package mail

import (
	"berth/backend/api"
	"berth/backend/internal/qualified"
	"berth/backend/internal/store"
)

// Fetched stores an errand, and ends it as if its machine had answered with reply.
func (s *Service) Fetched(e store.Errand, reply api.Message) error {
	return s.state.Try(func() error {
		if err := s.state.UpdateLocked(func(tx *store.Tx) error { return tx.AddErrand(e) }); err != nil {
			return err
		}
		machine, _ := qualified.Split(e.Message)
		return s.fetchedLocked(e, machine, reply, false)
	})
}
