package jobqueue

import (
	"context"
	"embed"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/replaydiff/replaydiff/replay/internal/catalog"
)

var (
	//go:embed sql
	files embed.FS
	//go:embed sql/find.sql
	findSQL string
)

// A Queue is a library's tables in one schema.
type Queue struct {
	library library
	schema  string
	// columns are those of the jobs, and tables all that the schema has.
	columns, tables []string
	installed       bool
}

// Find recognises the queues that the database has just now.
func Find(ctx context.Context, conn *pgx.Conn) (queues []Queue, err error) {
	var names []string
	for _, l := range libraries {
		names = append(names, l.jobs)
	}
	var q Queue
	var table string
	rows, _ := conn.Query(ctx, findSQL, names) // ForEachRow reports the error
	_, err = pgx.ForEachRow(rows, []any{&q.schema, &table, &q.columns, &q.tables, &q.installed}, func() error {
		lacks := func(column string) bool { return !slices.Contains(q.columns, column) }
		fits := func(l library) bool { return l.jobs == table && !slices.ContainsFunc(strings.Fields(l.columns), lacks) }
		if i := slices.IndexFunc(libraries, fits); i >= 0 {
			q.library = libraries[i]
			queues = append(queues, q)
		}
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("look for job queues: %w", err)
	}
	return queues, nil
}

// Library is the name by which people know it.
func (q Queue) Library() string { return q.library.name }

// Table names the table of jobs, as the kind of an action does.
func (q Queue) Table() string { return q.table(q.library.jobs).Name() }

// Tables names that and the rest of its bookkeeping.
func (q Queue) Tables() []string {
	return q.matching(q.library.jobs+" "+q.library.backlog+" "+q.library.others, (*catalog.Table).Name)
}

// Incidental has the quoted names of the tables that say nothing of whether there is work, such as those of heartbeats.
func (q Queue) Incidental() []string {
	backlog := q.backlog()
	return slices.DeleteFunc(q.matching(q.library.others, (*catalog.Table).SQL), func(name string) bool { return slices.Contains(backlog, name) })
}

func (q Queue) backlog() []string {
	return q.matching(q.library.jobs+" "+q.library.backlog, (*catalog.Table).SQL)
}

// Notifies reports whether a channel is the library's.
func (q Queue) Notifies(channel string) bool { return matches(q.library.channels, channel) }

// NamedIn reports whether a statement mentions the queue's tables.
func (q Queue) NamedIn(sql string) bool {
	sql = strings.ReplaceAll(sql, `"`, "")
	return slices.ContainsFunc(q.Tables(), func(table string) bool { return strings.Contains(sql, table) })
}

func (q Queue) table(relation string) *catalog.Table {
	return &catalog.Table{Schema: q.schema, Relation: relation}
}

func (q Queue) matching(patterns string, spell func(*catalog.Table) string) (names []string) {
	for _, relation := range q.tables {
		if matches(patterns, relation) {
			names = append(names, spell(q.table(relation)))
		}
	}
	return names
}

func matches(patterns, name string) bool {
	return slices.ContainsFunc(strings.Fields(patterns), func(pattern string) bool {
		found, _ := path.Match(pattern, name) // the patterns are ours
		return found
	})
}

// Install makes periodic jobs wait for ever, and readies the queue for [Queue.Hurry]. It does nothing a second time.
// With realClock, a job that a process queues for its own present, or soon after, is moved to the database's.
func (q Queue) Install(ctx context.Context, conn *pgx.Conn, realClock bool) error {
	if q.installed {
		return nil
	}
	return q.exec(ctx, conn, statement{Queue: q, RealClock: realClock || q.library.realClock}.render("install"))
}

// Installed reports whether [Queue.Install] had run when the queue was found.
func (q Queue) Installed() bool { return q.installed }

// Empty removes the jobs for good, however many there are.
func (q Queue) Empty(ctx context.Context, conn *pgx.Conn) error {
	return q.exec(ctx, conn, statement{Queue: q}.render("empty"))
}

// Clear deletes the jobs, in a way that can be undone.
func (q Queue) Clear(ctx context.Context, conn *pgx.Conn) error {
	return q.exec(ctx, conn, statement{Queue: q}.render("clear"))
}

func (q Queue) exec(ctx context.Context, conn *pgx.Conn, sql string) error {
	_, err := conn.Exec(ctx, sql)
	return q.explain(err)
}

func (q Queue) explain(err error) error {
	if err != nil {
		return fmt.Errorf("%s, taken for the jobs of %s: %w", q.Table(), q.Library(), err)
	}
	return nil
}
