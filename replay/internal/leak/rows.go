package leak

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/replaydiff/replaydiff/internal/kinds"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/replay/internal/catalog"
	"github.com/replaydiff/replaydiff/replay/internal/history"
)

// A change is a person's action on a row.
type change struct {
	recorder.Action
	human *history.HumanQuery
	at    time.Time
	table *catalog.Table
	// key is the primary key, if the action gives all of it.
	key []string
	// set and null are the other columns that it gives.
	set, null []string
}

// rowProbes are rule 2, for the case's action of some number.
func (l *Check) rowProbes(c *history.Case, number int) []probe {
	action := c.Human[number]
	table, verb, _ := history.RowKind(l.tables, action.Kind) // an error has made the case invalid already
	if table == nil || len(l.role.Reads(table)) == 0 && !l.role.May(verb, table) {
		return nil
	}
	ch := l.newChange(c, number, table)
	// The row may be one that the person made in this case, or that a trigger made for them.
	madeLater := slices.ContainsFunc(c.Human, func(a recorder.Action) bool { return kinds.Of(a.Kind).Operation == "insert" })
	switch {
	case verb == "delete" && !madeLater:
		return l.gone(ch, "deleted")
	case ch.key == nil:
		return nil
	case verb == "insert":
		return l.alreadyInserted(ch)
	case verb == "update" && !madeLater:
		return append(l.alreadyUpdated(ch), l.gone(ch, "updated")...)
	case verb == "update":
		return l.alreadyUpdated(ch)
	}
	return nil
}

func (l *Check) newChange(c *history.Case, number int, table *catalog.Table) change {
	ch := change{Action: c.Human[number], human: c.Queries[number], at: c.At, table: table, key: table.PrimaryKey()}
	if slices.ContainsFunc(ch.key, func(name string) bool { return ch.Fields[name] == nil }) {
		ch.key = nil
	}
	for _, name := range slices.Sorted(maps.Keys(ch.Fields)) {
		switch {
		case slices.Contains(ch.key, name) || l.erased(table, name):
		case ch.Fields[name] == nil:
			ch.null = append(ch.null, name)
		default:
			ch.set = append(ch.set, name)
		}
	}
	return ch
}

// erased reports whether a mask makes a column null, whatever the person did.
func (l *Check) erased(table *catalog.Table, column string) bool {
	for path, mask := range l.config.Mask {
		path = strings.TrimPrefix(strings.ReplaceAll(path, `"`, ""), "public.")
		if mask == "null" && path == table.Name()+"."+column {
			return true
		}
	}
	return false
}

func (l *Check) alreadyUpdated(ch change) (probes []probe) {
	add := func(columns []string) {
		if columns = l.exposed(ch.table, columns); len(columns) > 0 {
			probes = append(probes, l.rowProbe(ch, "exists", columns, fmt.Sprintf(
				"The agent could read the person's answer: the row of %s already holds their update (%s) after the rewind. "+
					"Take it back with rewind.changes or rewind.sql.", ch.table.Name(), strings.Join(columns, ", "))))
		}
	}
	cleared := slices.DeleteFunc(slices.Clone(ch.null), func(name string) bool { return !slices.Contains(ch.Cleared, name) })
	add(slices.Concat(ch.set, cleared))
	// With nothing else set, the nulls are what the person did.
	if !slices.ContainsFunc(ch.set, func(name string) bool { return !kinds.Touched(l.config.Compare.Touch, name, ch.Fields[name]) }) {
		add(ch.null)
	}
	// Where the rewind sees to a column, it may well have been null before.
	for _, name := range cleared {
		if !l.restores(ch.table, name) {
			add([]string{name})
		}
	}
	return probes
}

// exposed keeps the columns that the agent can read. With none, it could still set them, and nobody would see that it had.
func (l *Check) exposed(table *catalog.Table, columns []string) []string {
	readable := slices.DeleteFunc(slices.Clone(columns), func(name string) bool { return !slices.Contains(l.role.Reads(table), name) })
	if len(readable) == 0 && l.role.May("update", table) {
		return columns
	}
	return readable
}

// alreadyInserted passes over a row that the agent cannot see, and whose key it would not use.
func (l *Check) alreadyInserted(ch change) []probe {
	madeUp := func(name string) bool {
		return ch.table.Column(name).HasDefault || ch.table.Column(name).AlwaysIdentity
	}
	if len(l.role.Reads(ch.table)) == 0 && slices.ContainsFunc(ch.key, madeUp) {
		return nil
	}
	return []probe{l.rowProbe(ch, "exists", ch.set, fmt.Sprintf(
		"The person's answer is still there: %s already has the row that they inserted after the rewind. Take it back with rewind.created.",
		ch.table.Name()))}
}

// gone finds the row by its key, or else by all that is known of it.
func (l *Check) gone(ch change, did string) []probe {
	var columns []string
	if ch.key == nil {
		if columns = ch.set; len(columns) == 0 {
			return nil
		}
	}
	return []probe{l.rowProbe(ch, "not exists", columns, fmt.Sprintf(
		"The agent could not do what the person did: the row of %s that they %s is not there after the rewind. "+
			"Bring it back with rewind.changes or rewind.sql.", ch.table.Name(), did))}
}

// rowProbe asks whether a row exists that has the change's key, and its values in some columns.
func (l *Check) rowProbe(ch change, exists string, columns []string, message string) probe {
	var conditions []string
	if ch.key != nil {
		conditions = append(conditions, catalog.Each(ch.key, "t.%[1]s = h.%[1]s", " and "))
	}
	for _, name := range columns {
		if ch.Fields[name] == nil {
			conditions = append(conditions, fmt.Sprintf("coalesce(to_jsonb(t.%s), 'null') = 'null'", catalog.Quote(name)))
		} else {
			conditions = append(conditions, l.holdsValue(ch.table.Column(name)))
		}
	}
	sql := fmt.Sprintf("select %s (select from %s t, %s, (select $2::timestamptz as at) c where %s)",
		exists, ch.table.SQL(), ch.table.Record(1, "h", slices.Concat(ch.key, columns)), strings.Join(conditions, " and "))
	return probe{ch.human, ch.Kind, sql, []any{ch.Fields, ch.at}, message}
}

// holdsValue is the condition that a column of the row t gives away the human's value in h, in the case c.
// A time seldom does so exactly: the history's was taken a moment apart from the row's, and a later write moves updated_at on.
func (l *Check) holdsValue(column *catalog.Column) string {
	condition := "to_jsonb(t.%[1]s) = to_jsonb(h.%[1]s)" // not every type has an equals operator
	switch {
	case !column.IsTimestamp():
	case kinds.Touched(l.config.Compare.Touch, column.Name, time.Time{}):
		condition += " or t.%[1]s > c.at"
	default:
		condition += " or t.%[1]s > c.at and t.%[1]s between h.%[1]s - interval '1 minute' and h.%[1]s + interval '1 minute'"
	}
	return fmt.Sprintf("("+condition+")", catalog.Quote(column.Name))
}
