//go:build !windows

package window

func allowRaise() {}
