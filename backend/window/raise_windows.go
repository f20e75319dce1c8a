package window

import "golang.org/x/sys/windows"

// allowRaise passes on this launch's right to the foreground. Without it the open window only flashes.
func allowRaise() {
	const anyProcess = 0xFFFFFFFF
	_, _, _ = windows.NewLazySystemDLL("user32.dll").NewProc("AllowSetForegroundWindow").Call(anyProcess)
}
