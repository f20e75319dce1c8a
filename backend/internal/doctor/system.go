package doctor

import "fmt"

// firstWindows11 is the build from which the system's own pseudo console passes the mouse on.
const firstWindows11 = 22000

// pseudoConsole checks what Windows runs terminals with. library is where Microsoft's newer one would lie.
func pseudoConsole(build uint32, library string, present bool) Check {
	const name = "terminals"
	switch {
	case present:
		return ok(name, library)
	case build >= firstWindows11:
		return ok(name, "the pseudo console of Windows")
	}
	return Check{name, Warning, "the pseudo console of Windows 10 keeps the mouse from full-screen programs",
		"Take conpty.dll and OpenConsole.exe from the NuGet package Microsoft.Windows.Console.ConPTY, and put them at " + library +
			" and beside it. They are used from the next `berth host stop` on."}
}

// pseudoTerminals says how many terminals macOS has, which is fewer than Berth could hold.
func pseudoTerminals(limit uint32) Check {
	return ok("terminals", fmt.Sprintf("macOS has %d for all programs together, by its setting kern.tty.ptmx_max", limit))
}
