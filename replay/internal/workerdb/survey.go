package workerdb

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/replaydiff/replaydiff/replay/internal/catalog"
	"github.com/replaydiff/replaydiff/replay/internal/rewind"
)

// A survey holds what takes a scan of a whole table to find, and is the same for any cases. Only a kept base has one.
type survey struct {
	// Newest has the latest value of each timestamp, by table and column.
	Newest map[uint32]map[string]time.Time `json:"newest"`
	// Trails has the names of the tables in each query of rewind.changes, by its SQL.
	Trails map[string][]string `json:"trails"`
}

func (b *Base) survey(ctx context.Context) (survey, error) {
	s := survey{Newest: map[uint32]map[string]time.Time{}, Trails: map[string][]string{}}
	for _, q := range b.config.Rewind.Changes {
		_ = b.Read(ctx, func(ctx context.Context, conn *pgx.Conn) error { // the rewind says what is wrong with the query
			names, err := rewind.TablesOf(ctx, conn, q)
			if err == nil {
				s.Trails[q.SQL] = names
			}
			return err
		})
	}
	return s, b.connect(ctx, b.readCatalog, func(ctx context.Context, conn *pgx.Conn) (err error) {
		for _, table := range b.Tables.Tables {
			if err == nil && table.HoldsRows() && table.Root == table.OID {
				s.Newest[table.OID], err = newest(ctx, conn, table)
			}
		}
		return err
	})
}

func newest(ctx context.Context, conn *pgx.Conn, table *catalog.Table) (map[string]time.Time, error) {
	var names, values []string
	for _, c := range table.Columns {
		if c.IsTimestamp() {
			// The bounds stand in for infinity, and the lower one for no value at all.
			value := fmt.Sprintf("least(greatest(max(%s), '0002-01-01'), '9999-01-01')", catalog.Quote(c.Name))
			names, values = append(names, c.Name), append(values, c.Instant(value))
		}
	}
	if len(names) == 0 {
		return nil, nil
	}
	var times []time.Time
	if err := conn.QueryRow(ctx, "select array["+strings.Join(values, ", ")+"] from "+table.SQL()).Scan(&times); err != nil {
		return nil, fmt.Errorf("cache: look for the newest rows of %s: %w", table.Name(), err)
	}
	byName := map[string]time.Time{}
	for i, name := range names {
		byName[name] = times[i].UTC()
	}
	return byName, nil
}
