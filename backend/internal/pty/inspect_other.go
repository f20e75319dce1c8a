//go:build !linux

package pty

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/shirou/gopsutil/v4/net"
	"github.com/shirou/gopsutil/v4/process"
)

// Folder returns the process's current folder.
func Folder(pid int) (string, error) {
	dir, err := (&process.Process{Pid: int32(pid)}).Cwd()
	if err != nil {
		return "", err
	}
	if dir == "" {
		return "", errGone(pid)
	}
	return filepath.Clean(dir), nil
}

func describe(pid int) (Proc, error) {
	p := &process.Process{Pid: int32(pid)}
	name, err := p.Name()
	if err != nil {
		return Proc{}, errGone(pid)
	}
	args, _ := p.CmdlineSlice()
	return Proc{Pid: pid, Name: strings.TrimSuffix(name, ".exe"), Args: args}, nil
}

// listBut is list, which is one call here.
func listBut(map[int]bool) []entry { return list() }

func resident(e entry) uint64 {
	info, err := (&process.Process{Pid: int32(e.pid)}).MemoryInfo()
	if err != nil {
		return 0
	}
	return info.RSS
}

func listening(pids []int) []int {
	sockets, _ := net.Connections("tcp")
	var ports []int
	for _, s := range sockets {
		if s.Status == "LISTEN" && slices.Contains(pids, int(s.Pid)) {
			ports = append(ports, int(s.Laddr.Port))
		}
	}
	return ports
}
