// Package sandbox confines a child process: it may connect only to given TCP ports, and cannot look into other processes.
package sandbox

import "runtime"

// Unconfined runs f on a thread that lasts as long as f does, as [Confined] does, and restricts nothing.
func Unconfined(f func() error) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	return f()
}
