package saved

import (
	"context"
	"iter"

	"github.com/jackc/pgx/v5"

	"github.com/replaydiff/replaydiff/internal/conf"
	"github.com/replaydiff/replaydiff/internal/usererr"
)

// CreateTables makes a service's tables, empty.
func CreateTables(ctx context.Context, conn *pgx.Conn, tables conf.Tables) error {
	if tables.Schema == "" {
		return nil
	}
	if _, err := conn.Exec(ctx, tables.SQL); err != nil {
		return usererr.New("its tables cannot be added to the copy: %w", err).At(tables.Schema).
			Fix("Copy from a dump that leaves your own table of that name out")
	}
	return nil
}

// FillTables makes a service's tables and their rows. No snapshot holds them, as they follow from the config too.
func FillTables(ctx context.Context, conn *pgx.Conn, tables conf.Tables) error {
	if err := CreateTables(ctx, conn, tables); err != nil {
		return err
	}
	var copied Objects
	if held, err := Held(ctx, conn); err != nil {
		return err
	} else if held {
		copied = Read(ctx, conn, tables.Schema)
	}
	for _, name := range tables.Names {
		rows, err := tables.Rows(copied, name)
		if err != nil {
			return err
		}
		if err := fill(ctx, conn, pgx.Identifier{tables.Schema, name}, rows); err != nil {
			return err
		}
	}
	return nil
}

func fill(ctx context.Context, conn *pgx.Conn, table pgx.Identifier, rows iter.Seq[[]any]) error {
	var columns []string
	const names = "select array(select attname::text from pg_attribute where attrelid = $1::regclass and attnum > 0 order by attnum)"
	if err := conn.QueryRow(ctx, names, table.Sanitize()).Scan(&columns); err != nil {
		return err
	}
	next, stop := iter.Pull(rows)
	defer stop()
	if _, err := conn.CopyFrom(ctx, table, columns, pgx.CopyFromFunc(func() ([]any, error) {
		row, _ := next() // nil ends the copy
		return row, nil
	})); err != nil {
		return err
	}
	_, err := conn.Exec(ctx, "analyze "+table.Sanitize())
	return err
}

// DropTables removes what [CreateTables] made, but for the schema, which may be the source's own.
func DropTables(ctx context.Context, conn *pgx.Conn, tables conf.Tables) error {
	for _, name := range tables.Names {
		if _, err := conn.Exec(ctx, "drop table "+pgx.Identifier{tables.Schema, name}.Sanitize()); err != nil {
			return err
		}
	}
	return nil
}
