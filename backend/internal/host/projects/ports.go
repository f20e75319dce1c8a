package projects

import (
	"errors"
	"net"
	"runtime"
	"strconv"
	"syscall"
	"time"

	"berth/backend/api"
	"berth/backend/internal/host/checkouts"
	"berth/backend/internal/host/environment"
	"berth/backend/internal/worktree"
)

// The ports lie above the usual ones of development servers, and below those that systems hand out.
const (
	firstPort = 20000
	lastPort  = 32759
	portsEach = 10
)

const portNote checkouts.Note[int] = "port"

// PortLocked returns the BERTH_PORT of the checkout at a root, or 0.
func (s *Service) PortLocked(root string) int {
	port, _ := portNote.OfLocked(s.Checkouts, root)
	return port
}

// AssignPort returns a checkout's BERTH_PORT, and chooses one if it has none.
func (s *Service) AssignPort(c worktree.Checkout) (port int, err error) {
	s.porting.Lock()
	defer s.porting.Unlock()
	taken := map[int]bool{}
	err = s.State.Try(func() error {
		if port = s.PortLocked(c.Root); port == 0 {
			for _, other := range portNote.AllLocked(s.Checkouts) {
				taken[other] = true
			}
		}
		return nil
	})
	if port != 0 || err != nil {
		return port, err
	}
	for port = firstPort; port < lastPort; port += portsEach {
		if taken[port] || anyListens(port) {
			continue
		}
		if err := s.State.Try(func() error { return portNote.SetLocked(s.Checkouts, c, port) }); err != nil {
			return 0, err
		}
		return port, nil
	}
	return 0, api.Errorf(api.CodeRefused, "the ports from %d to %d are all taken: remove a worktree", firstPort, lastPort)
}

func anyListens(first int) bool {
	for port := first; port < first+portsEach; port++ {
		if listens(strconv.Itoa(port)) {
			return true
		}
	}
	return false
}

// listens reports whether a TCP port is in use. Only on Linux does listening on every address clash
// with any other listener, and raise no firewall's question.
func listens(port string) bool {
	if runtime.GOOS == "linux" {
		l, err := net.Listen("tcp", ":"+port)
		if err == nil {
			_ = l.Close()
		}
		return errors.Is(err, syscall.EADDRINUSE)
	}
	conn, err := net.DialTimeout("tcp", "localhost:"+port, 100*time.Millisecond)
	if err == nil {
		_ = conn.Close()
	}
	return err == nil
}

// Variables implements terminals.Projects.
func (s *Service) Variables(dir string) ([]string, error) {
	c, _ := worktree.Open(dir)
	if c.Root == "" {
		return nil, nil
	}
	variables := []string{environment.EnvRoot + "=" + c.Project, environment.EnvWorktree + "=" + c.Root}
	port, err := s.AssignPort(c)
	if err != nil {
		return variables, err
	}
	return append(variables, environment.EnvPort+"="+strconv.Itoa(port)), nil
}
