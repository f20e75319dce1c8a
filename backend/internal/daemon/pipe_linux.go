package daemon

import (
	"io"
	"os"

	"golang.org/x/sys/unix"
)

// pipeSize lets the keeper write several whole frames without waiting for the host.
const pipeSize = 256 << 10

// polled readies the pipe from the keeper for floods. A read that blocks in the kernel would keep a
// processor from the goroutine that it has just woken.
func polled(in io.Reader) io.Reader {
	f, ok := in.(*os.File)
	if !ok {
		return in
	}
	fd, err := unix.FcntlInt(f.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return in
	}
	// Either may be refused, which only costs speed.
	_, _ = unix.FcntlInt(uintptr(fd), unix.F_SETPIPE_SZ, pipeSize)
	_ = unix.SetNonblock(fd, true)
	return os.NewFile(uintptr(fd), f.Name())
}
