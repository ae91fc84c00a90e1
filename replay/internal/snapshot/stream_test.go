package snapshot

import (
	"testing"

	"github.com/replaydiff/replaydiff/internal/testenv/pgtest"
)

func TestRowsOfAnyShapeArriveAsTheyWere(t *testing.T) {
	db := pgtest.New(t, `
		create type mood as enum ('a', 'b', 'c', 'd', 'e', 'f');
		create table hashed (m mood) partition by hash (m);
		create table h0 partition of hashed for values with (modulus 2, remainder 0);
		create table h1 partition of hashed for values with (modulus 2, remainder 1);
		insert into hashed select unnest(enum_range(null::mood));
		create table bare (); insert into bare default values;
		create table "Odd ""|*.$name" ("a b" float8, gone int, i interval, x xml, r regclass, list text[]);
		insert into "Odd ""|*.$name" values (0.1 + 1e-16, 1, '-1 day 2 hours', 'no <a/> root', 'bare', '{null,"NULL"}');
		alter table "Odd ""|*.$name" drop gone;
		create table large as select n, repeat('é', 500) as pad, 1.10::numeric as amount from generate_series(1, 9000) n;
		create table heir (more bytea) inherits (large); insert into heir values (0, E'\\.\n', 'NaN', '\x00')`)
	pgtest.Exec(t, db.Conn, "alter database "+db.Name+" set array_nulls = off; alter database "+db.Name+" set intervalstyle = sql_standard")
	c := mustCopy(t, Source{URL: db.URL()})
	pgtest.Exec(t, c.Conn, "set intervalstyle = postgres")
	for _, from := range []string{"hashed", "bare", `"Odd ""|*.$name"`, "only large", "heir"} {
		sql := "select md5(string_agg(t::text, ' ' order by t::text)) from " + from + " t"
		want(t, c.Conn, sql, pgtest.Value[string](t, db.Conn, sql))
	}
}
