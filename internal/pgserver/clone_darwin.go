package pgserver

import "golang.org/x/sys/unix"

// cloneFile fails unless the file system lets the two files share their blocks.
func cloneFile(from, to string) error { return unix.Clonefile(from, to, 0) }
