package reports

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
)

// claim keeps others from replacing the results until the file is closed, or the process ends.
// On a file system without locks it does nothing.
func claim(results *os.File) error {
	if err := syscall.Flock(int(results.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); errors.Is(err, syscall.EWOULDBLOCK) {
		return fmt.Errorf("%s is still being written.\nWait until that replaydiff has ended", filepath.Dir(results.Name()))
	}
	return nil
}
