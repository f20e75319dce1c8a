//go:build !linux

package launch

// OwnScope does nothing without systemd.
func OwnScope(int64, int) error { return nil }
