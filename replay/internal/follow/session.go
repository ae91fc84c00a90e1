package follow

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pglogrepl"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/replaydiff/replaydiff/internal/usererr"
	"github.com/replaydiff/replaydiff/replay/internal/recorded"
)

// slotTimeout bounds a new slot's wait for each open transaction. It holds WAL meanwhile.
const slotTimeout = "10min"

// A session is the life of one slot.
type session struct {
	*follower
	slot  string
	began time.Time
	// stop asks it to catch up and end.
	stop    context.Context
	askStop func()
	// copied is closed when the base copy is on disk, stale when a new one is needed, and done when err is set.
	copied, stale, done chan struct{}
	err                 error

	server server
	// tables are as the snapshot has them. They are set before snapped is closed.
	tables  []table
	snapped chan struct{}
	probes  probes

	lag, copiedBytes, copyTime, upTo atomic.Int64
}

func (f *follower) start(ctx, stop context.Context) *session {
	s := &session{
		follower: f, slot: "replaydiff_" + strings.ToLower(rand.Text()[:12]), began: time.Now(),
		copied: make(chan struct{}), stale: make(chan struct{}), done: make(chan struct{}), snapped: make(chan struct{}),
	}
	s.stop, s.askStop = context.WithCancel(stop)
	f.newest.Store(s)
	go func() {
		defer close(s.done)
		defer s.askStop()
		s.err = s.run(ctx)
	}()
	return s
}

func (s *session) running() bool { return s != nil && !isClosed(s.done) }

func (s *session) failure() error {
	if s.running() {
		return nil
	}
	return s.err
}

func (s *session) finish() {
	if s != nil {
		s.askStop()
		<-s.done
	}
}

// run ends with the first error of the watch, the copy and the stream. That cuts every connection, and so drops the slot.
func (s *session) run(outer context.Context) (err error) {
	ctx, fail := context.WithCancelCause(outer)
	defer fail(nil)
	// Until there is a snapshot, a stop has nothing to wait for.
	defer context.AfterFunc(s.stop, func() {
		if !isClosed(s.snapped) {
			fail(nil)
		}
	})()
	var tables []table
	if s.server, tables, err = inspect(ctx, s.Source, false); err != nil {
		return err
	}
	if err := s.server.check(tables); err != nil {
		return err
	}
	if warning := s.server.warning(tables); warning != "" {
		s.say("%s", warning)
	}
	segment, err := s.folder.NewSegment()
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, segment.Close()) }()

	w := &watch{session: s}
	var watching sync.WaitGroup
	watching.Go(func() { fail(w.run(ctx)) })
	if err = s.record(ctx, fail, segment); err != nil {
		fail(err)
		err = context.Cause(ctx)
	}
	fail(nil)
	watching.Wait()
	w.release(outer)
	return err
}

func (s *session) record(ctx context.Context, fail func(error), segment *recorded.Writer) error {
	sender, release, err := connect(ctx, s.Source.URL, s.slot, true)
	if err != nil {
		return explainRefusal(err)
	}
	defer release()
	database, err := identify(ctx, sender)
	if err != nil {
		return err
	}
	if err := s.folder.Check(database); err != nil {
		return err
	}
	name, start, err := s.createSlot(ctx, sender.PgConn())
	if err != nil {
		return fmt.Errorf("make a replication slot: %w", err)
	}
	var copying sync.WaitGroup
	copying.Go(func() {
		if err := s.copyBase(ctx, segment, name); err != nil {
			fail(err)
		}
	})
	select {
	case <-s.snapped: // any sooner, and the stream's first command would discard the snapshot
		if err := s.stream(ctx, sender.PgConn(), segment, start); err != nil {
			fail(err)
		}
		release()
	case <-ctx.Done():
	}
	copying.Wait()
	return context.Cause(ctx)
}

func (s *session) createSlot(ctx context.Context, conn *pgconn.PgConn) (snapshot string, start pglogrepl.LSN, err error) {
	// An ordinary statement starts the timer of client_connection_check_interval, which a replication command does not.
	if _, err := conn.Exec(ctx, "select").ReadAll(); err != nil {
		return "", 0, err
	}
	options := pglogrepl.CreateReplicationSlotOptions{Temporary: true, SnapshotAction: "EXPORT_SNAPSHOT", Mode: pglogrepl.LogicalReplication}
	slot, err := pglogrepl.CreateReplicationSlot(ctx, conn, s.slot, "pgoutput", options)
	if err != nil {
		return "", 0, err
	}
	start, err = pglogrepl.ParseLSN(slot.ConsistentPoint)
	return slot.SnapshotName, start, err
}

func identify(ctx context.Context, sender *pgx.Conn) (recorded.Database, error) {
	system, err := pglogrepl.IdentifySystem(ctx, sender.PgConn())
	return recorded.Database{Name: system.DBName, System: system.SystemID}, err
}

var errNoSender = errors.New("the server has no room for another replication connection")

// explainRefusal is for a replication connection that failed where an ordinary one did not.
func explainRefusal(err error) error {
	const tooManyConnections = "53300"
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok && refusal.Code == tooManyConnections {
		return usererr.New("%w: %s", errNoSender, refusal.Message).At(urlKey).Fix("Raise max_wal_senders, or the login's connection limit")
	}
	return err
}
