// Package fakeclock sets a process's own clock, through libfaketime. The monotonic clock stays real.
package fakeclock

import (
	_ "embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/replaydiff/replaydiff/internal/usererr"
)

//go:embed sitecustomize.py
var pythonPreload []byte

// Find returns the path of libfaketime, in the build that is safe for threads.
func Find() (string, error) {
	if runtime.GOOS != "linux" {
		return "", usererr.New("the agent's clock can be set only on Linux").Fix("Have the agent read REPLAYDIFF_NOW instead")
	}
	patterns := []string{"/usr/lib/*/faketime", "/usr/lib*/faketime", "/usr/local/lib*/faketime"}
	for _, bin := range filepath.SplitList(os.Getenv("PATH")) {
		if filepath.IsAbs(bin) {
			patterns = append(patterns, filepath.Join(bin, "../lib/faketime"))
		}
	}
	return findIn(patterns)
}

func findIn(patterns []string) (string, error) {
	for _, pattern := range patterns {
		if paths, _ := filepath.Glob(filepath.Join(pattern, "libfaketimeMT.so.1")); len(paths) > 0 {
			return paths[0], nil
		}
	}
	return "", usererr.New("libfaketime is not installed").
		Fix("Install it (apt install libfaketime), or have the agent read REPLAYDIFF_NOW instead")
}

// A Clock is a library, and a folder for its files.
type Clock struct{ Library, Dir string }

// Fixed returns the variables of a process whose clock starts at now.
func (c Clock) Fixed(now time.Time) (map[string]string, error) {
	env, err := c.variables()
	env["FAKETIME"] = offset(now)
	return env, err
}

// Settable returns the variables of a process that follows [Clock.Set], for which it reads a file each time it looks at the clock.
func (c Clock) Settable(now time.Time) (map[string]string, error) {
	env, err := c.variables()
	env["FAKETIME_TIMESTAMP_FILE"], env["FAKETIME_NO_CACHE"] = c.file(), "1"
	return env, errors.Join(err, c.Set(now))
}

// Set moves a settable clock, which ticks on from there.
func (c Clock) Set(now time.Time) error { return replace(c.file(), []byte(offset(now)+"\n")) }

func (c Clock) file() string { return filepath.Join(c.Dir, "faketime") }

func (c Clock) variables() (map[string]string, error) {
	env := map[string]string{"LD_PRELOAD": c.Library, "FAKETIME_DONT_FAKE_MONOTONIC": "1", "NO_FAKE_STAT": "1", "PYTHONPATH": c.Dir}
	return env, replace(filepath.Join(c.Dir, "sitecustomize.py"), pythonPreload)
}

// replace never shows a running process half a file.
func replace(path string, content []byte) error {
	file, err := os.CreateTemp(filepath.Dir(path), "new-")
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	return errors.Join(err, file.Close(), os.Rename(file.Name(), path))
}

// offset is in seconds, and unlike a date it means the same in every time zone and in every child.
func offset(now time.Time) string { return fmt.Sprintf("%+.6f", time.Until(now).Seconds()) }

// Forget removes what the library leaves behind when its first process is killed, and what would stop the next one with that id.
func Forget(pid int) {
	_ = os.Remove(fmt.Sprint("/dev/shm/faketime_shm_", pid))
	_ = os.Remove(fmt.Sprint("/dev/shm/sem.faketime_sem_", pid))
}
