package replay

import (
	"context"
	"errors"
	"fmt"
	"os"
	"syscall"
	"time"
)

const (
	// minRoom leaves a margin, as other workers' files come and go.
	minRoom   = 4 << 20
	probeTime = 5 * time.Second
)

// checkRoom fails when the agent may have been unable to write its own files. Its
// failure would then not be its own, and its silence in the actions file no evidence.
func checkRoom() error {
	var disk syscall.Statfs_t
	if known := syscall.Statfs(os.TempDir(), &disk) == nil && disk.Blocks > 0; !known {
		return nil
	}
	free := disk.Bavail
	if os.Geteuid() == 0 {
		free = disk.Bfree
	}
	if free*uint64(disk.Bsize) >= minRoom {
		return nil
	}
	return fmt.Errorf("the disk that holds %s is full.\nFree some space, use fewer --workers, or point TMPDIR at a larger disk", os.TempDir())
}

// explain puts a dead server before the many errors that it causes.
func (r *Replay) explain(ctx context.Context, fault error) error {
	if fault == nil || ctx.Err() != nil {
		return fault
	}
	ctx, cancel := context.WithTimeout(ctx, probeTime)
	defer cancel()
	conn, err := r.server.Connect(ctx, "postgres")
	if err != nil {
		return fmt.Errorf("the throwaway PostgreSQL server has stopped.\nCheck the machine's free memory and disk. The first sign was: %w", fault)
	}
	return errors.Join(fault, conn.Close(ctx))
}
