//go:build !linux

package netns

import (
	"errors"
	"os/exec"
)

func startIsolated(*exec.Cmd) error { return errors.New("only Linux has them") }

func onlyLoopback() error { return errors.ErrUnsupported }
