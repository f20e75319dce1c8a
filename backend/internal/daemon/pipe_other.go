//go:build !linux

package daemon

import "io"

func polled(in io.Reader) io.Reader { return in }
