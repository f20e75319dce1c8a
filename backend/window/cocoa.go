//go:build darwin && cgo && (desktop || dev)

package window

/*
#cgo LDFLAGS: -framework Cocoa
#include "cocoa.h"
*/
import "C"

// cocoa does on macOS what the toolkit does not: it lets a logout through, and themes the title bar.
type cocoa struct{ Toolkit }

func prepare() { C.berth_prepare() }

func adapt(toolkit Toolkit, _ chan<- struct{}) Toolkit {
	C.berth_hear_logout()
	return cocoa{toolkit}
}

func (c cocoa) SetDark(dark bool) {
	c.Toolkit.SetDark(dark) // whose background shows through the title bar
	C.berth_set_dark(C.bool(dark))
}
