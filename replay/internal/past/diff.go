package past

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/replaydiff/replaydiff/internal/kinds"
	"github.com/replaydiff/replaydiff/internal/usererr"
	"github.com/replaydiff/replaydiff/replay/internal/catalog"
)

// A diff compares two copies of one table. The rows whose text differs go to a table of pairs,
// and only those are read as today's types.
type diff struct {
	*Store
	source         Source
	table          *catalog.Table
	earlier, later Copy
	key            []string
	stamps         Stamps
	words          string
	// old and new are the columns whose values each copy can give.
	old, new []string
	tally    Tally
}

// A Tally says how well two copies agree.
type Tally struct {
	// Strangers counts the earlier rows that the later copy lacks, or has with another time of creation or little else in common.
	Strangers int64
	// Early counts the later copy's changed rows that are stamped after its moment, and Newest is the latest such stamp.
	Early  int64
	Newest time.Time
}

// Back adds the differences between an earlier copy of a table and its oldest so far, and makes the earlier one the oldest.
// The copy may be from before a migration. The table must have a [catalog.Table.Key].
func (s *Store) Back(ctx context.Context, source Source, table *catalog.Table, earlier Copy) (Tally, error) {
	d := &diff{Store: s, source: source, table: table, earlier: earlier, later: s.Oldest(table), key: table.Key(), stamps: s.stamps(table)}
	d.words = between(earlier.Moment, d.later.Moment, s.Zone)
	for _, step := range []func(context.Context) error{d.matchColumns, d.pairRows, d.checkTypes, d.addChanges} {
		if err := step(ctx); err != nil {
			return d.tally, fmt.Errorf("compare %s %s: %w", table.Name(), d.words, err)
		}
	}
	return d.tally, s.Skip(ctx, source, table, earlier)
}

// paired names a column of the table of pairs. The side is e for the earlier copy, and l for the later.
func (d *diff) paired(side string) func(string) string {
	return func(name string) string { return fmt.Sprint(side, d.table.Column(name).Number) }
}

func (d *diff) sameKey() string {
	tests := make([]string, len(d.key))
	for i, name := range d.key {
		tests[i] = fmt.Sprintf("%s::%s = %s::%[2]s", d.earlier.Rows.column("e", name), d.table.Column(name).Type, d.later.Rows.column("l", name))
	}
	return strings.Join(tests, " and ")
}

func (d *diff) pairRows(ctx context.Context) error {
	var columns, differences []string
	for _, name := range d.old {
		columns = append(columns, d.earlier.Rows.column("e", name)+" as "+d.paired("e")(name))
	}
	for _, name := range d.new {
		columns = append(columns, d.later.Rows.column("l", name)+" as "+d.paired("l")(name))
		if slices.Contains(d.old, name) {
			differences = append(differences, d.earlier.Rows.column("e", name)+" is distinct from "+d.later.Rows.column("l", name))
		}
	}
	_, err := d.Conn.Exec(ctx, fmt.Sprintf(`drop table if exists pg_temp.replaydiff_pairs;
		create table pg_temp.replaydiff_pairs as select %s from %s e full join %s l on %s where %s`,
		strings.Join(columns, ", "), d.earlier.Rows.SQL, d.later.Rows.SQL, d.sameKey(), strings.Join(differences, " or ")))
	if isBadValue(err) {
		return usererr.New("its keys do not fit today's type of %s: %w", strings.Join(d.key, ", "), err).
			Fix("Leave out the copies from before that migration")
	}
	return err
}

// isBadValue reports whether a type, or a domain's constraint, refused a value.
func isBadValue(err error) bool {
	refusal, ok := errors.AsType[*pgconn.PgError](err)
	return ok && (strings.HasPrefix(refusal.Code, "22") || strings.HasPrefix(refusal.Code, "23"))
}

// checkTypes leaves out the columns with values that today's type refuses.
func (d *diff) checkTypes(ctx context.Context) (err error) {
	if d.old, err = d.readable(ctx, "e", d.old); err != nil {
		return err
	}
	d.new, err = d.readable(ctx, "l", d.new)
	return err
}

// readable halves the columns until it has found each one that is refused.
func (d *diff) readable(ctx context.Context, side string, columns []string) ([]string, error) {
	casts := make([]string, len(columns))
	for i, name := range columns {
		casts[i] = fmt.Sprintf("count(%s::%s)", d.paired(side)(name), d.table.Column(name).Type)
	}
	_, err := d.Conn.Exec(ctx, fmt.Sprintf("select %s from pg_temp.replaydiff_pairs where %s is not null",
		strings.Join(casts, ", "), d.paired(side)(d.key[0])))
	switch {
	case !isBadValue(err):
		return columns, err
	case len(columns) == 1:
		d.Lose(d.source, d.table, "old values of %s.%s are not taken back, as its type is now %s, which does not take them.",
			d.table.Name(), columns[0], d.table.Column(columns[0]).Type)
		return nil, nil
	}
	first, err := d.readable(ctx, side, columns[:len(columns)/2])
	if err != nil {
		return nil, err
	}
	second, err := d.readable(ctx, side, columns[len(columns)/2:])
	return slices.Concat(first, second), err
}

// values is SQL for one side of a pair, which is null if that lacks the row.
func (d *diff) values(side string, columns []string) string {
	return fmt.Sprintf("case when %s is not null then %s end", d.paired(side)(d.key[0]), Values(d.table, columns, d.paired(side)))
}

func (d *diff) pairsSQL() string {
	stamp := func(column *catalog.Column) string {
		if column == nil || !slices.Contains(d.new, column.Name) {
			return "null::timestamptz"
		}
		name := d.paired("l")(column.Name)
		return fmt.Sprintf("case when %s is not null then %s end", name, column.Instant(name+"::"+column.Type))
	}
	return fmt.Sprintf("select %s, %s, %s, %s from pg_temp.replaydiff_pairs",
		d.values("e", d.old), d.values("l", d.new), stamp(d.stamps.Created), stamp(d.stamps.Touched))
}

func (d *diff) addChanges(ctx context.Context) error {
	return pgx.BeginFunc(ctx, d.Conn, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, "declare pairs no scroll cursor for "+d.pairsSQL()); err != nil {
			return err
		}
		for {
			rows, _ := tx.Query(ctx, fmt.Sprintf("fetch %d from pairs", batchSize)) // CollectRows reports the error
			pairs, err := pgx.CollectRows(rows, pgx.RowToStructByPos[pair])
			if err != nil || len(pairs) == 0 {
				return err
			}
			var changes []Change
			for _, p := range pairs {
				d.count(p)
				changes = append(changes, d.changes(p)...)
			}
			if err := d.Add(ctx, changes); err != nil {
				return err
			}
		}
	})
}

// clockSlack is how far a row's stamp may lie after its copy's moment: clocks differ, and a dump takes a while to begin.
const clockSlack = 5 * time.Minute

func (d *diff) count(p pair) {
	changed := p.changed()
	remade := slices.ContainsFunc(kinds.CreatedNames, func(name string) bool { return changed[name] != nil })
	if p.Old != nil && (p.New == nil || remade || len(changed) > 1 && len(changed) == len(p.Old)-len(d.key)) {
		d.tally.Strangers++
	}
	for _, stamp := range []time.Time{p.Created.Time, p.Touched.Time} {
		if stamp.After(d.later.At.Add(clockSlack)) && stamp.Before(d.Today.At) {
			d.tally.Early++
			if stamp.After(d.tally.Newest) {
				d.tally.Newest = stamp
			}
		}
	}
}
