package rewind

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/replay/internal/catalog"
	"github.com/replaydiff/replaydiff/replay/internal/past"
	"github.com/replaydiff/replaydiff/replay/internal/query"
)

// An Answer is some columns of a row that may hold what the person did on a case.
type Answer struct {
	Case  recorder.Case
	Table *catalog.Table
	// Row has values that only this row has.
	Row     recorder.Fields
	Columns []string
	// At is when the person wrote them, if that is known.
	At time.Time
}

// A reset puts columns of one row back to their defaults.
type reset struct {
	sql string
	key json.RawMessage
}

// PlanDefaults finds the answers in rows that are newer than the last copy before their case. No copy has
// what those columns held before, so they go back to their defaults.
func (p *Plan) PlanDefaults(answers []Answer) error {
	byRow, finders := map[rowID][]Answer{}, map[*catalog.Table][][]string{}
	for _, a := range answers {
		if _, stored := p.stored[a.Table.OID]; !stored {
			continue
		}
		id, columns := rowID{a.Table, rowName(a.Row)}, names(a.Row)
		byRow[id] = append(byRow[id], a)
		if !slices.ContainsFunc(finders[a.Table], func(known []string) bool { return slices.Equal(known, columns) }) {
			finders[a.Table] = append(finders[a.Table], columns)
		}
	}
	if len(byRow) == 0 {
		return nil
	}
	// lastTouched holds when such a row was last changed before the later copy, where it says so. That comes before its insert.
	lastTouched := map[rowID]time.Time{}
	isNewRow := func(e entry) bool {
		return !e.Kept && !e.Undated && e.Between != "" && (e.Blind || p.undos[e.Undo].op == inserted)
	}
	for c, err := range p.changesWhere(time.Time{}, time.Time{}, isNewRow) {
		if err != nil {
			return err
		}
		table, _ := p.tables.Find(c.Table) // it is the plan's own name for it
		for _, columns := range finders[table] {
			id := rowID{table, rowName(past.Pick(c.New, columns))}
			if c.Blind && byRow[id] != nil {
				lastTouched[id] = c.At
			} else {
				p.planResets(c, lastTouched[id], byRow[id])
			}
		}
	}
	return nil
}

func (p *Plan) planResets(insert past.Change, lastTouched time.Time, answers []Answer) {
	for _, a := range answers {
		between := !insert.At.After(a.Case.At) && insert.Until.After(a.Case.At)
		// The later copy may be from before the person's work.
		untouched := a.At.After(insert.Until) || !lastTouched.IsZero() && !lastTouched.After(a.Case.At)
		stamps := Stamps(p.config, p.tables)(a.Table)
		columns := slices.DeleteFunc(slices.Clone(a.Columns), func(name string) bool {
			column := a.Table.Column(name)
			return column == nil || column.Generated || column.NotNull && !column.HasDefault ||
				insert.Key[name] != nil || column == stamps.Created || column == stamps.Touched
		})
		if !between || untouched || len(columns) == 0 {
			continue
		}
		key, _ := json.Marshal(insert.Key) // it was read from JSON
		sql := fmt.Sprintf("update %s t set %s from %s where %s", a.Table.SQL(), catalog.Each(columns, "%s = default", ", "),
			a.Table.Record(1, "k", names(insert.Key)), sameKey(names(insert.Key)))
		p.resets[a.Case.ID] = append(p.resets[a.Case.ID], reset{sql, key})
	}
}

func (p *Plan) resetAnswers(ctx context.Context, conn *pgx.Conn, c recorder.Case) error {
	if len(p.resets[c.ID]) == 0 {
		return nil
	}
	_, err := writeOldRows(ctx, conn, func(tx pgx.Tx) error {
		batch := new(pgx.Batch)
		batch.Queue(query.AsOwner)
		for _, r := range p.resets[c.ID] {
			batch.Queue(r.sql, r.key)
		}
		return tx.SendBatch(ctx, batch).Close()
	})
	if refusal := query.Refusal(err); refusal != nil {
		return fmt.Errorf("%w: a row that is newer than the last backup does not take its defaults: %s", ErrHistory, refusal.Message)
	}
	return err
}
