package berthtest

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"syscall"
	"testing"
)

// Hang makes dir behave like a network mount whose server is gone: whatever looks at a path in it,
// or enters it, waits in the kernel. It covers dir with a FUSE mount that nobody answers.
//
// mend, which also runs when the test ends, fails the calls that wait and brings back what dir held.
// Starting a program in dir can stall a whole Go process, so test that on an [Installed].
func Hang(t testing.TB, dir string) (mend func()) {
	t.Helper()
	device, err := syscall.Open("/dev/fuse", syscall.O_RDWR|syscall.O_CLOEXEC, 0)
	if err != nil {
		t.Skipf("cannot make a folder hang here: /dev/fuse: %v", err)
	}
	options := fmt.Sprintf("fd=%d,rootmode=40000,user_id=%d,group_id=%d", device, os.Getuid(), os.Getgid())
	if err := syscall.Mount("berthtest", dir, "fuse", syscall.MS_NOSUID|syscall.MS_NODEV, options); err != nil {
		_ = syscall.Close(device)
		t.Skipf("cannot make a folder hang here: mount: %v", err)
	}
	mend = sync.OnceFunc(func() {
		// Forcing frees the waiters even while a child that has not yet run its program holds the device.
		if err := syscall.Unmount(dir, syscall.MNT_FORCE|syscall.MNT_DETACH); err != nil {
			t.Errorf("unmount %s: %v", dir, err)
		}
		_ = syscall.Close(device)
	})
	t.Cleanup(mend)
	return mend
}

// SmallDisk mounts a filesystem of so many MiB for one test, and returns its folder.
func SmallDisk(t testing.TB, mebibytes int) string {
	t.Helper()
	dir := t.TempDir()
	if err := syscall.Mount("tmpfs", dir, "tmpfs", 0, fmt.Sprintf("size=%dm", mebibytes)); err != nil {
		t.Skipf("cannot mount a small filesystem here: %v", err)
	}
	t.Cleanup(func() { _ = syscall.Unmount(dir, syscall.MNT_DETACH) })
	return dir
}

// FillDisk takes all the room that is left on a SmallDisk.
func FillDisk(t testing.TB, dir string) (makeRoom func()) {
	t.Helper()
	filler, err := os.Create(filepath.Join(dir, "filler"))
	if err != nil {
		t.Fatal(err)
	}
	for block := make([]byte, 1<<20); err == nil; {
		_, err = filler.Write(block)
	}
	_ = filler.Close()
	return func() { _ = os.Remove(filler.Name()) }
}
