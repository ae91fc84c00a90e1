package mask

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"

	"github.com/jackc/pgx/v5"

	"github.com/replaydiff/replaydiff/replay/internal/past"
)

// This file masks the changes from backups and recordings. Each set of values is read as a row of its table,
// and so gets just what that row would.

// values are a stored row's, by column.
type values map[string]json.RawMessage

type storedChange struct {
	Seq           int64
	Table         string
	Key, Old, New values
}

// scanPast passes the stored changes on in batches, between which the connection is free.
func (m *masker) scanPast(ctx context.Context, visit func([]storedChange) error) error {
	if covered, err := past.Covered(ctx, m.tx.Conn()); len(covered) == 0 {
		return err
	}
	const declare = `declare replaydiff_past no scroll cursor for select seq, "table", key, old, new from replaydiff_past.changes`
	if _, err := m.tx.Exec(ctx, declare); err != nil {
		return err
	}
	for {
		batch, err := collect(ctx, m.tx, pgx.RowToStructByPos[storedChange], "fetch 1000 from replaydiff_past")
		if err != nil {
			return fmt.Errorf("mask: read the former rows: %w", err)
		}
		if len(batch) == 0 {
			_, err := m.tx.Exec(ctx, "close replaydiff_past")
			return err
		}
		if err := visit(batch); err != nil {
			return err
		}
	}
}

// eachRow calls visit with each set of a change's values, as a row of its table.
func (c storedChange) eachRow(tables []*table, visit func(*table, row, values)) error {
	i := slices.IndexFunc(tables, func(t *table) bool { return t.Name == c.Table })
	if i < 0 {
		return fmt.Errorf("mask: the former rows of %s cannot be masked", c.Table)
	}
	for _, own := range []values{c.Key, c.Old, c.New} {
		if len(own) > 0 {
			visit(tables[i], tables[i].asRow(own, c.New), own)
		}
	}
	return nil
}

// asRow fills in from the rest of the row, which may say what a value is.
func (t *table) asRow(own, rest values) row {
	r := row{values: make([]*string, len(t.Columns))}
	for i, c := range t.Columns {
		raw, given := own[c.Name]
		if !given {
			raw = rest[c.Name]
		}
		if text := string(raw); c.read() != "" && text != "" && text != "null" {
			if !c.hasParts() {
				_ = json.Unmarshal(raw, &text) // a number stays as it is
			}
			r.values[i] = &text
		}
	}
	return r
}

func (c *column) hasParts() bool { return c.Form == hstoreForm || c.Form == nestedForm }

func (m *masker) learnPast(ctx context.Context, tables []*table) error {
	return m.scanPast(ctx, func(batch []storedChange) error {
		for _, c := range batch {
			if err := c.eachRow(tables, func(t *table, r row, _ values) { m.learnRow(t, r) }); err != nil {
				return err
			}
		}
		return nil
	})
}

func (m *masker) rewritePast(ctx context.Context, tables []*table) error {
	const update = `update replaydiff_past.changes c set key = m."Key", old = m."Old", new = m."New"
		from jsonb_to_recordset($1) m ("Seq" bigint, "Key" jsonb, "Old" jsonb, "New" jsonb) where seq = m."Seq"`
	return m.scanPast(ctx, func(batch []storedChange) error {
		for _, c := range batch {
			if err := c.eachRow(tables, m.maskValues); err != nil {
				return err
			}
		}
		_, err := m.tx.Exec(ctx, update, batch)
		return err
	})
}

func (m *masker) maskValues(t *table, r row, own values) {
	masked := m.maskRow(t, r)
	for i, c := range t.Columns {
		text, changed := masked[strconv.Itoa(i)]
		switch _, given := own[c.Name]; {
		case !changed || !given:
		case text != nil && c.hasParts():
			own[c.Name] = json.RawMessage(*text)
		default:
			own[c.Name], _ = json.Marshal(text) // any string can be
		}
	}
}
