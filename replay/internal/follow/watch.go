package follow

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/jackc/pglogrepl"
	"github.com/jackc/pgx/v5"

	"github.com/replaydiff/replaydiff/internal/pgserver"
	"github.com/replaydiff/replaydiff/replay/internal/recorded"
)

const (
	pollInterval = time.Second
	pollTimeout  = 10 * time.Second
	// maxBlind is how long a slot is kept while its lag is unknown.
	maxBlind = 20 * time.Second
	// maxHeld is how long a slot may hold more than the limit although it has confirmed it. The server frees WAL some
	// seconds late, and not at all behind an open transaction.
	maxHeld = time.Minute
)

var errLag = errors.New("the replication slot was given up, to spare the source's disk")

// A watch polls the source for the slot's lag and for migrations. It touches neither disk nor terminal, so neither can hold it up.
type watch struct {
	*session
	conn       *pgx.Conn
	disconnect func()
	// known are the tables as last seen. They are next read at lookAgain.
	known     []table
	lookAgain time.Time
	// polled is the time of the last answer, and light that of the last at which the slot held little.
	polled, light time.Time
}

func (w *watch) run(ctx context.Context) error {
	w.polled, w.light, w.disconnect = time.Now(), time.Now(), func() {}
	defer func() { w.disconnect() }()
	for stop := w.stop.Done(); ; {
		select {
		case <-ctx.Done():
			return nil
		case <-stop:
			stop = nil
		case <-time.After(pollInterval):
		}
		switch err := w.poll(ctx, stop == nil); {
		case err == nil:
			w.polled = time.Now()
		case errors.Is(err, errLag):
			return err
		case time.Since(w.polled) > maxBlind:
			return fmt.Errorf("%w, as its lag is unknown: %w", errLag, err)
		default:
			w.disconnect()
			w.conn = nil
		}
	}
}

func (w *watch) poll(ctx context.Context, last bool) error {
	if w.conn == nil {
		conn, release, err := connect(ctx, w.Source.URL, w.slot+"_watch", false)
		if err != nil {
			return err
		}
		w.conn, w.disconnect = conn, release
	}
	ctx, cancel := context.WithTimeout(ctx, pollTimeout)
	defer cancel()
	p, snapped := probe{last: last, taken: time.Now()}, isClosed(w.snapped)
	var inserted, flushed, lag, held int64
	if err := w.conn.QueryRow(ctx, query("position.sql"), w.slot).Scan(&p.at, &inserted, &flushed, &lag, &held); err != nil {
		return err
	}
	if w.lag.Store(lag); pgserver.Bytes(held) <= w.MaxLag {
		w.light = time.Now()
	}
	if pgserver.Bytes(lag) > w.MaxLag || time.Since(w.light) > maxHeld {
		return fmt.Errorf("%w: it held %s of WAL", errLag, pgserver.Bytes(held))
	}
	if !snapped || !last && time.Now().Before(w.lookAgain) {
		return nil
	}
	if err := w.lookForMigration(ctx, p.at); err != nil {
		return err
	}
	p.needs = pglogrepl.LSN(inserted)
	w.probes.add(p, pglogrepl.LSN(flushed))
	return nil
}

func (w *watch) lookForMigration(ctx context.Context, now time.Time) error {
	began := time.Now()
	tables, err := w.server.readTables(ctx, w.conn, false)
	if err != nil {
		return err
	}
	if w.lookAgain.IsZero() {
		w.known = w.tables
	}
	migration := w.server.compare(w.known, tables)
	w.known, w.lookAgain = tables, began.Add(min(20*time.Since(began), 10*time.Second)) // a large catalog is read less often
	w.probes.note(migration, now)
	if migration != nil && len(migration.Unsent) > 0 && !isClosed(w.stale) {
		close(w.stale)
	}
	return nil
}

// release waits until the slot is gone. A backend that is busy or waits may not have noticed that its connection is.
func (w *watch) release(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), closeTime-time.Second)
	defer cancel()
	conn, release, err := connect(ctx, w.Source.URL, w.slot+"_watch", false)
	if err != nil {
		return // the server is gone, or ends the slot by wal_sender_timeout
	}
	defer release()
	for began, left := time.Now(), true; left && err == nil; time.Sleep(20 * time.Millisecond) {
		const sql = "select count(case when $2 then pg_terminate_backend(active_pid) else true end) > 0 from pg_replication_slots where slot_name = $1"
		err = conn.QueryRow(ctx, sql, w.slot, time.Since(began) > time.Second).Scan(&left)
	}
}

// A probe says that whatever was committed by a time lies before a place in the write-ahead log.
type probe struct {
	at    time.Time
	needs pglogrepl.LSN
	taken time.Time
	// last is set once the session was asked to stop.
	last bool
}

// probes carry what the watch saw to the stream.
type probes struct {
	sync.Mutex
	waiting    []probe
	migrations []*recorded.Entry
	// looked is when the catalogs were last read, by the source's clock.
	looked time.Time
}

func (p *probes) add(newest probe, flushed pglogrepl.LSN) {
	p.Lock()
	defer p.Unlock()
	for i, older := range p.waiting {
		// Only flushed WAL is sent. A commit is flushed within a second even with synchronous_commit off; the rest need never be.
		if newest.taken.Sub(older.taken) >= time.Second {
			p.waiting[i].needs = min(older.needs, flushed)
		}
	}
	p.waiting = append(p.waiting, newest)
}

func (p *probes) note(migration *recorded.Entry, now time.Time) {
	p.Lock()
	defer p.Unlock()
	if migration != nil {
		migration.At = p.looked.UTC()
		p.migrations = append(p.migrations, migration)
	}
	p.looked = now
}

// take returns the migrations that were seen and, between transactions, the newest probe that the stream has passed.
func (p *probes) take(position pglogrepl.LSN, between bool) (migrations []*recorded.Entry, passed *probe) {
	p.Lock()
	defer p.Unlock()
	migrations, p.migrations = p.migrations, nil
	for between && len(p.waiting) > 0 && p.waiting[0].needs <= position {
		passed, p.waiting = new(p.waiting[0]), p.waiting[1:]
	}
	return migrations, passed
}
