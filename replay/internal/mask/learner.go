package mask

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/replaydiff/replaydiff/replay/internal/catalog"
	"github.com/replaydiff/replaydiff/replay/internal/config"
)

// A Learner learns the values to hide from rows that the copy will not have. The rows that it has may quote them.
type Learner struct {
	masker
	config  *config.Config
	holders []*table
}

// NewLearner returns one to give to [Apply] in the end.
func NewLearner(cfg *config.Config, secret string) *Learner {
	return &Learner{masker: masker{known: newKnown(newFaker(secret))}, config: cfg}
}

// ReadSchema reads the copy's tables, which need no rows. It passes over a rule that fits none: Apply knows the imports too, and reports it.
func (l *Learner) ReadSchema(ctx context.Context, conn *pgx.Conn) error {
	tables, err := catalog.Load(ctx, conn)
	if err != nil {
		return err
	}
	rows, _ := conn.Query(ctx, query("tables")) // the rows carry the error
	if l.holders, err = pgx.CollectRows(rows, pgx.RowTo[*table]); err != nil {
		return fmt.Errorf("mask: read the copy's tables: %w", err)
	}
	fitting := *l.config
	fitting.Mask = maps.Clone(fitting.Mask)
	maps.DeleteFunc(fitting.Mask, func(path, kind string) bool {
		_, err := newRule(path, kindsByName[kind], tables)
		return err != nil
	})
	l.rules, err = readRules(&fitting, tables, l.holders)
	return err
}

// Learn reads all rows of one table or partition, in the source or in the copy. Root is the table that it is, or is a partition of.
// Both are written schema.table, and quoted where Postgres would.
func (l *Learner) Learn(ctx context.Context, conn *pgx.Conn, name, root string) error {
	i := slices.IndexFunc(l.holders, func(t *table) bool { return t.SQL == root })
	if i < 0 {
		return nil
	}
	t := l.holders[i]
	sql, read := t.selection("only " + name)
	if sql == "" {
		return nil
	}
	rows, _ := conn.Query(ctx, sql) // Err reports the error, and that of a scan
	defer rows.Close()
	for rows.Next() {
		if r, err := read(rows); err == nil {
			l.learnRow(t, r)
		}
	}
	if err := rows.Err(); err != nil {
		return fmt.Errorf("mask: read %s: %w", t.Name, err)
	}
	return nil
}
