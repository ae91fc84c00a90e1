package follow

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/replaydiff/replaydiff/internal/testenv/pgtest"
	"github.com/replaydiff/replaydiff/replay/internal/recorded"
	"github.com/replaydiff/replaydiff/replay/internal/snapshot"
)

const shop = `create table orders (id int primary key, state text); insert into orders values (1, 'paid');
	create table logs (line text);
	create publication replaydiff for table orders`

// A trial is a recorder that runs beside a test.
type trial struct {
	*testing.T
	db      pgtest.DB
	options Options
	stop    func() error

	mutex sync.Mutex
	lines []string
	// held, while it is locked, keeps the recorder from saying anything, and so from going on.
	held sync.Mutex
}

func newTrial(t *testing.T, script string, settings ...string) *trial {
	t.Parallel()
	tr := &trial{T: t, db: pgtest.NewOn(t, pgtest.OwnServer(t, append(settings, pgtest.Logical...)...), script)}
	tr.options = Options{Source: snapshot.Source{URL: tr.db.URL()}, Dir: filepath.Join(t.TempDir(), "recording"), Progress: func(line string) {
		tr.mutex.Lock()
		tr.lines = append(tr.lines, line)
		tr.mutex.Unlock()
		if strings.HasPrefix(line, "Copying") {
			tr.held.Lock()
			defer tr.held.Unlock()
		}
	}}
	return tr
}

func (t *trial) start() {
	ctx, cancel := context.WithCancel(t.Context())
	done := make(chan error, 1)
	go func() { done <- Run(ctx, t.options) }()
	t.stop = sync.OnceValue(func() error {
		cancel()
		return <-done
	})
	stop := t.stop
	t.Cleanup(func() { _ = stop() })
}

func (t *trial) said() string {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return strings.Join(t.lines, "\n")
}

func (t *trial) await(what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("waited in vain for %s. The recorder said:\n%s", what, t.said())
		}
	}
}

func (t *trial) awaitSQL(condition string) {
	t.Helper()
	t.await(condition, func() bool { return pgtest.Value[bool](t, t.db.Conn, "select coalesce(("+condition+"), false)") })
}

func (t *trial) segments() []*recorded.Segment {
	r, err := recorded.Open(t.options.Dir, time.Now().Add(time.Hour))
	if err != nil {
		return nil
	}
	return r.Segments
}

func (t *trial) awaitSegments(n int) {
	t.Helper()
	t.await(fmt.Sprint(n, " segments"), func() bool { return len(t.segments()) >= n })
}

func (t *trial) exec(sql string) {
	t.Helper()
	pgtest.Exec(t, t.db.Conn, sql)
}

// finish stops the recorder, and checks that it leaves nothing in the source.
func (t *trial) finish() {
	t.Helper()
	if err := t.stop(); err != nil {
		t.Fatal(err)
	}
	if n := pgtest.Value[int](t, t.db.Conn, "select count(*) from pg_replication_slots"); n > 0 {
		t.Errorf("%d slots are left", n)
	}
}

// changes spells out each segment's changes.
func (t *trial) changes() (all [][]string) {
	for _, s := range t.segments() {
		lines := []string{}
		if err := s.Changes(func(e *recorded.Entry) error {
			line := string(e.Op)
			for _, value := range slices.Concat(e.Old, e.New) {
				if value != nil {
					line += " " + *value
				}
			}
			if e.Op != recorded.Layout {
				lines = append(lines, line)
			}
			return nil
		}); err != nil {
			t.Fatal(err)
		}
		all = append(all, lines)
	}
	return all
}

func (t *trial) want(want ...[]string) {
	t.Helper()
	if diff := cmp.Diff(want, t.changes()); diff != "" {
		t.Errorf("changes (-want +got):\n%s\n%s", diff, t.said())
	}
}

