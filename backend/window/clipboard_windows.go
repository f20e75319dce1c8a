package window

import (
	"runtime"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

const unicodeText = 13 // CF_UNICODETEXT

var user32, kernel32 = windows.NewLazySystemDLL("user32.dll"), windows.NewLazySystemDLL("kernel32.dll")

func call(dll *windows.LazyDLL, name string, args ...uintptr) uintptr {
	result, _, _ := dll.NewProc(name).Call(args...)
	return result
}

// ReadClipboard returns the clipboard's text, if it holds any. The toolkit's own, which is passed over,
// would stop after 1,048,576 characters and not say so.
func ReadClipboard(func() string) string {
	runtime.LockOSThread() // the clipboard is open to one thread
	defer runtime.UnlockOSThread()
	for began := time.Now(); call(user32, "OpenClipboard", 0) == 0; time.Sleep(time.Millisecond) {
		if time.Since(began) > time.Second {
			return ""
		}
	}
	defer call(user32, "CloseClipboard")
	memory := call(user32, "GetClipboardData", unicodeText)
	text := make([]uint16, call(kernel32, "GlobalSize", memory)/2)
	if len(text) == 0 {
		return ""
	}
	defer call(kernel32, "GlobalUnlock", memory)
	source := call(kernel32, "GlobalLock", memory)
	if windows.ReadProcessMemory(windows.CurrentProcess(), source, (*byte)(unsafe.Pointer(&text[0])), uintptr(2*len(text)), nil) != nil {
		return ""
	}
	return windows.UTF16ToString(text)
}
