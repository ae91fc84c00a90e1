// Package proc reads what Linux says of a process group. On other systems it finds nothing.
package proc

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
)

// Available says whether this system has anything to read.
const Available = runtime.GOOS == "linux"

// members returns the folders of the processes in any of the groups.
func members(groups ...int) (dirs []string) {
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		if group, err := syscall.Getpgid(pid); err == nil && group != 0 && slices.Contains(groups, group) {
			dirs = append(dirs, filepath.Join("/proc", entry.Name()))
		}
	}
	return dirs
}

// Running reports whether any thread of the group is on a processor, or waits for one or for the disk.
func Running(group int) bool {
	for _, dir := range members(group) {
		threads, _ := os.ReadDir(filepath.Join(dir, "task"))
		for _, thread := range threads {
			stat, _ := os.ReadFile(filepath.Join(dir, "task", thread.Name(), "stat")) // it may have ended
			// The state follows the program's name, which may hold anything.
			rest := string(stat[strings.LastIndex(string(stat), ")")+1:])
			if strings.HasPrefix(rest, " R") || strings.HasPrefix(rest, " D") {
				return true
			}
		}
	}
	return false
}

// Ports lists, in order, the TCP ports on which any of the groups listens.
func Ports(groups ...int) (ports []int) {
	dirs := members(groups...)
	if len(dirs) == 0 {
		return nil
	}
	listening := listeners()
	for _, dir := range dirs {
		files, _ := os.ReadDir(filepath.Join(dir, "fd"))
		for _, file := range files {
			target, _ := os.Readlink(filepath.Join(dir, "fd", file.Name()))
			if port, ok := listening[target]; ok {
				ports = append(ports, port)
			}
		}
	}
	slices.Sort(ports)
	return slices.Compact(ports)
}

// listeners gives the port of each listening socket, by the name that a link to it shows.
func listeners() map[string]int {
	const address, state, inode, listening = 1, 3, 9, "0A"
	ports := map[string]int{}
	for _, path := range []string{"/proc/net/tcp", "/proc/net/tcp6"} {
		table, _ := os.ReadFile(path)
		for line := range strings.Lines(string(table)) {
			if fields := strings.Fields(line); len(fields) > inode && fields[state] == listening {
				_, digits, _ := strings.Cut(fields[address], ":")
				port, _ := strconv.ParseUint(digits, 16, 16)
				ports["socket:["+fields[inode]+"]"] = int(port)
			}
		}
	}
	return ports
}