func TestAStopCatchesUpAndAStartAdds(t *testing.T) {
	tr := newTrial(t, shop)
	tr.start()
	tr.awaitSegments(1)
	if err := Run(t.Context(), tr.options); err == nil {
		t.Error("two recorders shared a folder")
	}
	tr.exec("update orders set state = 'refunded'; insert into logs values ('not published')")
	tr.await("the change, while the recorder runs", func() bool { return len(tr.changes()[0]) == 1 })
	tr.exec("update orders set id = 2; truncate orders; insert into orders values (3, 'new')") // not flushed yet: synchronous_commit is off
	tr.finish()
	tr.start()
	tr.awaitSegments(2)
	tr.exec("delete from orders")
	tr.finish()
	tr.want([]string{"update 1 refunded", "update 1 2 refunded", "truncate", "insert 3 new"}, []string{"delete 3"})

	config, _ := tr.db.Server.Config("")
	if err := filepath.WalkDir(tr.options.Dir, func(path string, entry fs.DirEntry, _ error) error {
		content, _ := os.ReadFile(path)
		info, err := entry.Info()
		if err == nil && (info.Mode().Perm()&0o077 != 0 || strings.Contains(string(content)+tr.said(), config.Password)) {
			t.Errorf("%s is not private, or the password shows", path)
		}
		return err
	}); err != nil {
		t.Fatal(err)
	}

	tr.options.Source.URL = pgtest.NewOn(t, tr.db.Server, shop).URL()
	if err := Run(t.Context(), tr.options); !errors.Is(err, recorded.ErrOtherDatabase) || !strings.Contains(err.Error(), tr.db.Name) {
		t.Errorf("adding another database: %v", err)
	}
}

func TestWritesToUnpublishedTablesAreConfirmed(t *testing.T) {
	tr := newTrial(t, shop)
	tr.start()
	tr.awaitSegments(1)
	tr.exec("insert into logs select repeat('x', 100) from generate_series(1, 10000)")
	written := pgtest.Value[string](t, tr.db.Conn, "select pg_current_wal_lsn()::text")
	tr.awaitSQL("select confirmed_flush_lsn >= '" + written + "' from pg_replication_slots where temporary")
}

func TestALostServerIsFoundAgain(t *testing.T) {
	tr := newTrial(t, shop, "synchronous_commit=on")
	tr.options.Source.URL += "&target_session_attrs=read-write" // as a URL that names several hosts has
	tr.start()
	tr.awaitSegments(1)
	tr.exec("update orders set state = 'before'")
	tr.await("the change", func() bool { return len(tr.changes()[0]) == 1 })
	// When a backend is killed, the server ends all sessions and starts again.
	if err := syscall.Kill(int(tr.db.Conn.PgConn().PID()), syscall.SIGKILL); err != nil {
		t.Fatal(err)
	}
	tr.awaitSegments(2)
	tr.db.Conn = pgtest.Connect(t, tr.db.Server, tr.db.Name)
	tr.exec("update orders set state = 'after'")
	tr.finish()
	tr.want([]string{"update 1 before"}, []string{"update 1 after"})
}

func TestOnlyAMigrationThatChangesRowsUnseenNeedsANewCopy(t *testing.T) {
	tr := newTrial(t, shop)
	tr.start()
	tr.awaitSegments(1)
	tr.exec("truncate orders; insert into orders values (1, 'paid'); alter table orders add total int default 5")
	tr.await("the new form", func() bool {
		s := tr.segments()[0]
		forms, _ := s.History(s.Tables[0])
		return len(forms) == 2
	})
	before := pgtest.Value[time.Time](t, tr.db.Conn, "select now()")
	tr.exec("alter table orders alter total type bigint using total * 100")
	tr.awaitSegments(2)
	tr.finish()

	first, second := tr.segments()[0], tr.segments()[1]
	if _, end := first.History(first.Tables[0]); end.After(before.Add(100 * time.Millisecond)) {
		t.Errorf("the table counts as recorded up to %v, past its rewrite at %v", end, before)
	}
	if gap := second.Start.Sub(first.End); gap > time.Microsecond || len(tr.segments()) != 2 {
		t.Errorf("%d segments, with a gap of %v", len(tr.segments()), gap)
	}
	if err := second.ReadCopy(second.Tables[0], func(r io.Reader) error {
		rows, err := io.ReadAll(r)
		if !strings.HasSuffix(string(rows), "\t1\tpaid\t500\n") {
			t.Errorf("the new copy has %q", rows)
		}
		return err
	}); err != nil {
		t.Fatal(err)
	}
}

const fillWAL = "insert into logs select repeat('x', 1000) from generate_series(1, 5000)"

