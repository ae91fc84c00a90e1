package provider

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/shirou/gopsutil/v4/process"

	"github.com/replaydiff/replaydiff/internal/pgserver/lease"
	"github.com/replaydiff/replaydiff/internal/usererr"
)

const cleanupTimeout = 2 * time.Minute

// Sweep removes what this user's killed runs left on this machine, and lists it. It leaves live runs alone.
func Sweep(ctx context.Context) ([]string, error) {
	ctx, cancel := context.WithTimeout(ctx, cleanupTimeout)
	defer cancel()
	parent, err := sweptDir()
	if err != nil {
		return nil, err
	}
	removed, err := sweepFolders(ctx, parent)
	downloads, downloadsErr := sweepDownloads()
	return append(removed, downloads...), errors.Join(err, downloadsErr)
}

func sweepFolders(ctx context.Context, parent string) (removed []string, err error) {
	for _, folder := range lease.Abandoned(parent) {
		things, folderErr := sweepFolder(ctx, folder)
		removed, err = append(removed, things...), errors.Join(err, folderErr)
	}
	return removed, err
}

func sweepFolder(ctx context.Context, folder *lease.Lease) ([]string, error) {
	inner, innerErr := sweepFolders(ctx, folder.Dir)
	servers, serverErr := endServer(ctx, filepath.Join(folder.Dir, "data"))
	containers, containerErr := sweepContainers(ctx, folder.Dir)
	removed := slices.Concat(inner, servers, containers)
	if err := errors.Join(serverErr, containerErr); err != nil {
		folder.Abandon() // it says what is still to be removed
		return removed, errors.Join(innerErr, err)
	}
	if err := errors.Join(innerErr, folder.Close()); err != nil {
		return removed, err
	}
	if _, err := os.Stat(folder.Dir); errors.Is(err, os.ErrNotExist) {
		removed = append(removed, "folder "+folder.Dir)
	}
	return removed, nil
}

// endServer stops a server whose supervisor was killed too.
func endServer(ctx context.Context, data string) ([]string, error) {
	text, _ := os.ReadFile(filepath.Join(data, "postmaster.pid")) // no file, no server
	line, _, _ := strings.Cut(string(text), "\n")
	pid, _ := strconv.Atoi(line)
	if pid <= 0 || !serves(ctx, pid, data) {
		return nil, nil
	}
	if err := syscall.Kill(pid, syscall.SIGQUIT); err != nil && !errors.Is(err, syscall.ESRCH) {
		return nil, usererr.New("stop the server in %s: %w", data, err).Fix("End process %d", pid)
	}
	for serves(ctx, pid, data) {
		if err := pause(ctx); err != nil {
			return nil, usererr.New("stop the server in %s: %w", data, err).Fix("End process %d", pid)
		}
	}
	return []string{fmt.Sprintf("PostgreSQL server (process %d)", pid)}, nil
}

// serves guards against a process id that has since gone to another program.
func serves(ctx context.Context, pid int, data string) bool {
	running := process.Process{Pid: int32(pid)}
	command, err := running.CmdlineWithContext(ctx)
	return err == nil && strings.Contains(command, "postgres -D "+data+" ")
}
