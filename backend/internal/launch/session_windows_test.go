package launch

import (
	"sync/atomic"
	"testing"
	"unsafe"

	"golang.org/x/sys/windows"
)

func TestOnlyASessionThatReallyEndsIsLeft(t *testing.T) {
	var left atomic.Int32
	OnSessionEnd(func() { left.Add(1) })
	var own uintptr
	for window := uintptr(0); own == 0; {
		window, _, _ = user32.NewProc("FindWindowExW").Call(0, window, uintptr(unsafe.Pointer(windows.StringToUTF16Ptr(sessionClass))), 0)
		if window == 0 {
			t.Fatal("it has no window")
		}
		var pid uint32
		if _, _ = windows.GetWindowThreadProcessId(windows.HWND(window), &pid); pid == windows.GetCurrentProcessId() {
			own = window
		}
	}
	for ending := range int32(2) {
		if _, _, _ = user32.NewProc("SendMessageW").Call(own, wmEndSession, uintptr(ending), 0); left.Load() != ending {
			t.Errorf("it has left %d times, after a message that says %d", left.Load(), ending)
		}
	}
}
