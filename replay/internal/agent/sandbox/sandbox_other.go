//go:build !linux

package sandbox

import "errors"

// Available says why there can be no sandbox.
func Available() error { return errors.New("it needs Linux") }

// Watchable says why refused connections cannot be reported.
func Watchable() error { return Available() }

// StopsUnixSockets reports whether the sockets of other programs are out of reach.
func StopsUnixSockets() bool { return false }

// Confined refuses to run f.
func Confined(Rules, func() error) error { return Available() }
