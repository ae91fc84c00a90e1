package pgserver

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
)

// Tools prepares one of PostgreSQL's client programs.
type Tools func(ctx context.Context, name string, args ...string) *exec.Cmd

// Tool prepares one of the installation's client programs.
func (i Install) Tool(ctx context.Context, name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, filepath.Join(i.Bin, name), args...)
	if _, err := os.Stat(cmd.Path); err != nil {
		cmd.Err = fmt.Errorf("%s has no %s", i.Bin, name)
	}
	return cmd
}

// FindTools returns the newest pg_dump and pg_restore of a version from oldest to newest.
// It looks in bin or, when that is empty, on PATH and in the usual folders. They need no server beside them.
func FindTools(ctx context.Context, bin string, oldest, newest int) (best Install, found bool) {
	folders := []string{bin}
	if bin == "" {
		folders = toolFolders()
	}
	for _, folder := range folders {
		out, _ := exec.CommandContext(ctx, filepath.Join(folder, "pg_restore"), "--version").Output() // no version, no match
		match := versionPattern.FindSubmatch(out)
		if match == nil {
			continue
		}
		if major, _ := strconv.Atoi(string(match[1])); oldest <= major && major <= newest && major > best.Major {
			best = Install{Bin: folder, Major: major}
		}
	}
	return best, best.Bin != ""
}

// toolFolders has PATH last: Debian's pg_dump there is a wrapper that may pick another version.
func toolFolders() (folders []string) {
	for _, pattern := range append([]string{"/opt/homebrew/opt/libpq*/bin", "/usr/local/opt/libpq*/bin"}, usualFolders...) {
		matches, _ := filepath.Glob(pattern) // the patterns are well formed
		folders = append(folders, matches...)
	}
	if path, err := exec.LookPath("pg_restore"); err == nil {
		folders = append(folders, filepath.Dir(path))
	}
	return folders
}
