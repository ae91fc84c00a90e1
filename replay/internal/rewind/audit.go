package rewind

import (
	"context"
	"fmt"
	"maps"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/replaydiff/replaydiff/internal/usererr"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/replay/internal/catalog"
	"github.com/replaydiff/replaydiff/replay/internal/config"
	"github.com/replaydiff/replaydiff/replay/internal/past"
	"github.com/replaydiff/replaydiff/replay/internal/query"
)

// An auditRow is a row of a rewind.changes query.
type auditRow struct {
	Query          int
	At             *time.Time
	Table, Op      string
	Key, Old, Diff []byte
	Pairs          bool
	JSONAsText     *bool
}

const auditColumns = `query, at, "table", op, key, old, diff, pairs, json_as_text`

// An auditReader turns audit rows into the plan's statements and spool.
type auditReader struct {
	*Plan
	conn    *pgx.Conn
	queries []*query.Select
	shapes  map[string]int
	// previous holds the rows seen at the latest moment, to notice ties.
	previous   map[string]bool
	previousAt time.Time

	surveys map[surveyed]*survey
	samples map[string]*string
	// newest holds each table's latest update.
	newest map[*catalog.Table]*change
	// outside has the changes from backups and recordings.
	outside *past.Reader
	// undated holds the tables that had an insert with no time.
	undated map[*catalog.Table]bool
}

// ReadChanges reads all sources of changes, and keeps what happened after the oldest case. It needs a transaction.
func (p *Plan) ReadChanges(ctx context.Context, conn *pgx.Conn) error {
	r := auditReader{
		Plan: p, conn: conn, shapes: map[string]int{}, undated: map[*catalog.Table]bool{},
		surveys: map[surveyed]*survey{}, samples: map[string]*string{}, newest: map[*catalog.Table]*change{},
	}
	if err := p.readKeeps(ctx, conn); err != nil {
		return err
	}
	var selects []string
	for i, q := range p.config.Rewind.Changes {
		trail, err := query.Describe(ctx, conn, q, "at", "table", "op", "key", "old")
		if err != nil {
			return err
		}
		if err := r.noteAudited(ctx, q); err != nil {
			return err
		}
		from, at, err := r.dated(ctx, trail)
		if err != nil {
			return err
		}
		r.queries = append(r.queries, trail)
		selects = append(selects, fmt.Sprintf("%s where %s > $1 or %[2]s is null", auditSQL(i, trail, from, at), at)) // as an index can answer it
	}
	if err := r.openStored(ctx); err != nil {
		return err
	}
	if err := r.readTrails(ctx, selects); err != nil {
		return err
	}
	if err := r.addStored(ctx, p.oldest); err != nil {
		return err
	}
	return p.spool.buffer.Flush()
}

func (r *auditReader) readTrails(ctx context.Context, selects []string) error {
	if len(selects) == 0 {
		return nil
	}
	// A cursor leaves the connection free for looking at today's rows in between.
	if _, err := r.conn.Exec(ctx, "declare changes no scroll cursor for select "+auditColumns+" from ("+strings.Join(selects, " union all ")+
		") changes order by at desc, query desc, position desc", r.oldest); err != nil {
		return query.Failed(r.config.Place("rewind.changes"), "", err)
	}
	if err := r.readAll(ctx); err != nil {
		return err
	}
	return r.noteUnrecorded(ctx)
}

func (r *auditReader) readAll(ctx context.Context) error {
	for {
		rows, _ := r.conn.Query(ctx, fmt.Sprintf("fetch %d from changes", batchSize)) // CollectRows reports the error
		batch, err := pgx.CollectRows(rows, pgx.RowToStructByPos[auditRow])
		if err != nil {
			return query.Failed(r.config.Place("rewind.changes"), "", err)
		}
		for _, row := range batch {
			if err := r.add(ctx, row); err != nil {
				return fmt.Errorf("%s: a change to %s (key %s): %w", r.queries[row.Query].Place, row.Table, row.Key, err)
			}
		}
		if len(batch) < batchSize {
			return nil
		}
	}
}

func auditSQL(index int, trail *query.Select, from, at string) string {
	optional := func(name, given, otherwise string) string {
		if trail.Has(name) {
			return given
		}
		return otherwise
	}
	return fmt.Sprintf(`select %d as query, %s as at, row_number() over (%s) as position,
		coalesce(q."table"::text, '') as "table", coalesce(q.op::text, '') as op, to_jsonb(q.key) as key, to_jsonb(q.old) as old,
		%s as diff, %s as pairs, %s::boolean as json_as_text from %s`,
		index, at, optional("seq", "order by q.seq", ""), optional("diff", "to_jsonb(q.diff)", "null::jsonb"),
		optional("pairs", "q.pairs::boolean is true", "false"), optional("json_as_text", "q.json_as_text", "null"), from)
}

