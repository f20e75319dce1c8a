package client

import (
	"testing"
	"time"
)

// Hurry has a frozen host noticed in a second or two.
func Hurry(t *testing.T) {
	usual := probePatience
	probePatience = 200 * time.Millisecond
	t.Cleanup(func() { probePatience = usual })
}
