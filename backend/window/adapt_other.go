//go:build !windows && !(cgo && (desktop || dev))

package window

func prepare() {}

func adapt(toolkit Toolkit, _ chan<- struct{}) Toolkit { return toolkit }
