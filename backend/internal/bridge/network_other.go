//go:build !linux

package bridge

// onNetwork is known only on Linux.
func onNetwork(string) bool { return false }
