package reports

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"

	"github.com/replaydiff/replaydiff/internal/usererr"
)

// claim keeps others from writing the results until the file is closed, or the process ends.
// On a file system without locks it does nothing.
func claim(results *os.File) error {
	err := syscall.Flock(int(results.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
	if errors.Is(err, syscall.EWOULDBLOCK) || replaced(results) {
		return usererr.New("%s is still being written", filepath.Dir(results.Name())).Fix("Wait until that replaydiff has ended")
	}
	return nil
}

// replaced reports whether the file lost its name since it was opened, so that its lock guards nothing.
func replaced(file *os.File) bool {
	opened, errOpened := file.Stat()
	named, errNamed := os.Stat(file.Name())
	return errOpened == nil && errNamed == nil && !os.SameFile(opened, named)
}

// openResults opens the results of a folder for appending, and claims them.
func openResults(dir string) (*os.File, error) {
	results, err := os.OpenFile(filepath.Join(dir, resultsFile), os.O_WRONLY|os.O_APPEND|os.O_CREATE, privateFile)
	if err != nil {
		return nil, err
	}
	if err := claim(results); err != nil {
		return nil, errors.Join(err, results.Close())
	}
	return results, nil
}

// lockFolder waits for others that add to the run, so that neither loses the other's entries.
// On a file system without locks it does nothing.
func lockFolder(dir string) (unlock func(), err error) {
	folder, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	_ = syscall.Flock(int(folder.Fd()), syscall.LOCK_EX)
	return func() { _ = folder.Close() }, nil
}
