package rewind

import (
	"context"
	"fmt"
	"slices"

	"github.com/replaydiff/replaydiff/internal/kinds"
	"github.com/replaydiff/replaydiff/replay/internal/catalog"
)

// leavesOut reports whether the trail has updates of the table but never this column, as with libraries that skip timestamps.
func (p *Plan) leavesOut(table *catalog.Table, column *catalog.Column) bool {
	return p.undoes(table, updated) && !slices.ContainsFunc(p.undos, func(u undo) bool {
		return u.sql != "" && u.table.OID == table.Root && u.op == updated && slices.Contains(u.old, column.Name)
	})
}

func (p *Plan) noteLeftOut(table *catalog.Table, column *catalog.Column) {
	p.noteLost(table, column.Name, "the trail does not record that column")
}

// noteUnrecorded finds the columns that move with an update and that the trail leaves out, whatever their names.
func (r *auditReader) noteUnrecorded(ctx context.Context) error {
	for _, table := range r.tables.Tables {
		for i := range table.Columns {
			column := &table.Columns[i]
			if r.newest[table] == nil || column.Generated || !r.leavesOut(table, column) {
				continue
			}
			if moved, err := r.movedWith(ctx, r.newest[table], column); err != nil {
				return err
			} else if moved {
				r.noteLeftOut(table, column)
			}
		}
	}
	return nil
}

// movedWith reports whether a column counts updates, or holds the time of this one and not that of the insert.
func (r *auditReader) movedWith(ctx context.Context, update *change, column *catalog.Column) (bool, error) {
	if !column.IsTimestamp() {
		return column.Name == kinds.LockVersion, nil
	}
	const stamped = "abs(extract(epoch from %[1]s) - %[2]d) < 3 and (%[1]s > %[3]s + interval '3 seconds') is not false"
	created := timeColumn(update.table, kinds.CreatedNames)
	answer, err := r.today(ctx, update, fmt.Sprintf(stamped, instant(column), update.At.Unix(), instant(created)))
	return answer != nil && *answer == "true", err
}