// TablesOf lists the tables of a query of rewind.changes, as it names them.
func TablesOf(ctx context.Context, conn *pgx.Conn, q config.Query) ([]string, error) {
	trail, err := query.Describe(ctx, conn, q, "table")
	if err != nil {
		return nil, err
	}
	rows, _ := conn.Query(ctx, `select distinct coalesce(q."table"::text, '') from `+trail.From()) // CollectRows reports the error
	names, err := pgx.CollectRows(rows, pgx.RowTo[string])
	if err != nil {
		return nil, trail.Failed(err)
	}
	return names, nil
}

// noteAudited looks at the whole audit trail, since a table with no recent change is exact too.
func (r *auditReader) noteAudited(ctx context.Context, q config.Query) (err error) {
	names, known := r.Trails[q.SQL]
	if !known {
		if names, err = TablesOf(ctx, r.conn, q); err != nil {
			return err
		}
	}
	if len(names) == 0 {
		r.warn("%s: the query returns no rows, so it takes nothing back.", q.Place)
	}
	for _, name := range names {
		if table, err := r.find(name); err == nil && !table.Own {
			r.coverage[table.Root] = recorder.Exact
		}
	}
	return nil
}

// find also takes a name with no schema, as audit tables often have, if only one table has it.
func (r *auditReader) find(name string) (*catalog.Table, error) {
	table, err := r.tables.Find(name)
	if err != nil {
		similar := r.tables.Similar(name)
		if len(similar) == 0 {
			return nil, err
		} else if len(similar) > 1 {
			return nil, fmt.Errorf("the table %q could be %s or %s", name, similar[0].Name(), similar[1].Name())
		}
		table = similar[0]
	}
	if !table.HoldsRows() {
		return nil, fmt.Errorf("%s is a view", table.Name())
	}
	return r.tables.ByOID(table.Root), nil
}

// add spools a change. One that cannot be read is spooled too, with the reason, for the cases that lie before it.
func (r *auditReader) add(ctx context.Context, row auditRow) error {
	table, err := r.find(row.Table)
	if err == nil && (table.Own || table.Emptied) {
		return nil
	}
	if row.At == nil {
		return usererr.New("at is null").Fix("Give every change a time, or leave such rows out")
	}
	if err := r.addStored(ctx, *row.At); err != nil {
		return err
	}
	if err != nil {
		const remedy = "Translate the name in the query (schema.table outside public), or leave such rows out"
		return r.addUnreadable(&change{auditRow: row}, usererr.Error{Cause: err, Remedy: remedy})
	}
	c, err := parseChange(table, row)
	if err := r.markKept(ctx, c); err != nil {
		return err
	}
	if err != nil {
		return r.addUnreadable(c, err)
	}
	c.paperTrail = isPaperTrail(r.queries[row.Query])
	if c.op == updated && r.newest[table] == nil {
		r.newest[table] = c
	}
	if err := r.fit(ctx, c); err != nil {
		return err
	}
	if c.op == updated && len(c.old) == 0 {
		return nil
	}
	if c.op == deleted { // some audit trails leave the key out of the old row
		whole := maps.Clone(c.key)
		maps.Copy(whole, c.old)
		c.old = whole
	}
	r.noteTie(table, row)
	return r.spool.add(r.statement(c), c, "")
}

func (r *auditReader) addUnreadable(c *change, err error) error {
	u := undo{table: c.table, op: c.op, key: names(c.key)}
	return r.spool.add(r.index("unread "+c.Table+c.Op+fmt.Sprint(u.key), func() undo { return u }), c, err.Error())
}

// statement returns the index of the undo for a change.
func (r *auditReader) statement(c *change) int {
	return r.index(c.shape(), func() undo {
		u, madeUp := c.undo()
		if len(madeUp) > 0 {
			r.markInexact(c.table)
			r.warn("rewind.%s: deleted rows of %s have no old value for %s. They come back with empty ones.",
				r.Source(c.table), c.table.Name(), strings.Join(madeUp, ", "))
		}
		return u
	})
}

// index adds an undo when it is the first of its shape.
func (r *auditReader) index(shape string, first func() undo) int {
	if _, known := r.shapes[shape]; !known {
		r.shapes[shape] = len(r.undos)
		r.undos = append(r.undos, first())
	}
	return r.shapes[shape]
}

func (r *auditReader) noteTie(table *catalog.Table, row auditRow) {
	trail := r.queries[row.Query]
	if trail.Has("seq") {
		return
	}
	if !row.At.Equal(r.previousAt) {
		r.previous, r.previousAt = map[string]bool{}, *row.At
	}
	id := row.Table + string(row.Key)
	if r.previous[id] {
		r.markInexact(table)
		r.warn("%s: a row of %s changed twice at the same moment, and the order is a guess. Add a column named seq.",
			trail.Place, row.Table)
	}
	r.previous[id] = true
}
