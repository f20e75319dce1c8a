//go:build !linux

package home

// stranded finds no keeper here. One that locks the data folder is noticed by that.
func (Door) stranded() int { return 0 }
