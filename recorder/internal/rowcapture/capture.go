// Package rowcapture records the rows that an agent changes, and takes the changes back.
//
// Triggers log every change to the application's tables. A worker's database
// then goes round: the agent runs, [Capture.EndSessions], [Capture.Record],
// [Capture.Undo]. Every connection given to this package is the superuser's,
// under the same login. Any other login counts as the agent.
package rowcapture

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
)

var (
	//go:embed sql/capture.sql
	captureSQL string
	//go:embed sql/notify.sql
	notifySQL string
	//go:embed sql/bounded.sql
	boundedSQL string
	//go:embed sql/state.sql
	stateSQL string
	//go:embed sql/undo.sql
	undoSQL string
	//go:embed sql/triggers.sql
	triggersSQL string
	//go:embed sql/attach.sql
	attachSQL string
	//go:embed sql/open.sql
	openSQL string
)

// ErrRebuild means that a database cannot be trusted with another case. Drop
// it, copy the template again, and reset the role's settings and password.
var ErrRebuild = errors.New("the database must be rebuilt")

// Undo gives way to a rebuild past undoFloor log entries, plus one for every
// bytesPerEntry of the database, which take about as long to copy.
const (
	undoFloor     = 20_000
	bytesPerEntry = 16 << 10
)

// Install prepares the template, once its schema is complete: a table made
// later is not captured. It also puts small tables in key order, to which undo
// returns them. Times are recorded in the time zone that conn has now.
func Install(ctx context.Context, conn *pgx.Conn) error {
	// The replica role keeps the application's event triggers out of it.
	const settings = `set local session_replication_role = replica;
		select set_config('replaydiff.search_path', current_setting('search_path'), true);
		set local search_path = pg_catalog, pg_temp;`
	err := pgx.BeginFunc(ctx, conn, func(tx pgx.Tx) error {
		_, err := tx.Exec(ctx, settings+captureSQL+notifySQL+boundedSQL+stateSQL+undoSQL+triggersSQL+adoptSQL+attachSQL)
		return err
	})
	if err != nil {
		return fmt.Errorf("install the capture of row changes: %w", err)
	}
	return nil
}

// A Capture watches one worker's database. Like its connection, it is not safe
// for concurrent use.
type Capture struct {
	// Actors names whom each login stands for.
	Actors map[string]string

	conn    *pgx.Conn
	role    string
	tables  map[uint32]*table
	zone    *time.Location // the database's
	maxUndo int64

	baseline unlogged
	paused   bool
	broken   error // capture could not be resumed
}

// unlogged holds digests of what an agent can change without firing a trigger.
type unlogged struct{ role, largeObjects string }

const unloggedSQL = "select replaydiff.role_state($1), replaydiff.large_object_state()"

// Open starts capture on a copy of the template, whose present state is the one
// that undo returns to. From here on, alter the agent's role only in [Capture.Unrecorded].
//
// What conn does outside Unrecorded is undone, but is never the agent's action.
func Open(ctx context.Context, conn *pgx.Conn, role string) (*Capture, error) {
	c := &Capture{conn: conn, role: role, zone: time.UTC}
	if err := c.open(ctx); err != nil {
		return nil, fmt.Errorf("start the capture of row changes: %w", err)
	}
	return c, nil
}

func (c *Capture) open(ctx context.Context) (err error) {
	if _, err := c.conn.Exec(ctx, openSQL); err != nil {
		return err
	}
	if c.tables, err = readTables(ctx, c.conn); err != nil {
		return err
	}
	var size int64
	if err := c.conn.QueryRow(ctx, "select pg_database_size(current_database())").Scan(&size); err != nil {
		return err
	}
	c.maxUndo = undoFloor + size/bytesPerEntry
	if zone, err := time.LoadLocation(c.conn.PgConn().ParameterStatus("TimeZone")); err == nil {
		c.zone = zone
	}
	c.baseline, err = c.unloggedAfter(ctx, "select")
	return err
}

// unloggedAfter runs a statement and reads the digests, in one round trip.
func (c *Capture) unloggedAfter(ctx context.Context, sql string, args ...any) (unlogged, error) {
	var state unlogged
	var batch pgx.Batch
	batch.Queue(sql, args...)
	c.queueUnlogged(&batch, &state)
	err := c.conn.SendBatch(ctx, &batch).Close()
	return state, err
}

func (c *Capture) queueUnlogged(batch *pgx.Batch, state *unlogged) {
	batch.Queue(unloggedSQL, c.role).QueryRow(func(row pgx.Row) error { return row.Scan(&state.role, &state.largeObjects) })
}

// Unrecorded runs f. What f does on the Capture's connection is neither logged
// nor undone, and may be DDL. Other connections are captured all the while.
// f must leave no transaction open, and no row changed that awaits undo.
// Afterwards, unless something awaits undo, the small tables are in key order.
func (c *Capture) Unrecorded(ctx context.Context, f func() error) (err error) {
	if c.paused {
		return f()
	}
	before, err := c.unloggedAfter(ctx, "select replaydiff.pause_capture()")
	if err != nil {
		return fmt.Errorf("pause the capture of row changes: %w", err)
	}
	c.paused = true
	defer func() { err = errors.Join(err, c.resume(context.WithoutCancel(ctx), before)) }()
	return f()
}

func (c *Capture) resume(ctx context.Context, before unlogged) error {
	c.paused = false
	after, err := c.unloggedAfter(ctx, "select replaydiff.resume_capture()")
	if err != nil {
		c.broken = fmt.Errorf("%w: resume the capture of row changes: %w", ErrRebuild, err)
		return c.broken
	}
	// What had changed before the pause must still be found.
	if before == c.baseline {
		c.baseline = after
	}
	return nil
}

// EndSessions ends the role's sessions in this database, and with them their
// transactions and locks. It returns when they are gone.
func (c *Capture) EndSessions(ctx context.Context) error {
	if _, err := c.conn.Exec(ctx, "select replaydiff.end_sessions($1)", c.role); err != nil {
		return fmt.Errorf("end the sessions of role %s: %w", c.role, err)
	}
	return nil
}

// Undo ends any session that the role still has, and takes back all that was
// logged, sequences included. Every error wraps [ErrRebuild].
func (c *Capture) Undo(ctx context.Context) error {
	if c.broken != nil {
		return c.broken
	}
	if err := c.undo(ctx); err != nil {
		return fmt.Errorf("%w: %w", ErrRebuild, err)
	}
	return nil
}

func (c *Capture) undo(ctx context.Context) error {
	if c.paused {
		return errors.New("undo cannot check its own writes while capture is paused")
	}
	if err := c.EndSessions(ctx); err != nil {
		return err
	}
	state, err := c.unloggedAfter(ctx, "select replaydiff.undo($1)", c.maxUndo)
	switch {
	case err != nil:
		return err
	case state.role != c.baseline.role:
		return fmt.Errorf("role %s was altered", c.role)
	case state.largeObjects != c.baseline.largeObjects:
		return errors.New("a large object was written")
	}
	return nil
}

// Writes counts the committed changes that await undo, but for those in some tables, whose names are SQL.
func (c *Capture) Writes(ctx context.Context, except []string) (count int, err error) {
	const sql = "select count(*) from replaydiff.row_log where rel not in (select coalesce(to_regclass(name)::oid, 0) from unnest($1::text[]) name)"
	if err := c.conn.QueryRow(ctx, sql, except).Scan(&count); err != nil {
		return 0, fmt.Errorf("count the row changes: %w", err)
	}
	return count, nil
}
