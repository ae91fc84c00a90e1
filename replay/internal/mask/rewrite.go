package mask

import (
	"context"
	"strconv"
	"unicode/utf8"

	"github.com/replaydiff/replaydiff/internal/usererr"
)

func (m *masker) learnRow(t *table, r row) {
	w := m.walker(t.hints(r), m.learnValue)
	for i, c := range t.Columns {
		if value := r.values[i]; value != nil && c.Form != "" {
			if kind := m.rules.ofCell(c, w.hints); kind != none || m.rules.mentionedIn(*value) {
				w.cell(*value, c.Form, kind)
			}
		}
	}
}

func (m *masker) learnValue(text string, k kind) string {
	m.known.learn(text, k)
	return text
}

// rewrite collects a table's new values in the patch, and then applies it.
func (m *masker) rewrite(ctx context.Context, t *table) error {
	changed := false
	err := t.scan(ctx, m.tx, func(rows []row) error {
		var relations []uint32
		var tids []string
		var changes []map[string]*string
		for _, r := range rows {
			if change := m.maskRow(t, r); len(change) > 0 {
				relations, tids, changes = append(relations, r.relation), append(tids, r.tid), append(changes, change)
			}
		}
		if len(changes) == 0 {
			return nil
		}
		changed = true
		const add = "insert into pg_temp.replaydiff_patch select * from unnest($1::oid[], $2::text[]::tid[], $3::jsonb[])"
		_, err := m.tx.Exec(ctx, add, relations, tids, changes)
		return err
	})
	if err == nil && changed {
		m.rewritten = append(m.rewritten, t.OID)
		_, err = m.tx.Exec(ctx, "analyze pg_temp.replaydiff_patch;\n"+t.replacement()+"; truncate pg_temp.replaydiff_patch")
	}
	if err != nil {
		return usererr.New("%s does not take its masked rows: %w", t.Name, err).At("mask").
			Fix("Choose another mask for the column, or list the table under source.exclude")
	}
	return nil
}

// maskRow returns the values that change, by position.
func (m *masker) maskRow(t *table, r row) map[string]*string {
	changes := map[string]*string{}
	w := m.walker(t.hints(r), m.known.mask)
	for i, c := range t.Columns {
		value := r.values[i]
		if value == nil {
			continue
		}
		kind := m.rules.ofCell(c, w.hints)
		if kind == null {
			changes[strconv.Itoa(i)] = nil
			continue
		}
		if kind == none && m.codes[*value] && m.known.onlyResembles(*value) {
			continue
		}
		if kind == none && c.Form != lexemesForm && !m.rules.mentionedIn(*value) && !m.known.mayBeIn(*value) {
			continue
		}
		m.known.guessed = false
		if masked := m.fit(t, c, w.cell(*value, c.Form, kind)); masked != *value {
			changes[strconv.Itoa(i)] = &masked
		}
		if m.known.guessed {
			m.spread[t.Name+"."+c.Name] = true
		}
	}
	return changes
}

func (m *masker) fit(t *table, c *column, text string) string {
	if c.Length == 0 || utf8.RuneCountInString(text) <= c.Length {
		return text
	}
	m.warn("masked values were cut to the %d characters that %s.%s takes", c.Length, t.Name, c.Name)
	return string([]rune(text)[:c.Length])
}
