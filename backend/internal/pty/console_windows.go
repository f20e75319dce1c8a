package pty

import (
	"cmp"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"unicode/utf16"
	"unsafe"

	"golang.org/x/sys/windows"
)

// OwnConsoles returns where Microsoft's newer pseudo console lies, if it does: beside this program, with
// its OpenConsole.exe. That of Windows 10 keeps the mouse from programs.
func OwnConsoles() (path string, present bool) {
	self, _ := os.Executable()
	path = filepath.Join(filepath.Dir(self), "conpty.dll")
	_, err := os.Stat(path)
	return path, err == nil && filepath.IsAbs(path)
}

// consoles is the library that makes pseudo consoles. Both have the same calls.
var consoles = sync.OnceValue(func() *windows.LazyDLL {
	if path, present := OwnConsoles(); present {
		return windows.NewLazyDLL(path)
	}
	return windows.NewLazySystemDLL("kernel32.dll")
})

func callConsoles(name string, args ...uintptr) error {
	if result, _, _ := consoles().NewProc(name).Call(args...); int32(result) < 0 {
		return windows.Errno(result)
	}
	return nil
}

// A console is a pseudo console's handle.
type console uintptr

func coord(cols, rows int) uintptr { return uintptr(cols | rows<<16) }

// newConsole makes copies of the ends that it is given.
func newConsole(cols, rows int, in, out *os.File) (c console, err error) {
	create := consoles().NewProc("CreatePseudoConsole")
	if err := create.Find(); err != nil {
		if _, own := OwnConsoles(); !own {
			err = errors.New("terminals need Windows 10 version 1809 or later")
		}
		return 0, err
	}
	if result, _, _ := create.Call(coord(cols, rows), in.Fd(), out.Fd(), 0, uintptr(unsafe.Pointer(&c))); int32(result) < 0 {
		return 0, windows.Errno(result)
	}
	return c, nil
}

func (c console) resize(cols, rows int) error {
	return callConsoles("ResizePseudoConsole", uintptr(c), coord(cols, rows))
}

func (c console) close() { _ = callConsoles("ClosePseudoConsole", uintptr(c)) } // which has no result

// start starts a program in the console, suspended.
func (c console) start(spec Spec) (process windows.ProcessInformation, err error) {
	path, err1 := windows.UTF16PtrFromString(spec.Path)
	line, err2 := windows.UTF16PtrFromString(windows.ComposeCommandLine(spec.Args))
	dir, err3 := windows.UTF16PtrFromString(cmp.Or(spec.Dir, "."))
	attributes, err4 := windows.NewProcThreadAttributeList(1)
	if err := errors.Join(err1, err2, err3, err4); err != nil {
		return process, err
	}
	defer attributes.Delete()
	// The value is the handle itself, where a pointer is expected.
	if err := attributes.Update(windows.PROC_THREAD_ATTRIBUTE_PSEUDOCONSOLE, *(*unsafe.Pointer)(unsafe.Pointer(&c)), unsafe.Sizeof(c)); err != nil {
		return process, err
	}
	startup := windows.StartupInfoEx{ProcThreadAttributeList: attributes.List()}
	// With no handles named, it gets the console's and not those of this process.
	startup.Cb, startup.Flags = uint32(unsafe.Sizeof(startup)), windows.STARTF_USESTDHANDLES
	// Environ drops what a later variable overrides, and adds SYSTEMROOT, without which little starts.
	env := utf16.Encode([]rune(strings.Join((&exec.Cmd{Env: append([]string{}, spec.Env...)}).Environ(), "\x00") + "\x00\x00"))
	const flags = windows.CREATE_SUSPENDED | windows.CREATE_UNICODE_ENVIRONMENT | windows.EXTENDED_STARTUPINFO_PRESENT
	err = windows.CreateProcess(path, line, nil, nil, false, flags, &env[0], dir, &startup.StartupInfo, &process)
	return process, err
}
