package launch

import (
	"runtime"
	"unsafe"

	"golang.org/x/sys/windows"
)

const (
	sessionClass = "BerthSessionEnd"
	wmEndSession = 0x16
)

var user32 = windows.NewLazySystemDLL("user32.dll")

// windowClass is WNDCLASSW.
type windowClass struct {
	_         uint32
	procedure uintptr
	_         [2]int32
	_         [5]uintptr
	name      *uint16
}

// OnSessionEnd calls leave at a logout or a shutdown, and Windows ends the process when that returns, or
// after five seconds. Only a window is told, so this makes one that is never shown. Call it once.
func OnSessionEnd(leave func()) {
	made := make(chan struct{})
	go func() { // which lasts as long as the process
		runtime.LockOSThread()
		usual := user32.NewProc("DefWindowProcW")
		class := windowClass{name: windows.StringToUTF16Ptr(sessionClass)}
		class.procedure = windows.NewCallback(func(window, message, ending, flags uintptr) uintptr {
			if uint32(message) == wmEndSession && ending != 0 {
				leave()
			}
			result, _, _ := usual.Call(window, message, ending, flags)
			return result
		})
		// If either fails, a shutdown is as safe as any crash, and is recorded as one.
		_, _, _ = user32.NewProc("RegisterClassW").Call(uintptr(unsafe.Pointer(&class)))
		_, _, _ = user32.NewProc("CreateWindowExW").Call(0, uintptr(unsafe.Pointer(class.name)), 0, 0, 0, 0, 0, 0, 0, 0, 0, 0)
		close(made)
		var message [8]uintptr // room for a MSG
		for get, dispatch := user32.NewProc("GetMessageW"), user32.NewProc("DispatchMessageW"); ; {
			if got, _, _ := get.Call(uintptr(unsafe.Pointer(&message)), 0, 0, 0); int32(got) <= 0 {
				return
			}
			_, _, _ = dispatch.Call(uintptr(unsafe.Pointer(&message)))
		}
	}()
	<-made
}

// EndAfter has Windows end this process later than those of a rank.
func EndAfter(rank Rank) {
	_ = windows.SetProcessShutdownParameters(uint32(rank)-0x80, 0) // else it goes with the others
}
