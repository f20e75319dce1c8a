//go:build !windows

package window

// ReadClipboard returns the clipboard's text, as the toolkit reads it.
func ReadClipboard(toolkits func() string) string { return toolkits() }
