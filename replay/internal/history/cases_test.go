package history

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/replaydiff/replaydiff/internal/testenv/pgtest"
	"github.com/replaydiff/replaydiff/replay/internal/catalog"
	"github.com/replaydiff/replaydiff/replay/internal/config"
)

const schema = `
	create table tickets (id int, at date, clerk text, body text);
	insert into tickets values (8, '2024-01-01', 'a', 'w'), (9, '2024-01-02', 'a', 'x'), (10, '2024-01-02', 'b', 'y'), (11, '2024-01-03', 'b', 'z');
	create table orders (id int primary key, status text) partition by list (id);
	create table orders_all partition of orders default;
	create view open_orders as table orders`

// read runs the queries in a transaction that leaves no trace.
func read(t *testing.T, conn *pgx.Conn, cases config.Cases, selection Selection, human ...config.Human) (*History, error) {
	t.Helper()
	tables, err := catalog.Load(t.Context(), conn)
	if err != nil {
		t.Fatal(err)
	}
	pgtest.Exec(t, conn, "begin")
	defer pgtest.Exec(t, conn, "rollback")
	cases.Query.SQL = cmp.Or(cases.Query.SQL, "select id, at, clerk as handled_by, body from tickets;")
	return Read(t.Context(), conn, &config.Config{Cases: cases, Human: human}, tables, selection)
}

func TestSelection(t *testing.T) {
	conn := pgtest.New(t, schema).Conn
	skip := map[string]string{"11": "by phone"}
	for _, test := range []struct {
		reason    string
		skip      map[string]string
		selection Selection
		want      string
	}{
		{"the newest come first, and a tie goes to the higher id", nil, Selection{Last: 3}, "11 10 9"},
		{"a skipped case does not count", skip, Selection{Last: 2}, "10 9"},
		{"a named case is replayed though skipped or old", skip, Selection{Last: 1, Named: []string{"8", "11"}}, "11 10 8"},
		{"a wanted case may be skipped or gone", skip, Selection{Wanted: []string{"8", "11", "99"}}, "8"},
		{"a named case must exist", nil, Selection{Named: []string{"99"}}, `returns no case "99"`},
		{"some case must be left", skip, Selection{Wanted: []string{"11"}}, "none of its 4 cases is left"},
	} {
		h, err := read(t, conn, config.Cases{Skip: test.skip}, test.selection)
		if err != nil {
			if !strings.Contains(err.Error(), test.want) {
				t.Errorf("%s: got %v, want %s", test.reason, err, test.want)
			}
			continue
		}
		var ids []string
		for _, c := range h.Cases {
			ids = append(ids, c.ID)
		}
		if got := strings.Join(ids, " "); got != test.want {
			t.Errorf("%s: got %s, want %s", test.reason, got, test.want)
		}
	}
}

func TestHandlerIsNotInput(t *testing.T) {
	h, err := read(t, pgtest.New(t, schema).Conn, config.Cases{Skip: map[string]string{"99": "gone"}}, Selection{Last: 1})
	if err != nil {
		t.Fatal(err)
	}
	if input, _ := json.Marshal(h.Cases[0].Input); string(input) != `{"body":"z"}` || h.Cases[0].HandledBy != "b" {
		t.Errorf("got the input %s, handled by %q", input, h.Cases[0].HandledBy)
	}
	if len(h.Warnings) != 1 || !strings.Contains(h.Warnings[0], `cases.skip names "99"`) {
		t.Errorf("got the warnings %q, want one about the unknown id", h.Warnings)
	}
}

func TestTextTimeMissesTheZoneOfAnImport(t *testing.T) {
	conn := pgtest.New(t, schema).Conn
	for at, warnings := range map[string]int{"'2024-01-01 09:00'": 1, "timestamptz '2024-01-01 09:00Z'": 0} {
		cfg := &config.Config{Imports: map[string]config.Import{"helpdesk": {Timezone: "Asia/Tokyo"}}}
		cfg.Cases.Query.SQL = "select 1 as id, " + at + " as at"
		pgtest.Exec(t, conn, "begin")
		h, err := Read(t.Context(), conn, cfg, nil, Selection{Last: 1})
		pgtest.Exec(t, conn, "rollback")
		if err != nil || len(h.Warnings) != warnings {
			t.Errorf("%s: got %+v and %v, want %d warnings", at, h, err, warnings)
		}
	}
}

func TestLimits(t *testing.T) {
	conn := pgtest.New(t, schema).Conn
	const deep = "repeat('[', 201) || repeat(']', 201)"
	for _, test := range []struct{ cases, human, want string }{
		{cases: "select 11 as id, now() as at, (" + deep + ")::jsonb as body", want: "nested 200 deep"},
		{human: "select 11 as case_id, (" + deep + ")::jsonb as body", want: "nested 200 deep"},
		{human: "select 11 as case_id from generate_series(1, 10001)", want: "limit of 10,000 actions"},
		{human: "select 11 as case_id from generate_series(1, 10000)", want: "<nil>"},
	} {
		human := config.Human{Kind: "a", Query: config.Query{SQL: cmp.Or(test.human, "select 11 as case_id")}}
		_, err := read(t, conn, config.Cases{Query: config.Query{SQL: test.cases}}, Selection{Last: 1}, human)
		if !strings.Contains(fmt.Sprint(err), test.want) {
			t.Errorf("%s%s: got %v, want %q", test.cases, test.human, err, test.want)
		}
	}
}

func TestBadCasesQuery(t *testing.T) {
	conn := pgtest.New(t, schema).Conn
	for sql, want := range map[string]string{
		"select id from tickets":                            `no column "at" (it has id)`,
		"select at, body from tickets":                      `no column "id" (it has at, body)`,
		"select id, at, body as id from tickets":            `two columns named "id"`,
		"select id, at from tickets where false":            "returns no cases",
		"select clerk as id, at from tickets":               `case "a" comes back 2 times`,
		"select nullif(id, 9) as id, at from tickets":       "a case has no id",
		"select 1 as id, null as at":                        `case "1" has no time`,
		"select 1 as id, date 'infinity' as at":             `case "1" has no time`,
		"select id, body as at from tickets":                "invalid input syntax",
		"select 1 as id, '03/04/2026 09:12' as at":          `at is text, and "03/04/2026 09:12"`,
		"select id, at from tickets where id = $1":          "has a parameter",
		"select id, at\nfrom tikets":                        "    from tikets\n         ^",
		"select 1 as id, now() as at, repeat('x', 1048576)": "more than 1 MiB",
	} {
		_, err := read(t, conn, config.Cases{Query: config.Query{SQL: sql}}, Selection{Last: 10})
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: got %v, want %q", sql, err, want)
		}
	}
}
