package home

import (
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"berth/backend/internal/pty"
)

// stranded returns the pid of a keeper that has lost this Door, or 0. Its lock was deleted: in this
// very place, or in the one that this folder was moved from, and then it still has the Door's port.
func (d Door) stranded() int {
	dir, _ := filepath.EvalSymlinks(filepath.Dir(d.base))
	address, _ := d.read()
	_, text, _ := net.SplitHostPort(address.Addr)
	port, _ := strconv.Atoi(text)
	all, _ := os.ReadDir("/proc")
	for _, entry := range all {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		lock := deletedLock(filepath.Join("/proc", entry.Name()))
		if lock == "" {
			continue
		}
		if _, ports, _ := pty.Usage(pid); filepath.Dir(lock) == dir || slices.Contains(ports, port) {
			return pid
		}
	}
	return 0
}

// deletedLock returns where a process's lock was, if it is a keeper and that is gone.
func deletedLock(proc string) string {
	// Unlike its arguments, a process's name can be read while it hangs on a mount.
	if name, _ := os.ReadFile(filepath.Join(proc, "comm")); !strings.HasPrefix(strings.ToLower(string(name)), "berth") {
		return ""
	}
	files, _ := os.ReadDir(filepath.Join(proc, "fd"))
	for _, f := range files {
		target, _ := os.Readlink(filepath.Join(proc, "fd", f.Name()))
		if strings.HasSuffix(target, "/run/keeper.lock (deleted)") {
			return strings.TrimSuffix(target, " (deleted)")
		}
	}
	return ""
}
