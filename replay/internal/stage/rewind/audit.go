package rewind

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/replay/internal/stage/catalog"
	"github.com/replaydiff/replaydiff/replay/internal/stage/query"
)

// An auditRow is a row of a rewind.changes query.
type auditRow struct {
	Source    int
	At        *time.Time
	Table, Op string
	Key, Old  []byte
	Pairs     bool
}

// An auditReader turns audit rows into the plan's statements and spool.
type auditReader struct {
	*Plan
	sources []*query.Select
	shapes  map[string]int
	// previous holds the rows seen at the latest moment, to notice ties.
	previous   map[string]bool
	previousAt time.Time
}

// ReadChanges runs the rewind.changes queries, and keeps what happened after the oldest case.
func (p *Plan) ReadChanges(ctx context.Context, conn *pgx.Conn) error {
	r := auditReader{Plan: p, shapes: map[string]int{}}
	var selects []string
	for i, q := range p.config.Rewind.Changes {
		source, err := query.Describe(ctx, conn, q, "at", "table", "op", "key", "old")
		if err != nil {
			return err
		}
		if err := r.noteAudited(ctx, conn, source); err != nil {
			return err
		}
		r.sources = append(r.sources, source)
		selects = append(selects, windowSQL(i, source))
	}
	if len(selects) == 0 {
		return nil
	}
	rows, _ := conn.Query(ctx, `select source, at, "table", op, key, old, pairs from (`+strings.Join(selects, " union all ")+
		`) changes order by at desc, source desc, position desc`, p.oldest) // ForEachRow reports the error
	var row auditRow
	var invalid error
	_, err := pgx.ForEachRow(rows, []any{&row.Source, &row.At, &row.Table, &row.Op, &row.Key, &row.Old, &row.Pairs}, func() error {
		invalid = r.add(row)
		return invalid
	})
	if invalid != nil {
		return fmt.Errorf("%s: %s: %w", r.sources[row.Source].Place, row, invalid)
	}
	if err != nil {
		return query.Failed(p.config.Place("rewind.changes"), "", err)
	}
	return p.spool.buffer.Flush()
}

func windowSQL(index int, source *query.Select) string {
	order, pairs := "", "false"
	if source.Has("pairs") {
		pairs = "q.pairs::boolean is true"
	}
	if source.Has("seq") {
		order = "order by q.seq"
	}
	return fmt.Sprintf(`select %d as source, %s as at, row_number() over (%s) as position, %s as pairs,
		coalesce(q."table"::text, '') as "table", coalesce(q.op::text, '') as op, to_jsonb(q.key) as key, to_jsonb(q.old) as old
		from %s where coalesce(%[2]s > $1, true)`, index, source.Moment("at"), order, pairs, source.From())
}

func (row auditRow) String() string {
	if row.At == nil {
		return "a change to " + row.Table
	}
	return fmt.Sprintf("the change to %s at %s", row.Table, row.At.UTC().Format(time.RFC3339))
}

// noteAudited looks at the whole audit trail, since a table with no recent change is exact too.
func (r *auditReader) noteAudited(ctx context.Context, conn *pgx.Conn, source *query.Select) error {
	rows, _ := conn.Query(ctx, `select distinct coalesce(q."table"::text, '') from `+source.From()) // CollectRows reports the error
	names, err := pgx.CollectRows(rows, pgx.RowTo[string])
	if err != nil {
		return source.Failed(err)
	}
	if len(names) == 0 {
		r.warn("%s: the query returns no rows, so it takes nothing back.", source.Place)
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
		if len(similar) != 1 {
			return nil, err
		}
		table = similar[0]
	}
	if !table.HoldsRows() {
		return nil, fmt.Errorf("%s is a view", table.Name())
	}
	return r.tables.ByOID(table.Root), nil
}

func (r *auditReader) add(row auditRow) error {
	table, err := r.find(row.Table)
	if err != nil {
		return fmt.Errorf("%w.\nTranslate the name in the query (schema.table outside public), or leave such rows out", err)
	}
	if table.Own || table.Emptied {
		return nil
	}
	c, err := r.parse(table, row)
	if err != nil {
		return err
	}
	if c.op == updated && len(c.old) == 0 {
		return nil
	}
	r.noteTie(table, row)
	return r.spool.add(*row.At, r.statement(c), c)
}

func (r *auditReader) parse(table *catalog.Table, row auditRow) (c *change, err error) {
	if row.At == nil {
		return nil, errors.New("at is null.\nGive every change a time, or leave such rows out")
	}
	c = &change{table: table}
	if c.op, err = parseOp(row.Op); err != nil {
		return nil, err
	}
	if c.key, err = parseKey(table, row.Key); err != nil || c.op == inserted {
		return c, err
	}
	if c.old, err = parseObject(row.Old); err != nil {
		return nil, fmt.Errorf("old is neither JSON nor YAML of a row: %w.\nReturn an object of columns and their old values", err)
	}
	if c.old == nil {
		return nil, fmt.Errorf("old is null, so the %s cannot be taken back.\nReturn the old values, or leave such rows out", c.op)
	}
	if row.Pairs && c.op == updated {
		if err := c.takeOldOfPairs(); err != nil {
			return nil, err
		}
	}
	for _, name := range c.dropWithheld() {
		r.doubt(table)
		r.warn("rewind.changes: the trail withholds the old values of %s.%s, so they are not taken back.", table.Name(), name)
	}
	if c.op == deleted { // some audit trails leave the key out of the old row
		whole := maps.Clone(c.key)
		maps.Copy(whole, c.old)
		c.old = whole
	}
	for _, name := range c.fitOld() {
		r.warn("rewind.changes: old values name %s.%s, which is no column today. They are left out.", table.Name(), name)
	}
	return c, nil
}

// statement returns the index of the undo for a change, and adds it when it is the first of its shape.
func (r *auditReader) statement(c *change) int {
	shape := c.shape()
	if index, known := r.shapes[shape]; known {
		return index
	}
	u, madeUp := c.undo()
	if len(madeUp) > 0 {
		r.doubt(c.table)
		r.warn("rewind.changes: deleted rows of %s have no old value for %s. They come back with empty ones.",
			c.table.Name(), strings.Join(madeUp, ", "))
	}
	r.shapes[shape] = len(r.undos)
	r.undos = append(r.undos, u)
	return len(r.undos) - 1
}

func (r *auditReader) noteTie(table *catalog.Table, row auditRow) {
	source := r.sources[row.Source]
	if source.Has("seq") {
		return
	}
	if !row.At.Equal(r.previousAt) {
		r.previous, r.previousAt = map[string]bool{}, *row.At
	}
	id := row.Table + string(row.Key)
	if r.previous[id] {
		r.doubt(table)
		r.warn("%s: a row of %s changed twice at the same moment, and the order is a guess. Add a column named seq.",
			source.Place, row.Table)
	}
	r.previous[id] = true
}
