package sqltext

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/jackc/pgx/v5"

	"github.com/replaydiff/replaydiff/internal/testenv/pgtest"
)

const stoppedClock = `
set timezone = 'UTC';
create function pg_catalog."current_timestamp"(int = 6) returns timestamptz return timestamptz '2001-02-03 04:05:06Z';
create function pg_catalog."localtimestamp"(int = 6) returns timestamp return timestamp '2001-02-03 04:05:06';
create function pg_catalog."current_time"(int = 6) returns timetz return timetz '04:05:06Z';
create function pg_catalog."localtime"(int = 6) returns time return time '04:05:06';
create function pg_catalog."current_date"() returns date return date '2001-02-03';`

const (
	day    = "2001-02-03"
	moment = "2001-02-03 04:05:06"
)

var clockQueries = []struct{ reason, sql, want string }{
	{"each keyword reads the clock", "select current_date, CURRENT_TIMESTAMP, LocalTimestamp, current_time, localtime",
		day + "|" + moment + "+00|" + moment + "|04:05:06+00|04:05:06"},
	{"a precision is passed on", "select localtimestamp (3), localtime(0)", moment + "|04:05:06"},
	{"labels stay labels",
		"select 1 as current_date, 2 current_time, (3) localtime, x localtimestamp from (select 4 x) t", "1|2|3|4"},
	{"a label may follow the keyword", "select current_date current_date", day},
	{"a qualified name is a column", `select t.current_date from (select 1 "current_date") t`, "1"},
	{"DISTINCT ON does not end an expression", "select distinct on (1) current_date", day},
	{"nor does OPERATOR()", "select date '2001-02-04' operator(pg_catalog.-) current_date", "1"},
	{"keywords lead to expressions",
		"select (select case when true then current_date end), extract(year from current_date)", day + "|2001"},
	{"the keyword can be a table", "select * from current_date", day},
	{"strings and comments are not SQL", `select 'current_date', E'\' localtime', $a$ $$ localtime$a$ /* /* */ ' */, current_date`,
		"current_date|' localtime| $$ localtime|" + day},
	{"an escape string goes on in the next line", "select E'a' -- c\n'\\', current_date'", "a', current_date"},
	{"casts of the special inputs", "select 'now'::timestamptz, 'Today'::date, 'tomorrow'::timestamp, 'now'::time(0)",
		moment + "+00|" + day + "|2001-02-04 00:00:00|04:05:06"},
	{"typed literals", "select date 'yesterday', timestamp(3) with time zone 'now', pg_catalog.date'today'",
		"2001-02-02|" + moment + "+00|" + day},
	{"CAST and the forms of old dumps", "select cast('now' as timestamp), ('now'::text)::date, 'now'::text::date",
		moment + "|" + day + "|" + day},
	{"other uses of the words are text", "select 'now', 'today'::text, replace('x', 'x', '2000-01-01')::date, 'now' date",
		"now|today|2000-01-01|now"},
	{"a dollar-quoted body",
		"create or replace function f() returns date as $$ begin return current_date; end $$ language plpgsql; select f()", day},
	{"a quoted body", "create or replace function f() returns date language 'sql' as 'select ''today''::date'; select f()", day},
	{"a body with escapes",
		`create or replace function f() returns date language sql as E'select\n\'today\'::date'; select f()`, day},
	{"a standard body", "create or replace function f() returns date begin atomic select current_date; end; select f()", day},
	{"a DO block", "do $$ begin perform set_config('a.b', current_date::text, false); end $$; select current_setting('a.b')", day},
}

func TestRewriteClockChangesTheTimeButNotTheColumns(t *testing.T) {
	db := pgtest.New(t, stoppedClock)
	for _, c := range clockQueries {
		t.Run(c.reason, func(t *testing.T) {
			wantColumns, _ := lastResult(t, db.Conn, c.sql)
			columns, row := lastResult(t, db.Conn, RewriteClock(c.sql))
			if row != c.want {
				t.Errorf("%s\ngives %s\nwant  %s", RewriteClock(c.sql), row, c.want)
			}
			if diff := cmp.Diff(wantColumns, columns); diff != "" {
				t.Errorf("columns (-original +rewritten):\n%s", diff)
			}
		})
	}
}

func lastResult(t *testing.T, conn *pgx.Conn, sql string) (columns []any, row string) {
	t.Helper()
	results, err := conn.PgConn().Exec(t.Context(), sql).ReadAll()
	if err != nil {
		t.Fatalf("%v\nin: %s", err, sql)
	}
	last := results[len(results)-1]
	var values []string
	for i, field := range last.FieldDescriptions {
		columns = append(columns, field.Name, field.DataTypeOID)
		values = append(values, string(last.Rows[0][i]))
	}
	return columns, strings.Join(values, "|")
}

func TestRewriteClockLeavesAlone(t *testing.T) {
	for reason, sql := range map[string]string{
		"another language":          "create function f() returns int as $$ return current_date $$ language plpython3u",
		"a block in another":        "do language plperl $$ return localtime; $$",
		"a syntax error":            "select current_timestamp(), current_date(3)",
		"a function's argument":     "select parse('today')::date",
		"a longer name":             "select current_date_of_birth, localtime$1",
		"a comment on a function":   "comment on function f is 'select current_date'",
		"a string that never ends":  "do $$ select current_date",
		"an array is no plain time": "select 'now'::date[]",
	} {
		if got := RewriteClock(sql); got != sql {
			t.Errorf("%s: got %s", reason, got)
		}
	}
}

func FuzzRewriteClockIsIdempotent(f *testing.F) {
	for _, c := range clockQueries {
		f.Add(c.sql)
	}
	f.Fuzz(func(t *testing.T, sql string) {
		once := RewriteClock(sql)
		if twice := RewriteClock(once); twice != once {
			t.Errorf("once:  %q\ntwice: %q", once, twice)
		}
	})
}

func BenchmarkRewriteClockWithoutAMatch(b *testing.B) {
	for b.Loop() {
		RewriteClock("update orders set status = $1, updated_at = now() where id = $2 and customer_id = $3 returning total_cents")
	}
}
