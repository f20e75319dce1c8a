package client

import (
	"testing"
	"time"
)

// Hurry has a frozen host noticed in some eight seconds.
func Hurry(t *testing.T) {
	usual := probePatience
	probePatience = time.Second
	t.Cleanup(func() { probePatience = usual })
}
