package pgproxy

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/replaydiff/replaydiff/recorder"
)

const accounts = `
create table accounts (id int8 primary key, uid uuid, paid numeric, since date, tags text[], note text, password_digest text, pin int);
insert into accounts select n, '00000000-0000-0000-0000-00000000000a', 1.50, '2026-05-03', '{a,b}', null, 'hunter2', 4711
from generate_series(1, 50) n;
grant select on accounts to public;`

func (r *rig) lastRows() *recorder.Rows {
	r.Helper()
	events := r.recording().Events
	return events[len(events)-1].Rows
}

func asJSON(value any) string {
	out, _ := json.Marshal(value)
	return string(out)
}

func TestAnEventHoldsTheFirstRowsInEveryProtocol(t *testing.T) {
	r := newRig(t, accounts)
	const row = `"00000000-0000-0000-0000-00000000000a","1.50","2026-05-03","{a,b}",null,"[withheld]","[withheld]"]`
	want := `{"columns":["id","uid","paid","since","tags","note","password_digest","pin"],"values":[` +
		fmt.Sprintf(`["1",%[1]s,["2",%[1]s,["3",%[1]s,["4",%[1]s,["5",%[1]s`, row) + `],"withheld":["password_digest","pin"],"more_rows":44}`
	for _, mode := range []string{"cache_statement", "cache_describe", "describe_exec", "exec", "simple_protocol"} {
		conn := r.connect("default_query_exec_mode=" + mode)
		for range 2 { // the second time, a driver may not ask for the columns
			_, err := conn.Exec(r.Context(), "select * from accounts where id < $1 order by id", 50)
			r.must(err)
			if got := asJSON(r.lastRows()); got != want {
				t.Errorf("%s:\n got %s\nwant %s", mode, got, want)
			}
			seen := false
			for origin, values := range r.proxy.TakeStatements().Values {
				seen = seen || origin.Column == 1 && values["49"] && !values["50"]
			}
			if !seen {
				t.Errorf("%s: the key of the last row is not among the values", mode)
			}
		}
	}
}

func TestEachStatementOfAQueryHasItsOwnRows(t *testing.T) {
	r := newRig(t)
	r.must(r.connect("").PgConn().Exec(r.Context(), "select 1 as a; select 2 where false; set timezone = 'UTC'; select 'x' as b").Close())
	var got []*recorder.Rows
	for _, e := range r.recording().Events {
		got = append(got, e.Rows)
	}
	if want := `[{"columns":["a"],"values":[["1"]]},null,null,{"columns":["b"],"values":[["x"]]}]`; asJSON(got) != want {
		t.Errorf("got %s", asJSON(got))
	}
}

func TestSecretsAreWithheldHoweverTheyAreSelected(t *testing.T) {
	r := newRig(t, accounts)
	admin, err := pgx.Connect(r.Context(), r.db.URL())
	r.must(err)
	defer admin.Close(r.Context())
	r.must(r.proxy.LearnSecrets(r.Context(), admin))
	conn := r.connect("")
	for _, selected := range []string{
		"password_digest as t0_r6", "to_jsonb(a)", "json_agg(a) over ()", "lower(password_digest) as api_token", "'sk_live_hunter2' as value",
		"array['$2b$12$hunter2']", "a", "row(id, password_digest)",
	} {
		r.must(conn.PgConn().Exec(r.Context(), "select "+selected+" from accounts a").Close())
		if rows := r.lastRows(); len(rows.Withheld) != 1 || strings.Contains(asJSON(rows), "hunter2") {
			t.Errorf("%s: got %s", selected, asJSON(rows))
		}
	}
}

func TestRowsAreBounded(t *testing.T) {
	r := newRig(t)
	conn := r.connect("").PgConn()
	wide := "select " + strings.Repeat("repeat('é ', 500), ", 49) + "1 from generate_series(1, 9)"
	for range 30 {
		r.must(conn.Exec(r.Context(), wide).Close())
	}
	events, size := r.recording().Events, 0
	for _, e := range events {
		size += len(asJSON(e.Rows))
	}
	if first := events[0].Rows; len(first.Values) != 5 || first.MoreRows != 4 || first.MoreColumns != 10 || len([]rune(*first.Values[0][0])) != 201 {
		t.Errorf("the first result is %.300s", asJSON(first))
	}
	if last := r.lastRows(); len(last.Values) != 0 || last.MoreRows != 9 || size > 150<<10 {
		t.Errorf("the timeline holds %d bytes of rows, and ends in %.300s", size, asJSON(last))
	}
}

func TestWhatCannotBeLookedIntoIsNoted(t *testing.T) {
	r := newRig(t)
	conn := r.connect("").PgConn()
	for sql, want := range map[string]bool{
		"select generate_series(1, 1000)": false, "select generate_series(1, 200001)": true,
		"select repeat('x', 100000)": false, "select repeat('x', 2000000)": true, "copy orders to stdout": true,
	} {
		results, err := conn.Exec(r.Context(), sql).ReadAll()
		r.must(err)
		if got := r.proxy.TakeStatements().ValuesCut; got != want || len(results) != 1 {
			t.Errorf("%s: ValuesCut is %t", sql, got)
		}
	}
}
