package checkouts

import (
	"crypto/sha256"
	"fmt"

	"berth/backend/api"
	"berth/backend/internal/store"
)

func digest(command string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(command))) }

// Trusts reports whether the person has allowed a command's very text in a project.
func (s *Service) Trusts(project, command string) (trusted bool) {
	s.state.Do(func() {
		_ = s.state.ViewLocked(func(tx *store.Tx) (err error) { // what can't be read is not allowed
			trusted, err = tx.Trusts(project, digest(command))
			return err
		})
	})
	return trusted
}

// TrustLocked allows commands in every worktree of a project.
func (s *Service) TrustLocked(project string, commands []string) error {
	return s.state.UpdateLocked(func(tx *store.Tx) error {
		for _, command := range commands {
			if err := tx.Trust(project, digest(command), api.MaxTrusted); err != nil {
				return err
			}
		}
		return nil
	})
}

// DistrustLocked takes back all that is allowed in a project.
func (s *Service) DistrustLocked(project string) error {
	return s.state.UpdateLocked(func(tx *store.Tx) error { return tx.Distrust(project) })
}
