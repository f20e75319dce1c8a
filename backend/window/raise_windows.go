package window

// allowRaise passes on this launch's right to the foreground. Without it the open window only flashes.
func allowRaise() {
	const anyProcess = 0xFFFFFFFF
	call(user32, "AllowSetForegroundWindow", anyProcess)
}
