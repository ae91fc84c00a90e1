package rowcapture

import (
	"context"
	_ "embed"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/replaydiff/replaydiff/internal/kinds"
	"github.com/replaydiff/replaydiff/recorder"
)

//go:embed sql/tables.sql
var tablesSQL string

// A table is one that holds rows. A partition bears its root's name.
type table struct {
	Name    string
	Key     []string
	Columns map[string]column
}

type column struct {
	Number     int    // its place in the table, from 1
	Computed   bool   // GENERATED ALWAYS AS
	Virtual    bool   // computed on reading, so that no trigger sees its value
	Sequence   uint32 // the one that its default draws on
	Random     bool   // its default makes a UUID or the like
	References []columnName
}

type columnName struct{ Table, Column string }

func readTables(ctx context.Context, conn *pgx.Conn) (map[uint32]*table, error) {
	rows, err := conn.Query(ctx, tablesSQL)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	tables := map[uint32]*table{}
	for rows.Next() {
		var oid uint32
		t := new(table)
		if err := rows.Scan(&oid, t); err != nil {
			return nil, err
		}
		tables[oid] = t
	}
	return tables, rows.Err()
}

func (t *table) kind(verb string) string { return kinds.Row(t.Name, verb) }

// A row holds each column's value as JSON. Nil stands for no row.
type row map[string]json.RawMessage

// identify returns a text that two rows share if they agree in the columns.
func (r row) identify(columns []string) string {
	var text strings.Builder
	for _, name := range columns {
		text.Write(r[name])
		text.WriteByte(0)
	}
	return text.String()
}

func (r row) columns() []string { return slices.Sorted(maps.Keys(r)) }

// changedFrom names the columns in which r differs from old, or, if there is no
// old row, those that are not null.
func (r row) changedFrom(old row) []string {
	return slices.DeleteFunc(r.columns(), func(name string) bool {
		if old == nil {
			return string(r[name]) == "null"
		}
		return string(r[name]) == string(old[name])
	})
}

// only returns the part of r that the lists name.
func (r row) only(lists ...[]string) row {
	part := row{}
	for _, name := range slices.Concat(lists...) {
		part[name] = r[name]
	}
	return part
}

func (r row) fields() (recorder.Fields, error) {
	if r == nil {
		return nil, nil
	}
	data, err := json.Marshal(r)
	if err != nil {
		return nil, err
	}
	var fields recorder.Fields
	err = json.Unmarshal(data, &fields)
	return fields, err
}
