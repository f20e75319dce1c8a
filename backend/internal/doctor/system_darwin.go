package doctor

import "golang.org/x/sys/unix"

func systemChecks() []Check {
	limit, err := unix.SysctlUint32("kern.tty.ptmx_max")
	if err != nil {
		return nil
	}
	return []Check{pseudoTerminals(limit)}
}
