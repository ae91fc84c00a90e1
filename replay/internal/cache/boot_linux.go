package cache

import "os"

// bootID changes when the machine restarts.
func bootID() string {
	id, _ := os.ReadFile("/proc/sys/kernel/random/boot_id") // every kernel that Go runs on has it
	return string(id)
}