// A slot waits for the transactions that were open when it was made, and holds WAL meanwhile.
func TestASlotThatWaitsIsGivenUpPastTheLag(t *testing.T) {
	tr := newTrial(t, shop)
	tr.options.MaxLag = 1e6
	other := pgtest.Connect(t, tr.db.Server, tr.db.Name)
	pgtest.Exec(t, other, "begin; insert into logs values ('open')")
	tr.start()
	tr.awaitSQL("select count(restart_lsn) = 1 from pg_replication_slots")
	slot := pgtest.Value[string](t, tr.db.Conn, "select slot_name from pg_replication_slots")
	tr.exec(fillWAL)
	tr.awaitSQL("select count(*) = 0 from pg_replication_slots where slot_name = '" + slot + "'")
	pgtest.Exec(t, other, "commit")
	tr.awaitSegments(1)
	tr.finish()
}

func TestAStuckRecorderLetsGoPastTheLag(t *testing.T) {
	tr := newTrial(t, shop)
	tr.options.MaxLag = 1e6
	tr.start()
	tr.awaitSegments(1)
	s := pgtest.Value[string](t, tr.db.Conn, "select slot_name from pg_replication_slots")
	tr.stick() // its next write does not return
	tr.exec("insert into orders select n, repeat('x', 1000) from generate_series(2, 3000) n")
	tr.exec(fillWAL)
	tr.awaitSQL("select count(*) = 0 from pg_replication_slots where slot_name = '" + s + "'")
}

func TestAFullDiskLeavesARecordingThatOpens(t *testing.T) {
	tr := newTrial(t, shop)
	tr.start()
	tr.awaitSegments(1)
	tr.exec("update orders set state = 'before'")
	tr.await("the change", func() bool { return len(tr.changes()[0]) == 1 })
	full, err := os.OpenFile("/dev/full", os.O_WRONLY, 0)
	if err != nil {
		t.Skip(err)
	}
	defer full.Close()
	tr.redirectLog(full)
	tr.exec("update orders set state = 'lost'")
	tr.awaitSegments(2)
	tr.exec("update orders set state = 'after'")
	tr.finish()
	tr.want([]string{"update 1 before"}, []string{"update 1 after"})
}

func TestTheCopyGivesWayToAMigration(t *testing.T) {
	tr := newTrial(t, shop+"; create table zones (id int primary key); alter publication replaydiff add table zones")
	tr.held.Lock()
	tr.start()
	tr.await("the snapshot", func() bool { return strings.Contains(tr.said(), "Copying") })
	tr.exec("begin; alter table zones add name text")
	tr.held.Unlock()
	tr.awaitSQL("select count(*) = 1 from pg_locks where relation = 'zones'::regclass and not granted")
	tr.exec("alter table orders add note text; commit") // the copy holds orders and waits for zones: a deadlock, unless it gives way
	tr.awaitSegments(1)
	tr.finish()
}

// An older snapshot sees no rows in a table that was rewritten.
func TestATableRewrittenBeforeItsLockIsNotCopiedEmpty(t *testing.T) {
	tr := newTrial(t, shop)
	tr.held.Lock()
	tr.start()
	tr.await("the snapshot", func() bool { return strings.Contains(tr.said(), "Copying") })
	tr.exec("alter table orders alter id type bigint")
	tr.held.Unlock()
	tr.awaitSegments(1)
	s := tr.segments()[0]
	if err := s.ReadCopy(s.Tables[0], func(r io.Reader) error {
		rows, err := io.ReadAll(r)
		if !strings.HasSuffix(string(rows), "\t1\tpaid\n") {
			t.Errorf("the copy has %q", rows)
		}
		return err
	}); err != nil {
		t.Fatal(err)
	}
}

func TestCopiesComeFurtherApart(t *testing.T) {
	var b backoff
	var waits []time.Duration
	for _, took := range []time.Duration{time.Millisecond, time.Millisecond, time.Millisecond, 0, time.Millisecond, time.Minute} {
		s := &session{began: time.Now().Add(-took)}
		s.copyTime.Store(int64(took))
		waits = append(waits, b.after(s)/time.Second)
	}
	if want := []time.Duration{1, 2, 4, 1, 8, 240}; !slices.Equal(waits, want) {
		t.Errorf("waits of %d seconds, want %d", waits, want)
	}
}
