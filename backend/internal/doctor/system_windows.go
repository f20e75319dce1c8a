package doctor

import (
	"golang.org/x/sys/windows"

	"berth/backend/internal/pty"
)

func systemChecks() []Check {
	library, present := pty.OwnConsoles()
	return []Check{pseudoConsole(windows.RtlGetVersion().BuildNumber, library, present)}
}
