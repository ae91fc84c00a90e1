package past

import (
	"context"
	_ "embed"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/replay/internal/catalog"
)

// AddExact stores changes whose times are known. Before and after are two readings of one relation, which has a row for each change,
// its order in seq and its time in at. Where there was no row before, or none after, all values are null.
func (s *Store) AddExact(ctx context.Context, source Source, table *catalog.Table, before, after *Rows) error {
	d := &diff{Store: s, source: source, table: table, key: table.Key()}
	d.old, d.new = d.current(before), d.current(after)
	columns := []string{"c.seq", "c.at"}
	for _, name := range d.old {
		columns = append(columns, before.column("c", name)+" as "+d.paired("e")(name), after.column("c", name)+" as "+d.paired("l")(name))
	}
	if _, err := s.Conn.Exec(ctx, fmt.Sprintf(`drop table if exists pg_temp.replaydiff_pairs;
		create table pg_temp.replaydiff_pairs as select %s from %s c`, strings.Join(columns, ", "), before.SQL)); err != nil {
		return err
	}
	if err := d.checkTypes(ctx); err != nil {
		return err
	}
	sql := fmt.Sprintf("select at, %s, %s from pg_temp.replaydiff_pairs order by seq", d.values("e", d.old), d.values("l", d.new))
	return pgx.BeginFunc(ctx, s.Conn, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, "declare steps no scroll cursor for "+sql); err != nil {
			return err
		}
		for {
			rows, _ := tx.Query(ctx, fmt.Sprintf("fetch %d from steps", batchSize)) // CollectRows reports the error
			changes, err := pgx.CollectRows(rows, d.scanExact)
			if err != nil || len(changes) == 0 {
				return err
			}
			if err := s.Add(ctx, changes); err != nil {
				return err
			}
		}
	})
}

func (d *diff) scanExact(row pgx.CollectableRow) (Change, error) {
	c := Change{Source: d.source, Table: d.table.Name(), Op: Update, Key: recorder.Fields{}}
	err := row.Scan(&c.At, &c.Old, &c.New)
	keyed := c.New
	switch {
	case c.Old == nil:
		c.Op = Insert
	case c.New == nil:
		c.Op, keyed = Delete, c.Old
	default:
		c.Old = pair{Old: c.Old, New: c.New}.changed()
	}
	for _, name := range d.key {
		c.Key[name] = keyed[name]
	}
	return c, err
}

//go:embed align.sql
var alignSQL string

// Align lets each case see the transaction that opened it. A recorded change has the time of its commit, which is a little
// later than the stamp that it wrote, and such a stamp is often a case's moment. What was committed up to then counts as made at that moment.
func Align(ctx context.Context, conn *pgx.Conn, tables []*catalog.Table, moments []time.Time) error {
	stamps := map[string][]string{}
	for _, table := range tables {
		for _, column := range table.Columns {
			if column.IsTimestamp() {
				stamps[table.Name()] = append(stamps[table.Name()], column.Name)
			}
		}
	}
	if len(stamps) == 0 {
		return nil
	}
	_, err := conn.Exec(ctx, alignSQL, moments, stamps)
	return err
}
