package pty

import (
	"errors"
	"slices"
	"strings"
	"sync"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

// now reads the clock of entry.started.
func now() time.Duration { return time.Duration(time.Now().UnixNano()) }

func list() []entry {
	var buf []uint64 // for its alignment
	for size := uint32(256 << 10); ; size += size / 4 {
		buf = make([]uint64, size/8)
		err := windows.NtQuerySystemInformation(windows.SystemProcessInformation, unsafe.Pointer(&buf[0]), uint32(len(buf)*8), &size)
		if err == nil {
			break
		}
		if !errors.Is(err, windows.STATUS_INFO_LENGTH_MISMATCH) {
			return nil
		}
	}
	var entries []entry
	for at := unsafe.Pointer(&buf[0]); ; {
		info := (*windows.SYSTEM_PROCESS_INFORMATION)(at)
		created := windows.Filetime{LowDateTime: uint32(info.CreateTime), HighDateTime: uint32(info.CreateTime >> 32)}
		entries = append(entries, entry{
			pid: int(info.UniqueProcessID), parent: int(info.InheritedFromUniqueProcessID),
			started: time.Duration(created.Nanoseconds()), dead: info.NumberOfThreads == 0,
		})
		if info.NextEntryOffset == 0 {
			return entries
		}
		at = unsafe.Add(at, info.NextEntryOffset)
	}
}

// lookup reads the whole table only for a process that may not be asked, such as a service.
func lookup(pid int) (entry, bool) {
	e, err := ask(pid)
	if errors.Is(err, windows.ERROR_ACCESS_DENIED) {
		e, ok := processes().byPid[pid]
		return e, ok
	}
	return e, err == nil
}

func ask(pid int) (entry, error) {
	process, err := windows.OpenProcess(windows.PROCESS_QUERY_LIMITED_INFORMATION|windows.SYNCHRONIZE, false, uint32(pid))
	if err != nil {
		return entry{}, err
	}
	defer func() { _ = windows.CloseHandle(process) }()
	var basics windows.PROCESS_BASIC_INFORMATION
	var created, unused windows.Filetime
	err = errors.Join(
		windows.NtQueryInformationProcess(process, windows.ProcessBasicInformation, unsafe.Pointer(&basics), uint32(unsafe.Sizeof(basics)), nil),
		windows.GetProcessTimes(process, &created, &unused, &unused, &unused),
	)
	waited, _ := windows.WaitForSingleObject(process, 0)
	return entry{
		pid: pid, parent: int(basics.InheritedFromUniqueProcessId),
		started: time.Duration(created.Nanoseconds()), dead: waited == windows.WAIT_OBJECT_0,
	}, err
}

// Foreground returns the process that has pid's terminal. A console has no
// such thing, so it follows each shell to its youngest child.
func Foreground(pid int) (Proc, error) {
	reading := sync.OnceValue(processes)
	current, err := describe(pid)
	for err == nil && slices.Contains([]string{"cmd", "powershell", "pwsh", "bash", "sh", "nu"}, strings.ToLower(current.Name)) {
		t := reading()
		next, started := Proc{}, t.byPid[current.Pid].started
		for _, child := range t.byParent[current.Pid] {
			if p, err := describe(child.pid); err == nil && child.started > started && p.Name != "conhost" {
				next, started = p, child.started
			}
		}
		if next.Pid == 0 {
			break
		}
		current = next
	}
	return current, err
}
