//go:build linux

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// processes lists the /proc folders of a window's process group. That has WebKit's helpers, and no
// terminal's program.
func (w window) processes() (folders []string) {
	all, _ := filepath.Glob("/proc/[0-9]*")
	for _, folder := range all {
		if stat := statOf(folder); len(stat) > 2 && stat[2] == strconv.Itoa(w.cmd.Process.Pid) {
			folders = append(folders, folder)
		}
	}
	return folders
}

// statOf returns the fields that follow a process's name.
func statOf(folder string) []string {
	stat, _ := os.ReadFile(filepath.Join(folder, "stat"))
	return strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:]))
}

// memory is the proportional set size of the window's processes, in MiB.
func (w window) memory() (mib float64) {
	for _, folder := range w.processes() {
		rollup, _ := os.ReadFile(filepath.Join(folder, "smaps_rollup"))
		var kib float64
		_, after, _ := strings.Cut(string(rollup), "\nPss:")
		_, _ = fmt.Sscan(after, &kib)
		mib += kib / 1024
	}
	return mib
}

// cpu watches the window's processes for a while, and returns the percentage of a core that they used.
func (w window) cpu(watch time.Duration) float64 {
	folders := w.processes()
	ticks := func() (sum float64) { // of 10 ms, in user and in system mode
		for _, folder := range folders {
			var user, system float64
			if stat := statOf(folder); len(stat) > 12 {
				_, _ = fmt.Sscan(stat[11]+" "+stat[12], &user, &system)
			}
			sum += user + system
		}
		return sum
	}
	time.Sleep(settling)
	before := ticks()
	time.Sleep(watch)
	return (ticks() - before) / watch.Seconds()
}
