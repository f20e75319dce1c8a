//go:build unix

package launch

// OnSessionEnd is for Windows. Here a logout or a shutdown comes as a signal.
func OnSessionEnd(func()) {}

// EndAfter is for Windows too.
func EndAfter(Rank) {}
