package mask

import (
	"context"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/replaydiff/replaydiff/replay/internal/catalog"
)

type table struct {
	OID                 uint32
	Name, Relation, SQL string
	Partitioned         bool
	// Ancestors are the table and all that it inherits from.
	Ancestors []uint32
	// Columns leaves out the generated ones, which Postgres computes again.
	Columns []*column
}

type column struct {
	Name, Type, TypeSchema string
	// Length is the most characters that it takes, or 0.
	Length int
	Form   form
	kind   kind
}

// A form is the way in which a column holds text. One that holds none has no form.
type form string

const (
	plainForm   form = "text"
	jsonForm    form = "json"
	hstoreForm  form = "hstore"
	nestedForm  form = "nested" // arrays and composites
	lexemesForm form = "lexemes"
)

// A row has a value for each of its table's columns; nil for null, and for a column that is not read.
type row struct {
	relation uint32
	tid      string
	values   []*string
}

// read is the column as text, or as JSON if it has parts. It is empty if there is nothing to mask.
func (c *column) read() string {
	switch name := "t." + catalog.Quote(c.Name); {
	case c.Form == hstoreForm, c.Form == nestedForm:
		return "to_jsonb(" + name + ")::text"
	case c.Form != "", c.kind != none:
		return name + "::text"
	}
	return ""
}

// write is the column's value once the patch is applied.
func (c *column) write(position int) string {
	name, text := catalog.Quote(c.Name), fmt.Sprintf("(p.changes ->> '%d')", position)
	value := text + "::" + c.Type
	switch {
	case c.read() == "":
		return "t." + name
	case c.Form == hstoreForm:
		value = fmt.Sprintf("(select %s.hstore(array_agg(key), array_agg(value)) from jsonb_each_text(%s::jsonb))", c.TypeSchema, text)
	case c.Form == nestedForm:
		value = fmt.Sprintf("(select v from jsonb_to_record(jsonb_build_object('v', %s::jsonb)) as r (v %s))", text, c.Type)
	}
	return fmt.Sprintf("case when p.changes ? '%d' then %s else t.%s end as %[3]s", position, value, name)
}

func (t *table) rows() string {
	if t.Partitioned {
		return t.SQL
	}
	return "only " + t.SQL
}

// selection returns the query for the rows of from, and what reads each. There is none if the table has nothing to mask.
func (t *table) selection(from string) (string, pgx.RowToFunc[row]) {
	var reads []string
	var positions []int
	for i, c := range t.Columns {
		if read := c.read(); read != "" {
			reads, positions = append(reads, read), append(positions, i)
		}
	}
	if len(reads) == 0 {
		return "", nil
	}
	sql := fmt.Sprintf("select t.tableoid, t.ctid::text, %s from %s t", strings.Join(reads, ", "), from)
	return sql, func(stored pgx.CollectableRow) (row, error) {
		r := row{values: make([]*string, len(t.Columns))}
		targets := []any{&r.relation, &r.tid}
		for _, i := range positions {
			targets = append(targets, &r.values[i])
		}
		err := stored.Scan(targets...)
		return r, err
	}
}

// scan passes the rows on in batches, between which the connection is free.
func (t *table) scan(ctx context.Context, tx pgx.Tx, visit func([]row) error) error {
	sql, read := t.selection(t.rows())
	if sql == "" {
		return nil
	}
	if _, err := tx.Exec(ctx, "declare replaydiff_rows no scroll cursor for "+sql); err != nil {
		return err
	}
	for {
		batch, err := collect(ctx, tx, read, "fetch 1000 from replaydiff_rows", pgx.QueryExecModeExec) // its columns differ each time
		if err != nil {
			return err
		}
		if len(batch) == 0 {
			_, err := tx.Exec(ctx, "close replaydiff_rows")
			return err
		}
		if err := visit(batch); err != nil {
			return err
		}
	}
}

// replacement is the statement that applies the patch.
func (t *table) replacement() string {
	var names, values []string
	for i, c := range t.Columns {
		names, values = append(names, catalog.Quote(c.Name)), append(values, c.write(i))
	}
	return strings.NewReplacer(
		"{rows}", t.rows(), "{table}", t.SQL, "{columns}", strings.Join(names, ", "), "{values}", strings.Join(values, ", "),
	).Replace(query("replace"))
}
