// Package lease makes temporary folders that tell whether their maker is still alive.
//
// The maker holds a lock on a file in the folder. The kernel gives the lock up
// when the process ends, however it ends, so no process id has to be trusted.
package lease

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

const (
	prefix   = "replaydiff-"
	lockName = ".lease"
)

// A Lease is a folder that this process holds.
type Lease struct {
	Dir  string
	lock *os.File
}

// New makes a private folder, named for its purpose, in the temporary folder.
func New(purpose string) (*Lease, error) {
	parent, err := filepath.Abs(os.TempDir())
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp(parent, prefix+purpose+"-")
	if err != nil {
		return nil, err
	}
	// The file gets its name only once it is locked, so that no sweep sees it free.
	lock, err := TryLock(filepath.Join(dir, lockName+".new"), os.O_CREATE)
	if err == nil {
		err = os.Rename(lock.Name(), filepath.Join(dir, lockName))
	}
	if err != nil {
		return nil, errors.Join(err, lock.Close(), os.RemoveAll(dir))
	}
	return &Lease{Dir: dir, lock: lock}, nil
}

// TryLock opens a file and locks it until it is closed. If another has the lock, the error is [syscall.EWOULDBLOCK].
func TryLock(path string, flag int) (*os.File, error) {
	file, err := os.OpenFile(path, os.O_RDWR|syscall.O_NOFOLLOW|flag, 0o600)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

// Abandoned takes over this user's folders in parent whose makers are gone.
func Abandoned(parent string) (leases []*Lease) {
	entries, _ := os.ReadDir(parent) // what cannot be listed is not ours
	for _, entry := range entries {
		dir := filepath.Join(parent, entry.Name())
		if !entry.IsDir() || !strings.HasPrefix(entry.Name(), prefix) || !isOurs(filepath.Join(dir, lockName)) {
			continue
		}
		if lock, err := TryLock(filepath.Join(dir, lockName), 0); err == nil {
			leases = append(leases, &Lease{Dir: dir, lock: lock})
		}
	}
	return leases
}

func isOurs(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && int(info.Sys().(*syscall.Stat_t).Uid) == os.Geteuid()
}

// Abandon leaves the folder to a later sweep.
func (l *Lease) Abandon() { _ = l.lock.Close() } // nothing was written

// Remove deletes the folder. The lock file goes last, so that a later sweep finishes what fails here.
func (l *Lease) Remove() error {
	defer l.Abandon()
	entries, _ := os.ReadDir(l.Dir) // the last removal reports it
	for _, entry := range entries {
		if entry.Name() == lockName {
			continue
		}
		if err := RemoveAll(filepath.Join(l.Dir, entry.Name())); err != nil {
			return err
		}
	}
	return os.RemoveAll(l.Dir)
}

// Close removes the folder unless it holds a further lease, whose clean-up must have failed and is left to a sweep.
func (l *Lease) Close() error {
	entries, _ := os.ReadDir(l.Dir) // Remove reports it
	for _, entry := range entries {
		if isOurs(filepath.Join(l.Dir, entry.Name(), lockName)) {
			l.Abandon()
			return nil
		}
	}
	return l.Remove()
}

// RemoveAll also takes the read-only folders that some tools, Go among them, leave in an agent's home.
func RemoveAll(path string) error {
	if os.RemoveAll(path) == nil {
		return nil
	}
	_ = filepath.WalkDir(path, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	return os.RemoveAll(path)
}
