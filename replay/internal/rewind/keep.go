package rewind

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/replaydiff/replaydiff/internal/usererr"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/replay/internal/catalog"
	"github.com/replaydiff/replaydiff/replay/internal/config"
	"github.com/replaydiff/replaydiff/replay/internal/query"
)

// A keep is the rows of a table that meet its condition of rewind.keep today.
type keep struct {
	place config.Place
	// from is the FROM and WHERE that find them, and others a condition that any other row meets.
	from, others string
	// rows holds their names, for each set of columns that changes use as a key.
	rows map[string]map[string]bool
}

func (p *Plan) readKeeps(ctx context.Context, conn *pgx.Conn) error {
	for _, name := range slices.Sorted(maps.Keys(p.config.Rewind.Keep)) {
		condition := p.config.Rewind.Keep[name]
		table, err := p.tables.Find(name)
		if err == nil && (!table.HoldsRows() || table.Root != table.OID) {
			err = fmt.Errorf("%s is a view or a partition", table.Name())
		}
		if err != nil {
			return usererr.New("%w", err).At(condition.Place).Fix("Name a table of the source")
		}
		from := "from " + table.SQL() + " where (\n" + query.Clean(condition.SQL) + "\n)"
		k := &keep{place: condition.Place, from: from, rows: map[string]map[string]bool{}}
		rows, _ := conn.Query(ctx, "select "+rowDigest(table)+" "+k.from) // CollectRows reports the error
		digests, err := pgx.CollectRows(rows, pgx.RowTo[string])
		if err != nil {
			return query.Failed(k.place, "", err)
		}
		if len(digests) == 0 {
			p.warn("rewind.keep: no row of %s meets the condition, so none is kept.", table.Name())
		}
		k.others = rowDigest(table) + " <> all('{" + strings.Join(digests, ",") + "}'::text[])"
		p.keeps[table] = k
	}
	return nil
}

// rowDigest is SQL that tells a table's rows apart, even with no key.
func rowDigest(table *catalog.Table) string {
	columns := table.Key()
	if columns == nil {
		for _, column := range table.Columns {
			columns = append(columns, column.Name)
		}
	}
	return "md5(row(" + catalog.Each(columns, "%s", ", ") + ")::text)"
}

// notKept is a condition for the rows of a table that are rewound.
func (p *Plan) notKept(table *catalog.Table) string {
	if k := p.keeps[table]; k != nil {
		return k.others
	}
	return "true"
}

// markKept notes whether a change is to a row that is kept.
func (r *auditReader) markKept(ctx context.Context, c *change) error {
	k := r.keeps[c.table]
	if k == nil || len(c.key) == 0 {
		return nil
	}
	columns := catalog.Each(names(c.key), "%s", ", ")
	if k.rows[columns] == nil {
		kept := map[string]bool{}
		rows, _ := r.conn.Query(ctx, "select to_jsonb(k.*) from (select "+columns+" "+k.from+") k") // ForEachRow reports the error
		var key recorder.Fields
		if _, err := pgx.ForEachRow(rows, []any{&key}, func() error { kept[rowName(key)] = true; return nil }); err != nil {
			return query.Failed(k.place, "", err)
		}
		k.rows[columns] = kept
	}
	c.kept = k.rows[columns][c.rowName()]
	return nil
}
