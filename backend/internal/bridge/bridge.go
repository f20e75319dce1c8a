// Package bridge is the far end of a link. It runs under sshd, and passes streams on to this machine's
// host and ports. It holds nothing, so no program here ever waits for the network.
package bridge

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"strconv"
	"time"

	"github.com/hashicorp/yamux"

	"berth/backend/api"
	"berth/backend/internal/home"
	"berth/backend/internal/link"
)

// Serve says hello after a marker, and serves the link on in and out until that ends.
func Serve(ctx context.Context, at home.Home, binary, marker string, in io.Reader, out io.Writer) error {
	hello := link.Hello{Version: api.Version, Warning: lingerWarning(ctx)}
	err := prepare(ctx, at, binary)
	if err != nil {
		hello.Problem = err.Error()
	}
	hello.Place = link.Place(at.Dir)
	said, _ := json.Marshal(hello)
	if _, failed := fmt.Fprintf(out, "\n%s hello %s\n", marker, said); err != nil || failed != nil {
		return failed
	}
	return carry(pipes{in, out}, link.MuxConfig(), binary)
}

// carry returns as soon as the link has ended or fallen silent, and this process must then exit.
// Closing the multiplexer would wait for a read of the input, which nothing can interrupt, while
// each reader of a stream spins.
func carry(conn pipes, config *yamux.Config, binary string) error {
	mux, err := yamux.Server(conn, config)
	if err != nil {
		return err
	}
	calls := &handOver{mux, make(chan net.Conn)}
	server := &http.Server{Handler: relay{binary}, ErrorLog: log.New(io.Discard, "", 0)}
	go func() { _ = server.Serve(calls) }() // which ends with the link, as does this process
	for stream, err := mux.Accept(); err == nil; stream, err = mux.Accept() {
		go route(stream, calls)
	}
	return nil
}

type pipes struct {
	io.Reader
	io.Writer
}

func (pipes) Close() error { return nil }

func route(stream net.Conn, calls *handOver) {
	var port uint16
	if binary.Read(stream, binary.BigEndian, &port) != nil {
		_ = stream.Close()
		return
	}
	if port == link.HostPort {
		calls.streams <- stream
		return
	}
	conn, err := net.DialTimeout("tcp", net.JoinHostPort("localhost", strconv.Itoa(int(port))), 10*time.Second)
	if err != nil {
		_ = stream.Close()
		_, _ = io.Copy(io.Discard, stream)
		return
	}
	link.Join(stream, conn)
}

// handOver is the listener of the streams that are for the host.
type handOver struct {
	*yamux.Session
	streams chan net.Conn
}

func (h *handOver) Accept() (net.Conn, error) {
	select {
	case stream := <-h.streams:
		return stream, nil
	case <-h.CloseChan():
		return nil, net.ErrClosed
	}
}
