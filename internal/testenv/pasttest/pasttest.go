// Package pasttest plays seeded random histories forward on a real database, for tests of the ways to rewind it.
//
//	h := pasttest.New(t, db.Conn, seed)
//	h.Play(t, at)                        // one random change, stamped with that time
//	truth := pasttest.Read(t, db.Conn)   // to compare with the rewound rows
package pasttest

import (
	_ "embed"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/replaydiff/replaydiff/internal/testenv/pgtest"
	"github.com/replaydiff/replaydiff/recorder"
)

//go:embed schema.sql
var schema string

// Config has the sections of a config that suit the tables, and leaves rewind open for more keys.
const Config = `
human: [{kind: note, optional: true, query: select 1 as case_id where false}]
role: {select: [customers, orders, '"Stock"']}
rewind:
  created: {"*": created_at}
`

// keys has each table's key, in the order of the alphabet.
var keys = map[string][]string{"customers": {"id"}, "orders": {"id", "region"}, "Stock": {"sku", "the shelf"}}

// A History changes a database at random.
type History struct {
	conn   *pgx.Conn
	random *rand.Rand
}

// New makes the tables, empty.
func New(t testing.TB, conn *pgx.Conn, seed uint64) *History {
	t.Helper()
	pgtest.Exec(t, conn, schema)
	return &History{conn, rand.New(rand.NewPCG(seed, 0))}
}

// In a statement, @n is a random number, @text a random text, and @customer and @order pick a row's id.
var statements = []string{
	`insert into customers (email, note, created_at, updated_at) values (@n % 40 || '@example.com', @text, @at, @at) on conflict do nothing`,
	`insert into customers (email, tags, created_at, updated_at) values (@n || '@example.org', array[@text], @at, @at) on conflict do nothing`,
	`update customers set note = @text, updated_at = @at where id = @customer`,
	`update customers set mood = (enum_range(null::mood))[@n % 2 + 1], tags = array[@text, 'a,b'], updated_at = @at where id = @customer`,
	`update customers set settings = (array['null', '{"a": [1.50]}', '"1"', null])[@n % 4 + 1]::jsonb, updated_at = @at where id = @customer`,
	`update customers set email = @n % 40 || '@example.com', updated_at = @at
		where id = @customer and not exists (select from customers where email = @n % 40 || '@example.com')`,
	`delete from customers where id = @customer and @n % 2 = 0`,
	`insert into orders (region, customer_id, total, created_at) select @n % 3, id, @n / 7.0, @at from customers where id = @customer`,
	`insert into orders (region, customer_id, total, created_at) select 0, id, 10, @at from customers where id = @customer`,
	`update orders set paid = not paid where id = @order`,
	`update orders set total = total + 1 where id = @order`,
	`delete from orders where id = @order and @n % 2 = 0`,
	`insert into "Stock" values ('sku' || @n % 5, @n % 3, @n % 2, convert_to(@text, 'UTF8'))
		on conflict (sku, "the shelf") do update set count = excluded.count`,
	`delete from "Stock" where sku = 'sku' || @n % 5 and "the shelf" = @n % 3`,
}

var texts = []string{`null::text`, `''`, `E'tab\tand\nline'`, `E'back\\slash \\N'`, `'Zoë "quoted"'`, `'it''s'`, `'plain'`}

// Play commits one statement, which may change no row or several. The times must not fall.
func (h *History) Play(t testing.TB, at time.Time) {
	t.Helper()
	n := fmt.Sprint(h.random.IntN(100_000))
	pick := func(table string) string {
		return fmt.Sprintf("(select id from %s order by md5(id || '-%s') limit 1)", table, n)
	}
	pgtest.Exec(t, h.conn, strings.NewReplacer(
		"@n", n, "@text", texts[h.random.IntN(len(texts))], "@at", "'"+at.Format(time.RFC3339Nano)+"'",
		"@customer", pick("customers"), "@order", pick("orders"),
	).Replace(statements[h.random.IntN(len(statements))]))
}

// A State has each row's text, by its [Name].
type State map[string]string

// Name spells a row's table and key.
func Name(table string, key recorder.Fields) string {
	for _, column := range keys[table] {
		table += fmt.Sprintf("/%v", key[column])
	}
	return table
}

// Read returns the rows as they are now.
func Read(t testing.TB, conn *pgx.Conn) State {
	t.Helper()
	state := State{}
	err := pgx.BeginTxFunc(t.Context(), conn, pgx.TxOptions{BeginQuery: "begin; set local timezone = 'UTC'"}, func(tx pgx.Tx) error {
		for table := range keys {
			sql := "select to_jsonb(t), t::text from " + pgx.Identifier{table}.Sanitize() + " t"
			rows, _ := tx.Query(t.Context(), sql) // ForEachRow reports the error
			var row recorder.Fields
			var text string
			if _, err := pgx.ForEachRow(rows, []any{&row, &text}, func() error { state[Name(table, row)] = text; return nil }); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return state
}

// Dump runs pg_dump on a database, with more arguments.
func Dump(t testing.TB, db pgtest.DB, path string, args ...string) {
	t.Helper()
	args = append(args, "--dbname", db.Name, "--file", path, "--no-sync")
	if out, err := db.Server.Tool(t.Context(), "pg_dump", args...).CombinedOutput(); err != nil {
		t.Fatalf("pg_dump: %v: %s", err, out)
	}
}
