package landing

// Polling reports whether a round of questions to the forge is under way.
func (s *Service) Polling() (busy bool) {
	s.State.Do(func() { busy = s.polling.busy })
	return busy
}
