//go:build !(linux && cgo && (desktop || dev))

package window

// ReadPrimary returns nothing, as only Linux has a primary selection.
func ReadPrimary() string { return "" }

// WritePrimary does nothing.
func WritePrimary(string) {}
