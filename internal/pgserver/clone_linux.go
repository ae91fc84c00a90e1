package pgserver

import (
	"os"

	"golang.org/x/sys/unix"
)

// cloneFile fails unless the file system lets the two files share their blocks.
func cloneFile(from, to string) error {
	original, err := os.Open(from)
	if err != nil {
		return err
	}
	defer original.Close()
	clone, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	defer clone.Close()
	return unix.IoctlFileClone(int(clone.Fd()), int(original.Fd()))
}
