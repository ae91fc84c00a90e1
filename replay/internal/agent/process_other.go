//go:build !linux

package agent

import (
	"os"
	"syscall"
)

func ownGroup() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }

func widen(*os.File) {}

// alive knows only of the process group, which it names as kill does.
func (f family) alive() []int {
	if syscall.Kill(-f.group, 0) != nil {
		return nil
	}
	return []int{-f.group}
}
