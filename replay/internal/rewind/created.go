package rewind

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/replaydiff/replaydiff/internal/usererr"
	"github.com/replaydiff/replaydiff/replay/internal/catalog"
)

// everyTable in rewind.created stands for each table that has the column.
const everyTable = "*"

// A trim hides the rows of one table that were created after a moment, its one parameter.
type trim struct {
	table *catalog.Table
	sql   string
	// perCase is set where the audit trail removes new rows too. Little is left
	// to trim there, so it is done afresh for each case. That stays right when
	// earlier changes move the column itself.
	perCase bool
}

// planTrims reads rewind.created.
func (p *Plan) planTrims(ctx context.Context, conn *pgx.Conn) error {
	columns, err := p.createdColumns()
	if err != nil {
		return err
	}
	for _, table := range p.tables.Tables {
		if column := columns[table]; column != nil {
			p.trimmed(table)
			if p.created[table.OID] = column; slices.Contains(p.skipped, table) {
				continue
			}
			if err := p.planTrim(ctx, conn, table, column); err != nil {
				return fmt.Errorf("%s: %s: %w", p.config.Place("rewind.created"), table.Name(), err)
			}
		}
	}
	return nil
}

func (p *Plan) createdColumns() (map[*catalog.Table]*catalog.Column, error) {
	created := p.config.Rewind.Created
	columns := map[*catalog.Table]*catalog.Column{}
	if name, ok := created[everyTable]; ok {
		columns = p.tablesWith(name)
	}
	for _, name := range slices.Sorted(maps.Keys(created)) {
		if name == everyTable {
			continue
		}
		table, err := p.tables.Find(name)
		if err == nil {
			columns[table], err = createdColumn(table, created[name])
		}
		if err != nil {
			return nil, usererr.New("%w", err).At(p.config.Place("rewind.created." + name)).
				Fix("Name a table of the source, and the column that says when a row was made")
		}
	}
	return columns, nil
}

func (p *Plan) tablesWith(name string) map[*catalog.Table]*catalog.Column {
	columns := map[*catalog.Table]*catalog.Column{}
	for _, table := range p.tables.Tables {
		if table.Column(name) == nil || !table.HoldsRows() || table.Own || table.Root != table.OID {
			continue
		}
		if column, err := createdColumn(table, name); err != nil {
			p.warn("rewind.created: %v, so its newer rows stay visible.", err)
		} else {
			columns[table] = column
		}
	}
	if len(columns) == 0 {
		p.warn("rewind.created: no table has a time column named %q, so \"*\" hides nothing.", name)
	}
	return columns
}

func createdColumn(table *catalog.Table, name string) (*catalog.Column, error) {
	column := table.Column(name)
	switch {
	case !table.HoldsRows():
		return nil, fmt.Errorf("%s is a view", table.Name())
	case table.Own:
		return nil, fmt.Errorf("%s comes from a setup file or an import, and such tables are never rewound", table.Name())
	case column == nil:
		return nil, table.NoColumn(name)
	case bounds[column.BaseType] == "":
		return nil, fmt.Errorf("%s.%s has type %s, which is not a time", table.Name(), name, column.Type)
	}
	return column, nil
}

// bounds turn the moment into a value of the column's own type, which an index can use.
var bounds = map[uint32]string{
	pgtype.TimestamptzOID: "$1::timestamptz",
	pgtype.TimestampOID:   "$1::timestamptz::timestamp",
	pgtype.DateOID:        "$1::timestamptz::date",
	pgtype.Int4OID:        unixSeconds,
	pgtype.Int8OID:        unixSeconds,
}

const (
	unixSeconds      = "floor(extract(epoch from $1::timestamptz))::bigint"
	unixMilliseconds = "floor(extract(epoch from $1::timestamptz) * 1000)::bigint"
)

func (p *Plan) planTrim(ctx context.Context, conn *pgx.Conn, table *catalog.Table, column *catalog.Column) error {
	name, bound := catalog.Quote(column.Name), bounds[column.BaseType]
	if column.BaseType == pgtype.Int8OID {
		// As seconds, 1e11 is past the year 5000. As milliseconds it is 1973.
		var milliseconds bool
		if err := conn.QueryRow(ctx, "select exists (select from "+table.SQL()+" where "+name+" > 1e11)").Scan(&milliseconds); err != nil {
			return err
		}
		if milliseconds {
			bound = unixMilliseconds
		}
	}
	var oldest string
	if err := conn.QueryRow(ctx, "select quote_literal("+bound+")", p.oldest).Scan(&oldest); err != nil {
		return err
	}
	recent := name + " > " + oldest

	if !p.undoes(table, updated) && !p.undoes(table, deleted) { // either may bring a recent row back
		if found, err := p.hasRecent(ctx, conn, table, column, recent); !found {
			return err
		}
	}
	p.trims = append(p.trims, trim{
		table:   table,
		sql:     fmt.Sprintf("delete from %s where %s and %s > %s and %s", table.SQL(), recent, name, bound, p.notKept(table)),
		perCase: p.undoes(table, inserted),
	})
	if table.Indexed(column.Name) {
		return nil
	}
	_, err := conn.Exec(ctx, fmt.Sprintf("create index on %s (%s) where %s", table.SQL(), name, recent))
	return err
}

// hasRecent reads the table only if the column's newest value leaves a doubt.
func (p *Plan) hasRecent(ctx context.Context, conn *pgx.Conn, table *catalog.Table, column *catalog.Column, recent string) (found bool, err error) {
	if found = column.Newest.After(p.oldest); !found && !column.Before(p.oldest) {
		err = conn.QueryRow(ctx, "select exists (select from "+table.SQL()+" where "+recent+")").Scan(&found)
	}
	return found, err
}

// undoes reports whether the plan takes back any such change to a table.
func (p *Plan) undoes(table *catalog.Table, what op) bool {
	return slices.ContainsFunc(p.undos, func(u undo) bool { return u.sql != "" && u.table.OID == table.Root && u.op == what })
}
