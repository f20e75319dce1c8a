//go:build !linux

package link

// Place is known only on Linux.
func Place(string) string { return "" }
