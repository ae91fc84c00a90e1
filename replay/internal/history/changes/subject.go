package changes

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/replay/internal/catalog"
	"github.com/replaydiff/replaydiff/replay/internal/past"
)

// A subject is a row that cases are about.
type subject struct {
	table *catalog.Table
	key   string
}

// leadingTo returns some tables, and all from which links lead to them.
func leadingTo(tables map[*catalog.Table]bool, links []catalog.Link) map[*catalog.Table]bool {
	leading := maps.Clone(tables)
	for known := 0; known < len(leading); {
		known = len(leading)
		for _, link := range links {
			if leading[link.To] {
				leading[link.From] = true
			}
		}
	}
	return leading
}

// subjectsOf follows a row's links. A subject leads to no other of its own table: a customer is not the one who referred them.
func (r *reader) subjectsOf(ctx context.Context, table *catalog.Table, values recorder.Fields, seen map[*row]bool) (found []subject, err error) {
	for _, link := range r.Links {
		if link.From != table || !r.leading[link.To] || slices.ContainsFunc(link.Columns, func(name string) bool { return values[name] == nil }) {
			continue
		}
		further, err := r.follow(ctx, link, values, seen)
		if err != nil {
			return nil, err
		}
		found = append(found, further...)
	}
	if !r.about[table] {
		return found, nil
	}
	found = slices.DeleteFunc(found, func(s subject) bool { return s.table == table })
	return append(found, subject{table, fmt.Sprint(values[table.Key()[0]])}), nil
}

func (r *reader) follow(ctx context.Context, link catalog.Link, values recorder.Fields, seen map[*row]bool) ([]subject, error) {
	key := recorder.Fields{}
	for i, name := range link.Columns {
		key[link.Targets[i]] = values[name]
	}
	parent := r.rows.get(link.To, key)
	if seen[parent] {
		return nil, nil
	}
	seen[parent] = true
	today, err := r.rows.load(ctx, parent)
	if err != nil {
		return nil, err
	}
	return r.subjectsOf(ctx, link.To, overlay(overlay(today, parent.old), key), seen)
}

func (r *reader) findCascades() {
	r.cascades = map[*catalog.Table]past.Op{}
	for known := -1; known < len(r.cascades); {
		known = len(r.cascades)
		for _, link := range r.Links {
			deleted := r.judged[link.To] && r.May("delete", link.To) || r.cascades[link.To] == past.Delete
			if deleted && link.OnDelete != "" && !r.judged[link.From] && r.cascades[link.From] != past.Delete {
				r.cascades[link.From] = past.Op(link.OnDelete)
			}
		}
	}
}
