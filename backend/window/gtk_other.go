//go:build !(linux && cgo && (desktop || dev))

package window

func adapt(toolkit Toolkit, _ chan<- struct{}) Toolkit { return toolkit }
