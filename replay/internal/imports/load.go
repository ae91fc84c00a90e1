package imports

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/replaydiff/replaydiff/internal/usererr"
)

// Schema holds the imported tables. Nobody is granted anything on it.
const Schema = "imports"

var sqlTypes = map[string]string{
	"text": "text", "integer": "bigint", "decimal": "numeric", "time": "timestamptz", "date": "date", "boolean": "boolean", "json": "jsonb",
}

// Load creates the table and fills it. Times that nothing gives a zone are in zone.
func (f *File) Load(ctx context.Context, tx pgx.Tx, zone string) (warnings []string, err error) {
	table := pgx.Identifier{Schema, f.name}.Sanitize()
	var columns []string
	for _, c := range f.columns[f.margin:] {
		columns = append(columns, pgx.Identifier{c.name}.Sanitize()+" "+sqlTypes[c.kind])
	}
	create := fmt.Sprintf("create schema if not exists %s; create table %s (%s)", Schema, table, strings.Join(columns, ", "))
	if _, err := tx.Exec(ctx, create); err != nil {
		return nil, f.explain(usererr.New("create its table: %w", err).Fix("Give the import another name"))
	}
	in, out := io.Pipe()
	written := make(chan error, 1)
	go func() {
		err := f.write(out, zone)
		out.CloseWithError(err)
		written <- err
	}()
	_, err = tx.Conn().PgConn().CopyFrom(ctx, in, "copy "+table+" from stdin")
	in.Close()
	if err := <-written; err != nil && !errors.Is(err, io.ErrClosedPipe) {
		return nil, err
	}
	if err != nil {
		return nil, f.explain(usererr.New("%w", err).Fix("Take the column out of types, or correct the file"))
	}
	return f.warnings, nil
}

var copyEscapes = strings.NewReplacer(`\`, `\\`, "\t", `\t`, "\n", `\n`, "\r", `\r`)

// write gives the rows in COPY's text format.
func (f *File) write(w io.Writer, zone string) error {
	out := bufio.NewWriterSize(w, 64<<10)
	err := f.rows(zone, func(values []string) error {
		for i, value := range values {
			if values[i] = copyEscapes.Replace(value); value == "" {
				values[i] = `\N`
			}
		}
		_, err := out.WriteString(strings.Join(values, "\t") + "\n")
		return err
	})
	if err != nil {
		return err
	}
	return out.Flush()
}
