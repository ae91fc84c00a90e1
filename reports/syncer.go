package reports

import (
	"cmp"
	"os"
	"time"
)

// syncPause is about the most that a power cut can cost. A killed process loses nothing: the system has each line already.
const syncPause = 200 * time.Millisecond

// A syncer flushes a file to the disk in the background, so that no worker waits for a slow one.
type syncer struct {
	dirty, stopping chan struct{}
	stopped         chan error
}

func startSyncer(file *os.File) *syncer {
	s := &syncer{dirty: make(chan struct{}, 1), stopping: make(chan struct{}), stopped: make(chan error, 1)}
	go func() {
		var err error // the system reports a failed write only once
		for range s.dirty {
			err = cmp.Or(err, file.Sync())
			select {
			case <-time.After(syncPause):
			case <-s.stopping:
			}
		}
		s.stopped <- err
	}()
	return s
}

func (s *syncer) touch() {
	select {
	case s.dirty <- struct{}{}:
	default:
	}
}

// stop returns once all that was written before the last touch is on the disk.
func (s *syncer) stop() error {
	close(s.stopping)
	close(s.dirty)
	return <-s.stopped
}
