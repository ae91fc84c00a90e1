package follow

import (
	"context"
	"embed"
	"errors"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/replaydiff/replaydiff/internal/usererr"
	"github.com/replaydiff/replaydiff/replay/internal/recorded"
	"github.com/replaydiff/replaydiff/replay/internal/snapshot"
)

const (
	publicationName = "replaydiff"
	urlKey          = "source.url"
)

//go:embed sql
var queries embed.FS

func query(name string) string {
	text, err := queries.ReadFile("sql/" + name)
	if err != nil {
		panic(err)
	}
	return string(text)
}

// settings hold in each of our sessions.
var settings = map[string]string{
	// A value has one spelling, in the copy and in the stream, and loses nothing.
	"DateStyle": "ISO", "IntervalStyle": "postgres", "TimeZone": "UTC", "extra_float_digits": "3", "bytea_output": "hex",
	"search_path": "pg_catalog",
	// A copy fails rather than miss rows.
	"row_security": "off",
	// The server ends the session of a recorder that hangs, or whose machine is gone.
	"wal_sender_timeout": "60s", "idle_in_transaction_session_timeout": "60s", "tcp_user_timeout": "60s", "tcp_keepalives_idle": "30",
	"lock_timeout": "10s", "statement_timeout": "0",
}

// A server is what the source says of itself.
type server struct {
	Major                                  int
	Database, Login, WALLevel, Synchronous string
	Standby, RDS, MayReplicate             bool
	FreeSlots                              int
	Publication                            *struct{ AllTables, ViaRoot, AllChanges bool }

	// excluded holds the ids of the tables that source.exclude covers.
	excluded []uint32
}

// A table is one of the source's, with what decides whether it can be recorded.
type table struct {
	recorded.Table
	Partitioned, Partition            bool
	Unlogged, NoIdentity, NoSharedKey bool
	Denied, RowSecurity, Filtered     bool
	// Files changes when its rows are written anew, and Listing when it is published anew.
	Files   []uint32
	Listing uint32
	// Revisions has, by a column's number, what changes when that is altered. Filled lists the columns that do not start as null.
	Revisions map[int]string
	Filled    []int
}

// inspect asks in a way that leaves nothing behind in a pooler.
func inspect(ctx context.Context, source snapshot.Source, all bool) (s server, tables []table, err error) {
	conn, err := snapshot.Connect(ctx, source.URL)
	if err != nil {
		return s, nil, err
	}
	defer conn.Close(ctx)
	var backend uint32
	if err := conn.QueryRow(ctx, "select pg_catalog.pg_backend_pid()", pgx.QueryExecModeSimpleProtocol).Scan(&backend); err != nil {
		return s, nil, err
	}
	if backend != conn.PgConn().PID() { // a pooler greets its clients with a process id of its own making
		return s, nil, usererr.New("%w", errPooler).At(urlKey).Fix("Name the database's own host and port")
	}
	err = snapshot.Read(ctx, conn, func() (err error) {
		if _, err := conn.Exec(ctx, "set local search_path = pg_catalog; set local jit = off"); err != nil {
			return err
		}
		if err := conn.QueryRow(ctx, query("server.sql"), publicationName).Scan(&s); err != nil {
			return err
		}
		if s.Major < 12 {
			return usererr.New("record needs PostgreSQL 12 or newer, and this is %d", s.Major).At(urlKey).Fix("Use rewind.backups")
		}
		if s.excluded, err = snapshot.Excluded(ctx, conn, source.Exclude); err != nil {
			return err
		}
		tables, err = s.readTables(ctx, conn, all)
		return err
	})
	return s, tables, err
}

var errPooler = errors.New("a pooler, such as PgBouncer, answers at this address, and record needs a replication connection of its own")

// readTables lists the published tables, or all.
func (s server) readTables(ctx context.Context, conn *pgx.Conn, all bool) ([]table, error) {
	schemas := "null"
	if s.Major >= 15 {
		schemas = "select pnnspid from pg_publication_namespace where pnpubid in (select oid from publication)"
	}
	sql := strings.Replace(query("tables.sql"), "/* schemas */", schemas, 1)
	rows, _ := conn.Query(ctx, sql, publicationName, all) // CollectRows reports the error
	return pgx.CollectRows(rows, pgx.RowTo[table])
}

func (s server) excludes(t table) bool {
	return slices.ContainsFunc(append([]uint32{t.ID}, t.Parts...), func(id uint32) bool { return slices.Contains(s.excluded, id) })
}

// connect opens a session of our own. It is cut when ctx ends, even if its goroutine is stuck on the disk.
func connect(ctx context.Context, url, name string, replication bool) (conn *pgx.Conn, release func(), err error) {
	params := map[string]string{"application_name": name, "jit": "off"}
	maps.Copy(params, settings)
	if replication {
		params["replication"], params["lock_timeout"] = "database", slotTimeout
	}
	if conn, err = snapshot.ConnectWith(ctx, url, params); err != nil {
		return nil, nil, err
	}
	socket := conn.PgConn().Conn()
	keep := context.AfterFunc(ctx, func() { _ = socket.Close() })
	release = func() {
		_ = conn.Close(ctx) // the server ends what is left
		keep()
	}
	if _, err := conn.PgConn().Exec(ctx, query("session.sql")).ReadAll(); err != nil {
		release()
		return nil, nil, err
	}
	return conn, release, nil
}

// compare finds what a migration did between two looks at the catalogs. It is nil if nothing.
func (s server) compare(before, after []table) *recorded.Entry {
	entry := &recorded.Entry{Op: recorded.Migration}
	old := map[uint32]table{}
	for _, t := range before {
		old[t.ID] = t
	}
	for _, t := range after {
		was, known := old[t.ID]
		delete(old, t.ID)
		if !reflect.DeepEqual(was.Table, t.Table) {
			entry.Tables = append(entry.Tables, t.Table)
		}
		// TRUNCATE moves the rows too, and is sent, unless it is of a partition that is published through its root.
		rewritten := !slices.Equal(was.Files, t.Files) && (t.mayHaveNewValues(was) || t.Partitioned && s.Publication.ViaRoot)
		if !known || rewritten || t.reusesName(was) || was.Listing != t.Listing || !slices.Equal(was.Parts, t.Parts) {
			entry.Unsent = append(entry.Unsent, t.ID)
		}
	}
	for id := range old {
		entry.Unsent = append(entry.Unsent, id)
	}
	if len(entry.Tables)+len(entry.Unsent) == 0 {
		return nil
	}
	return entry
}

// reusesName is true if a column has the name that another had. The stream names columns, and so could not tell the two apart.
func (t table) reusesName(was table) bool {
	return slices.ContainsFunc(t.Columns, func(now recorded.Column) bool {
		return slices.ContainsFunc(was.Columns, func(then recorded.Column) bool { return then.Name == now.Name && then.Number != now.Number })
	})
}

// mayHaveNewValues is true if a column was altered, or was added with values that the catalog does not have.
func (t table) mayHaveNewValues(was table) bool {
	return slices.ContainsFunc(t.Columns, func(c recorded.Column) bool {
		if revision, had := was.Revisions[c.Number]; had {
			return revision != t.Revisions[c.Number]
		}
		return c.Missing == nil && slices.Contains(t.Filled, c.Number)
	})
}
