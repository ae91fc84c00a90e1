package snapshot

import (
	"github.com/replaydiff/replaydiff/internal/pgserver"
	"github.com/replaydiff/replaydiff/internal/usererr"
)

// checkDiskSpace refuses a source that is larger than the free disk, before any of it is copied.
func checkDiskSpace(size pgserver.Bytes, disk pgserver.Disk) error {
	if size <= disk.Free {
		return nil
	}
	return usererr.New("the copy of the source needs %s or more, and %s is free", size, disk.Free).At(disk.Dir).
		Fix("Free some disk, point TMPDIR at a larger one, or list large tables that the agent does not need under source.exclude")
}
