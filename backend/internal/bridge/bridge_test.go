package bridge

import (
	"io"
	"testing"
	"time"

	"berth/backend/internal/link"
)

// When a laptop is shut, sshd keeps the link's input open for hours.
func TestABridgeEndsWhenItsLinkFallsSilent(t *testing.T) {
	in, laptop := io.Pipe()
	defer laptop.Close()
	config := link.MuxConfig()
	config.KeepAliveInterval, config.ConnectionWriteTimeout = time.Millisecond, time.Millisecond
	ended := make(chan error)
	go func() { ended <- carry(pipes{in, io.Discard}, config, "") }()
	select {
	case err := <-ended:
		if err != nil {
			t.Error(err)
		}
	case <-time.After(time.Minute):
		t.Error("it is still there")
	}
}
