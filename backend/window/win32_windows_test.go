package window

import (
	"runtime"
	"strings"
	"testing"
	"unsafe"

	"golang.org/x/sys/windows"
)

func TestALongClipboardIsReadWhole(t *testing.T) {
	want := strings.Repeat("grün 漢字\n", 200_000)
	text, _ := windows.UTF16FromString(want)
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	const moveable = 2
	size := uintptr(2 * len(text))
	memory := call(kernel32, "GlobalAlloc", moveable, size)
	if err := windows.WriteProcessMemory(windows.CurrentProcess(), call(kernel32, "GlobalLock", memory), (*byte)(unsafe.Pointer(&text[0])), size, nil); err != nil {
		t.Fatal(err)
	}
	call(kernel32, "GlobalUnlock", memory)
	call(user32, "OpenClipboard", 0)
	call(user32, "EmptyClipboard")
	call(user32, "SetClipboardData", unicodeText, memory)
	call(user32, "CloseClipboard")
	if got := ReadClipboard(nil); got != want {
		t.Errorf("read %d bytes of %d", len(got), len(want))
	}
}
