package past

import (
	"context"
	"fmt"
	"slices"

	"github.com/replaydiff/replaydiff/internal/usererr"
)

// matchColumns gives the earlier copy's columns today's names. One that was dropped since is left out.
func (d *diff) matchColumns(ctx context.Context) error {
	lacks := func(name string) bool { return d.earlier.Rows.Columns[name] == "" }
	for _, name := range d.key {
		if err := d.findRenamed(ctx, name, d.sharedValues); err != nil {
			return err
		}
		if lacks(name) || d.later.Rows.Columns[name] == "" {
			return usererr.New("the earlier one has no column %s, which is the key", name).Fix("Leave out the copies from before that migration")
		}
	}
	d.new = d.current(d.later.Rows)
	for _, name := range d.new {
		if err := d.findRenamed(ctx, name, d.sameValues); err != nil {
			return err
		}
		if lacks(name) {
			d.Lose(d.source, d.table, "%s.%s was added %s, so older cases see its later values.", d.table.Name(), name, d.words)
		}
	}
	d.old = d.current(d.earlier.Rows)
	return nil
}

// current lists the columns of some rows that can be written today.
func (d *diff) current(rows *Rows) []string {
	return slices.DeleteFunc(rows.names(), func(name string) bool {
		column := d.table.Column(name)
		return column == nil || column.Generated
	})
}

// findRenamed looks for a column that the earlier copy lacks, among its columns that are gone today.
// It takes the one whose values agree best, if most do.
func (d *diff) findRenamed(ctx context.Context, name string, agreement func(former, name string) string) error {
	rows := d.earlier.Rows
	if rows.Columns[name] != "" || d.later.Rows.Columns[name] == "" {
		return nil
	}
	best, bestShare := "", 0.5
	for _, former := range rows.names() {
		if d.table.Column(former) != nil {
			continue
		}
		var share float64
		if err := d.Conn.QueryRow(ctx, agreement(former, name)).Scan(&share); err != nil && !isBadValue(err) {
			return err
		}
		if share > bestShare {
			best, bestShare = former, share
		}
	}
	if best != "" {
		rows.Columns[name] = rows.Columns[best]
		delete(rows.Columns, best)
		d.Warn(d.source, "%s.%s is taken to be the former %s, as their values agree.", d.table.Name(), name, best)
	}
	return nil
}

// sharedValues is SQL for the share of a former column's values that a later column has too.
func (d *diff) sharedValues(former, name string) string {
	return fmt.Sprintf(`select coalesce(count(distinct l.v)::float8 / nullif(count(*), 0), 0) from %s e
		left join (select distinct %s as v from %s l) l on l.v = %s`,
		d.earlier.Rows.SQL, d.later.Rows.column("l", name), d.later.Rows.SQL, d.earlier.Rows.column("e", former))
}

// sameValues is SQL for the share of a former column's values that the same rows have in a later one.
// Each distinct value counts once, or any two flags that are mostly false would agree.
func (d *diff) sameValues(former, name string) string {
	typed := func(text string) string { return text + "::" + d.table.Column(name).Type + `::text collate "C"` }
	old := d.earlier.Rows.column("e", former)
	return fmt.Sprintf(`select coalesce(avg(share), 0)::float8 from (
		select avg(((%s) is not distinct from (%s))::int) as share from %s e join %s l on %s where %s is not null group by %[6]s) by_value`,
		typed(old), typed(d.later.Rows.column("l", name)), d.earlier.Rows.SQL, d.later.Rows.SQL, d.sameKey(), old)
}
