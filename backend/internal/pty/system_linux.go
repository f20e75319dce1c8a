package pty

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

const (
	getTermios = unix.TCGETS
	setTermios = unix.TCSETS
	countInput = unix.TIOCINQ
	tick       = 10 * time.Millisecond // USER_HZ is 100 wherever Go runs
)

// now reads the clock of entry.started.
func now() time.Duration {
	var t unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_BOOTTIME, &t)
	return time.Duration(t.Nano())
}

func flushInput(fd int) { _ = unix.IoctlSetInt(fd, unix.TCFLSH, unix.TCIFLUSH) }

// startCommand enters the folder before the fork, on a thread that has a folder of its own. While a
// child changes folder, the runtime can't stop the forking thread, so the next collection would
// stop every other for as long as the mount takes.
func startCommand(cmd *exec.Cmd, umask *int) error {
	started := make(chan error)
	go func() {
		runtime.LockOSThread() // for good, so that the thread ends with this goroutine

		// A container may forbid it.
		if cmd.Dir == "" || unix.Unshare(unix.CLONE_FS) != nil {
			started <- startShared(cmd, umask)
			return
		}
		err := unix.Chdir(cmd.Dir)
		if err == nil {
			cmd.Dir = ""
			err = startUnder(cmd, umask)
		}
		_ = unix.Chdir("/") // The main thread never ends.
		started <- err
	}()
	return <-started
}

// awaitExit waits in the runtime's poller, without a thread, until the child
// can be reaped. Before Linux 5.3 it returns at once.
func awaitExit(pid int) {
	fd, err := unix.PidfdOpen(pid, 0)
	if err != nil {
		return
	}
	_ = unix.SetNonblock(fd, true)
	file := os.NewFile(uintptr(fd), "pidfd")
	defer func() { _ = file.Close() }()
	if raw, err := file.SyscallConn(); err == nil {
		_ = raw.Read(func(fd uintptr) bool {
			for {
				n, err := unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}, 0)
				if !errors.Is(err, unix.EINTR) {
					return n != 0
				}
			}
		})
	}
}

func procPath(pid int, name string) string { return "/proc/" + strconv.Itoa(pid) + "/" + name }

func names(dir string) []string {
	f, err := os.Open(dir)
	if err != nil {
		return nil
	}
	defer func() { _ = f.Close() }()
	all, _ := f.Readdirnames(0)
	return all
}

func list() []entry { return listBut(nil) }

// listBut is list with no more than the pid of those that are known to be of no interest.
func listBut(known map[int]bool) (entries []entry) {
	for _, name := range names("/proc") {
		if pid, err := strconv.Atoi(name); err == nil && known[pid] {
			entries = append(entries, entry{pid: pid})
		} else if err == nil {
			if e, ok := lookup(pid); ok {
				entries = append(entries, e)
			}
		}
	}
	return entries
}

// lookup takes three system calls, as it runs for every process in list.
func lookup(pid int) (entry, bool) {
	fd, err := unix.Open(procPath(pid, "stat"), unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return entry{}, false
	}
	var buf [1024]byte
	n, err := unix.Read(fd, buf[:])
	_ = unix.Close(fd)
	if err != nil {
		return entry{}, false
	}
	// The name before the last bracket may hold anything. See proc_pid_stat(5).
	var field [22]int64
	var state byte
	i := 0
	for text := range bytes.FieldsSeq(buf[bytes.LastIndexByte(buf[:n], ')')+1 : n]) {
		if i == 0 {
			state = text[0]
		} else {
			field[i], _ = strconv.ParseInt(string(text), 10, 64)
		}
		if i++; i == len(field) {
			break
		}
	}
	threads := field[17]
	return entry{
		pid: pid, parent: int(field[1]), group: int(field[2]), session: int(field[3]), foreground: int(field[5]),
		started: time.Duration(field[19]) * tick,
		dead:    (state == 'Z' || state == 'X') && threads <= 1, stopped: state == 'T',
		resident: uint64(field[21]) * uint64(os.Getpagesize()),
	}, i == len(field)
}

// Folder returns the process's current folder.
func Folder(pid int) (string, error) {
	dir, err := os.Readlink(procPath(pid, "cwd"))
	if err == nil && strings.HasSuffix(dir, " (deleted)") {
		_, err = os.Stat(dir)
	}
	if err != nil {
		return "", err
	}
	return dir, nil
}

func describe(pid int) (Proc, error) {
	name, err := os.ReadFile(procPath(pid, "comm"))
	if err != nil {
		return Proc{}, errGone(pid)
	}
	p := Proc{Pid: pid, Name: strings.TrimSuffix(string(name), "\n")}
	if args, _ := os.ReadFile(procPath(pid, "cmdline")); len(args) > 0 {
		p.Args = strings.Split(strings.TrimRight(string(args), "\x00"), "\x00")
	}
	return p, nil
}

func resident(e entry) uint64 { return e.resident }

func listening(pids []int) []int {
	sockets := map[string]bool{}
	for _, pid := range pids {
		for _, fd := range names(procPath(pid, "fd")) {
			target, _ := os.Readlink(procPath(pid, "fd/"+fd))
			if inode, ok := strings.CutPrefix(target, "socket:["); ok {
				sockets[strings.TrimSuffix(inode, "]")] = true
			}
		}
	}
	if len(sockets) == 0 {
		return nil
	}
	const local, state, inode, listen = 1, 3, 9, "0A"
	var ports []int
	for _, name := range []string{"net/tcp", "net/tcp6"} {
		text, _ := os.ReadFile(procPath(pids[0], name))
		for line := range strings.Lines(string(text)) {
			if f := strings.Fields(line); len(f) > inode && f[state] == listen && sockets[f[inode]] {
				_, hex, _ := strings.Cut(f[local], ":")
				if port, err := strconv.ParseUint(hex, 16, 16); err == nil {
					ports = append(ports, int(port))
				}
			}
		}
	}
	return ports
}
