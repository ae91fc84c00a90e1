package rewind

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/replaydiff/replaydiff/internal/testenv/pgtest"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/replay/internal/catalog"
	"github.com/replaydiff/replaydiff/replay/internal/config"
	"github.com/replaydiff/replaydiff/replay/internal/snapshot"
)

var moment = time.Date(2024, 1, 10, 12, 0, 0, 0, time.UTC)

// A scenario rewinds a schema to the moment. The rows of its table t are then compared.
type scenario struct {
	reason, schema string
	// audit holds VALUES of (op, key, old) for t, oldest first, all at one time after the moment.
	audit  string
	rewind config.Rewind

	rows, warning, err string
	// refused is a statement that must still break a constraint afterwards.
	refused string
}

const plainTable = "create table t (id int primary key, v text); insert into t values (1, 'today');"

func queries(sql ...string) (list []config.Query) {
	for _, text := range sql {
		list = append(list, config.Query{SQL: text})
	}
	return list
}

// newDatabase has the role that users' SQL runs as.
func newDatabase(t *testing.T) *pgx.Conn {
	return pgtest.New(t, "set timezone = 'UTC'",
		"do $$ begin create role "+snapshot.Owner+" superuser; exception when duplicate_object then end $$").Conn
}

func (s scenario) run(t *testing.T, conn *pgx.Conn) (*Plan, error) {
	ctx := t.Context()
	pgtest.Exec(t, conn, "drop schema public cascade; create schema public;"+s.schema)
	if s.audit != "" {
		s.rewind.Changes = queries(`select date '2024-02-01' as at, row_number() over () as seq, 't' as table, *
			from (values ` + s.audit + `) a (op, key, old)`)
	}
	tables, err := catalog.Load(ctx, conn)
	if err != nil {
		t.Fatal(err)
	}
	plan, err := NewPlan(&config.Config{Rewind: s.rewind}, tables, moment)
	if err != nil {
		t.Fatal(err)
	}
	defer plan.Close()
	c := recorder.Case{ID: "1", At: moment}
	if err := pgx.BeginFunc(ctx, conn, func(pgx.Tx) error { return plan.ReadChanges(ctx, conn) }); err != nil {
		return plan, err
	}
	if err := plan.Finish(ctx, conn, c); err != nil {
		return plan, err
	}
	cursor, err := plan.Start(ctx, conn, moment)
	if err != nil {
		return plan, err
	}
	return plan, cursor.ForCase(ctx, conn, c)
}

func runScenarios(t *testing.T, scenarios []scenario) {
	conn := newDatabase(t)
	for _, s := range scenarios {
		t.Run(s.reason, func(t *testing.T) { s.check(t, conn) })
	}
}

func (s scenario) check(t *testing.T, conn *pgx.Conn) {
	if err := conn.DeallocateAll(t.Context()); err != nil {
		t.Fatal(err)
	}
	plan, err := s.run(t, conn)
	if s.refused != "" {
		if _, err := conn.Exec(t.Context(), s.refused); !refusedAs(integrityViolation, err) {
			t.Errorf("%s gave %v, want a violation", s.refused, err)
		}
	}
	if err != nil || s.err != "" {
		if s.err == "" || !strings.Contains(fmt.Sprint(err), s.err) {
			t.Fatalf("got the error %v, want %q", err, s.err)
		}
		return
	}
	if rows := pgtest.Value[string](t, conn, "select coalesce(string_agg(t::text, ' ' order by t::text), '') from t"); rows != s.rows {
		t.Errorf("got the rows %s, want %s", rows, s.rows)
	}
	if warnings := strings.Join(plan.Warnings, "\n"); !strings.Contains(warnings, s.warning) || s.warning == "" && warnings != "" {
		t.Errorf("got the warnings %q, want %q", warnings, s.warning)
	}
}

func TestCoverage(t *testing.T) {
	plan, err := scenario{
		schema: plainTable + `
			create table made (at timestamptz); create table written (n int); create table untouched (n int);
			create view exact as table t;
			create materialized view mixed as select from exact, made;
			create view stale as select from mixed, untouched;
			create view constant as select 1`,
		audit:  `('u', 1, '{}')`,
		rewind: config.Rewind{Created: map[string]string{"*": "at"}, SQL: queries("delete from written", "delete from t where false")},
	}.run(t, newDatabase(t))
	if err != nil {
		t.Fatal(err)
	}
	for want, names := range map[recorder.Rewind][]string{
		recorder.Exact:   {"t", "exact"},
		recorder.Trimmed: {"made", "written", "mixed"},
		recorder.AsToday: {"untouched", "stale", "constant"},
	} {
		for _, name := range names {
			table, err := plan.tables.Find(name)
			if err != nil {
				t.Fatal(err)
			}
			if got := plan.Coverage(table); got != want {
				t.Errorf("%s is %q, want %q", name, got, want)
			}
		}
	}
}
