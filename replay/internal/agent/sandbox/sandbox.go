// Package sandbox confines a child process: it may connect only to given TCP ports, and cannot look into other processes.
package sandbox

import (
	"net/netip"
	"runtime"
)

// Rules say what a confined process may reach.
type Rules struct {
	Ports []int
	// Refused, if set, hears of each TCP connection to another port, before it fails. Ask [Watchable] first.
	Refused func(to netip.AddrPort)

	// The rest is optional, and counts only beside Refused.

	// Lookup is asked about each name that is put to a name server. If it says no, the lookup fails.
	Lookup func(name string) bool
	// Socket hears of each connection to a Unix socket.
	Socket func(path string)
	// Unseen hears of a call whose destination could not be read.
	Unseen func()
}

// Unconfined runs f on a thread that lasts as long as f does, as [Confined] does, and restricts nothing.
func Unconfined(f func() error) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	return f()
}
