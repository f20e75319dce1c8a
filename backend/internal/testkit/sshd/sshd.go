// Package sshd gives tests another machine: a real sshd on loopback, with keys and a home of its own,
// behind a line that can be slowed and cut.
package sshd

import (
	"bytes"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// Binary is where Debian and macOS have it.
const Binary = "/usr/sbin/sshd"

// Server is one sshd, which only its own key can log in to.
type Server struct {
	*Line
	Dir    string // of its keys and configs
	Home   string // of whoever logs in
	Config string // an ssh config, in which it is "there"

	cmd *exec.Cmd
}

// Start starts one in dir, whose logins get that shell.
func Start(dir, shell string) (_ *Server, err error) {
	s := &Server{Dir: dir, Home: filepath.Join(dir, "home"), Config: filepath.Join(dir, "ssh_config")}
	if shell, err = exec.LookPath(shell); err != nil {
		return nil, err
	}
	_ = os.MkdirAll("/run/sshd", 0o755) // which only root's needs
	for _, name := range []string{"host_key", "key"} {
		if out, err := exec.Command("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", "", "-f", filepath.Join(dir, name)).CombinedOutput(); err != nil {
			return nil, fmt.Errorf("ssh-keygen: %w: %s", err, out)
		}
	}
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	address := free.Addr().String()
	if s.Line, err = newLine(address); err != nil {
		return nil, err
	}
	_ = free.Close()
	hostKey, _ := os.ReadFile(filepath.Join(dir, "host_key.pub")) // the login fails without it
	_, port, _ := net.SplitHostPort(s.Address())
	fill := strings.NewReplacer("DIR", dir, "ADDRESS", address, "PORT", port, "LOGIN", shell).Replace
	files := map[string]string{"sshd_config": fill(serverConfig), "ssh_config": fill(clientConfig), "known_hosts": "there " + string(hostKey)}
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			return nil, err
		}
	}
	if err := os.MkdirAll(s.Home, 0o700); err != nil {
		return nil, err
	}
	return s, s.listen(address)
}

const serverConfig = `ListenAddress ADDRESS
HostKey "DIR/host_key"
AuthorizedKeysFile "DIR/key.pub"
PidFile none
StrictModes no
UsePAM no
PasswordAuthentication no
KbdInteractiveAuthentication no
PermitUserRC no
MaxStartups 100
SetEnv "HOME=DIR/home" "SHELL=LOGIN"
ForceCommand cd && exec LOGIN -c "$SSH_ORIGINAL_COMMAND"
`

const clientConfig = `Host there
	HostName 127.0.0.1
	Port PORT
	HostKeyAlias there
	IdentityFile "DIR/key"
	IdentitiesOnly yes
	IdentityAgent none
	UserKnownHostsFile "DIR/known_hosts"
	GlobalKnownHostsFile /dev/null
`

func (s *Server) listen(address string) error {
	var said bytes.Buffer
	s.cmd = exec.Command(Binary, "-D", "-E", filepath.Join(s.Dir, "log"), "-f", filepath.Join(s.Dir, "sshd_config"))
	s.cmd.Stderr, s.cmd.WaitDelay = &said, time.Second
	if err := s.cmd.Start(); err != nil {
		return err
	}
	for range 500 {
		if conn, err := net.Dial("tcp", address); err == nil {
			return conn.Close()
		}
		time.Sleep(20 * time.Millisecond)
	}
	s.Close()
	log, _ := os.ReadFile(filepath.Join(s.Dir, "log"))
	return fmt.Errorf("sshd does not listen: %s%s", &said, log)
}

// Args are those of ssh that lead to it.
func (s *Server) Args() []string { return []string{"-F", s.Config, "there"} }

// Logins counts the times that anyone has tried to log in.
func (s *Server) Logins() int {
	log, _ := os.ReadFile(filepath.Join(s.Dir, "log"))
	return strings.Count(string(log), "Accepted ") + strings.Count(string(log), " authenticating user ")
}

// Close ends it, and its connections.
func (s *Server) Close() {
	s.close()
	_ = s.cmd.Process.Kill()
	_ = s.cmd.Wait() // it was killed
}
