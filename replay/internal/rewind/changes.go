package rewind

import (
	"encoding/json"
	"errors"
	"iter"
	"slices"
	"time"

	"github.com/replaydiff/replaydiff/replay/internal/catalog"
	"github.com/replaydiff/replaydiff/replay/internal/past"
)

// Changes yields, newest first, the changes of all sources that count as made after one moment, and up to another.
// A zero until sets no end. Nothing before the oldest case is known. It may be called from any goroutine after [Plan.ReadChanges].
func (p *Plan) Changes(after, until time.Time) iter.Seq2[past.Change, error] {
	return p.changesWhere(after, until, func(entry) bool { return true })
}

// Unsure yields the changes that leave a row in doubt at a moment.
func (p *Plan) Unsure(at time.Time) iter.Seq2[past.Change, error] {
	until := at
	for since, latest := range p.unsureUntil {
		if since.Before(at) && latest.After(until) {
			until = latest
		}
	}
	return p.changesWhere(at, until, func(e entry) bool { return !e.Kept && past.Change{At: e.At, Since: e.Since}.Unsure(at) })
}

// Source says where a table's changes come from. It is empty if nothing knows of them.
func (p *Plan) Source(table *catalog.Table) past.Source {
	if stored, ok := p.stored[table.Root]; ok {
		return stored.Source
	}
	if p.audited(table) {
		return past.Audit
	}
	return ""
}

func (p *Plan) changesWhere(after, until time.Time, wanted func(entry) bool) iter.Seq2[past.Change, error] {
	return func(yield func(past.Change, error) bool) {
		for offset, more := p.spool.seek(until), true; more; {
			entries, next, err := p.spool.read(offset, after, batchSize)
			if err != nil {
				yield(past.Change{}, err)
				return
			}
			for _, e := range entries {
				if e.Unreadable == "" && (until.IsZero() || !e.At.After(until)) && wanted(e) && !yield(p.change(e)) {
					return
				}
			}
			offset, more = next, len(entries) == batchSize
		}
	}
}

func (p *Plan) change(e entry) (past.Change, error) {
	u := p.undos[e.Undo]
	c := past.Change{
		Source: e.Source, Table: u.table.Name(), Op: past.Op(u.op),
		At: e.At, Since: e.Since, Until: e.Until, Undated: e.Undated, Between: e.Between, Blind: e.Blind,
	}
	err := errors.Join(json.Unmarshal(e.Key, &c.Key), json.Unmarshal(e.Old, &c.Old), json.Unmarshal(e.New, &c.New))
	return c, err
}

// Scripted reports whether rewind.sql writes a table. It is known after [Plan.Finish].
func (p *Plan) Scripted(table *catalog.Table) bool { return slices.Contains(p.scripted, table.Root) }
