package trial

import (
	"os"
	"syscall"

	"github.com/replaydiff/replaydiff/internal/usererr"
)

// minRoom leaves a margin, as other workers' files come and go.
const minRoom = 4 << 20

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
	return usererr.New("the disk that holds %s is full", os.TempDir()).
		Fix("Free some space, use fewer --workers, or point TMPDIR at a larger disk")
}
