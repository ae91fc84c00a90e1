// Package follow records a source by logical replication.
//
// A session is the life of one temporary slot. It copies the published tables at the slot's snapshot, and meanwhile streams
// their changes, into one segment of the folder. When it fails, the next starts afresh after a pause. When a migration may have
// changed rows unseen, the next starts beside it, so that there is no gap.
package follow

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/replaydiff/replaydiff/internal/pgserver"
	"github.com/replaydiff/replaydiff/internal/text"
	"github.com/replaydiff/replaydiff/replay/internal/recorded"
	"github.com/replaydiff/replaydiff/replay/internal/snapshot"
)

const (
	defaultMaxLag = pgserver.Bytes(1e9)
	// catchUpTime and closeTime together keep a stop within thirty seconds.
	catchUpTime = 24 * time.Second
	closeTime   = 3 * time.Second
	firstPause  = time.Second
	longPause   = time.Hour
)

// Options say what to record, and where to.
type Options struct {
	Source snapshot.Source
	Dir    string
	// Progress is told of each step and setback, and now and then of the lag. It is not called concurrently.
	Progress func(line string)
	// MaxLag is the lag at which the slot is given up. The default is 1 GB.
	MaxLag pgserver.Bytes
}

type follower struct {
	Options
	folder *recorded.Folder
	// changes counts the rows' changes in all sessions.
	changes atomic.Int64
	newest  atomic.Pointer[session]
	saying  sync.Mutex
}

// Run records until stop ends, and then catches up. It fails only if it cannot start, or finds another database at the address.
func Run(stop context.Context, options Options) error {
	f := &follower{Options: options}
	f.MaxLag = cmp.Or(f.MaxLag, defaultMaxLag)
	if err := f.open(stop); stop.Err() != nil && f.folder == nil {
		return nil //nolint:nilerr // it was stopped before it began
	} else if err != nil {
		return err
	}
	defer f.folder.Close()
	f.say("The recording in %s is not masked until it is replayed. Keep it as safe as production.", f.Dir)

	ctx, abandon := context.WithCancel(context.WithoutCancel(stop))
	defer abandon()
	done := make(chan error, 1)
	go func() { done <- f.follow(ctx, stop) }()
	for interval := 5 * time.Second; stop.Err() == nil; interval = min(2*interval, time.Minute) {
		select {
		case err := <-done:
			return f.end(err)
		case <-stop.Done():
		case <-time.After(interval):
			f.report()
		}
	}
	defer time.AfterFunc(catchUpTime, abandon).Stop()
	select {
	case err := <-done:
		return f.end(err)
	case <-time.After(catchUpTime + closeTime): // the disk is stuck, and the connections are cut
		return f.end(nil)
	}
}

func (f *follower) open(ctx context.Context) error {
	s, tables, err := inspect(ctx, f.Source, false)
	if err == nil {
		err = s.check(tables)
	}
	if err != nil {
		return err
	}
	conn, release, err := connect(ctx, f.Source.URL, publicationName, true)
	if err != nil {
		return explainRefusal(err)
	}
	defer release()
	database, err := identify(ctx, conn)
	if err == nil {
		f.folder, err = recorded.Take(f.Dir, database)
	}
	return err
}

// follow runs one session after another. They catch up and end with stop, and are cut off with ctx.
func (f *follower) follow(ctx, stop context.Context) error {
	var current *session
	defer func() { current.finish() }()
	for pause := new(backoff); ; {
		next := f.start(ctx, stop)
		select {
		case <-next.copied:
			current.finish()
			current = next
			f.say("Recording %s. Stop with Ctrl-C.", text.Count(len(next.tables), "table"))
			select {
			case <-next.stale:
			case <-next.done:
			}
		case <-next.done:
		}
		if stop.Err() != nil {
			next.finish()
			return nil
		}
		wait := pause.after(next)
		switch err := next.failure(); {
		case err == nil:
			f.say("A migration may have changed rows unseen. Recording goes on, and a new copy starts in %s.", wait)
		case errors.Is(err, recorded.ErrOtherDatabase):
			return err
		case current.running() && (errors.Is(err, errNoSlot) || errors.Is(err, errNoSender)):
			current.finish() // and so make room
		default:
			f.say("Warning: %v. Trying again in %s.", err, wait)
		}
		select {
		case <-stop.Done():
			return nil
		case <-time.After(wait):
		}
	}
}

// A backoff spares the source one copy after another.
type backoff struct{ pause, redial time.Duration }

// after is how long to wait before the session that follows s.
func (b *backoff) after(s *session) time.Duration {
	took := time.Duration(s.copyTime.Load())
	if took == 0 { // it asked little of the source, which may be starting up
		b.redial = min(b.redial+firstPause, 10*time.Second)
		return b.redial
	}
	lived := time.Since(s.began)
	if lived > longPause {
		b.pause = 0
	}
	b.pause, b.redial = min(max(2*b.pause, firstPause), longPause), 0
	// Copies start at least that far apart, and take at most a fifth of the time.
	return max(b.pause-lived, 5*took-lived, firstPause).Round(time.Second)
}

func (f *follower) say(format string, args ...any) {
	f.saying.Lock()
	defer f.saying.Unlock()
	if f.Progress != nil {
		f.Progress(fmt.Sprintf(format, args...))
	}
}

func (f *follower) report() {
	switch s := f.newest.Load(); {
	case !s.running():
	case isClosed(s.copied):
		f.say("%s, with a lag of %s.", f.extent(s), pgserver.Bytes(s.lag.Load()))
	case s.copiedBytes.Load() > 0:
		f.say("Copied %s so far, with a lag of %s.", pgserver.Bytes(s.copiedBytes.Load()), pgserver.Bytes(s.lag.Load()))
	default:
		f.say("Waiting for the source's open transactions to end.")
	}
}

func (f *follower) extent(s *session) string {
	upTo := time.UnixMicro(s.upTo.Load()).UTC().Format(time.RFC3339)
	return fmt.Sprintf("Recorded %s, up to %s", text.Count(int(f.changes.Load()), "change"), upTo)
}

func (f *follower) end(err error) error {
	switch s := f.newest.Load(); {
	case err != nil:
	case s == nil || !isClosed(s.copied):
		f.say("Stopped with no new copy of the tables. What was recorded before is kept.")
	case s.running() || s.failure() != nil:
		f.say("Stopped without catching up. %s.", f.extent(s))
	default:
		f.say("Stopped. %s.", f.extent(s))
	}
	return err
}

func isClosed(signal <-chan struct{}) bool {
	select {
	case <-signal:
		return true
	default:
		return false
	}
}
