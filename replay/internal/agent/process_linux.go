package agent

import (
	"bytes"
	"os"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

func ownGroup() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}

// widen makes room for a crash in a minified library. Node prints its one long line first, and drops what the pipe cannot take at once.
func widen(pipe *os.File) {
	_, _ = unix.FcntlInt(pipe.Fd(), unix.F_SETPIPE_SZ, 1<<20) // the usual size will do
}

// alive lists the family's processes. Zombies are left out: in a container, nobody may ever reap them.
func (f family) alive() (pids []int) {
	entries, _ := os.ReadDir("/proc") // without it, the group is killed at once
	first := f.group
	if load := procFields("/proc/loadavg"); len(load) < 5 || atoi(load[4]) < first { // the ids have wrapped around
		first = 1
	}
	for _, entry := range entries {
		if pid := atoi(entry.Name()); pid >= first && f.has("/proc/"+entry.Name()) {
			pids = append(pids, pid)
		}
	}
	return pids
}

func (f family) has(process string) bool {
	stat := procFields(process + "/stat") // state, parent, group, …
	if len(stat) < 3 || stat[0] == "Z" || stat[0] == "X" {
		return false
	}
	if atoi(stat[2]) == f.group {
		return true
	}
	environment, _ := os.ReadFile(process + "/environ") // another user's is closed to us
	return bytes.Contains(environment, []byte(f.mark))
}

// procFields skips a program's name in brackets, and is empty for a process that has gone.
func procFields(path string) []string {
	content, _ := os.ReadFile(path)
	return strings.Fields(string(content[bytes.LastIndexByte(content, ')')+1:]))
}

func atoi(digits string) int {
	number, _ := strconv.Atoi(digits) // 0 is no process
	return number
}
