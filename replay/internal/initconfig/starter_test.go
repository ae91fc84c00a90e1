package initconfig_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/replaydiff/replaydiff/internal/testenv/pgtest"
	"github.com/replaydiff/replaydiff/internal/testenv/projecttest"
	"github.com/replaydiff/replaydiff/replay/internal/config"
	"github.com/replaydiff/replaydiff/replay/internal/initconfig"
)

func TestOddNamesStayText(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t, read(t, "testdata/odd.sql"))
	text, cfg := draft(t, db)
	if strings.ContainsAny(text, "\x1b") || strings.Contains(text, "example.com") || strings.Contains(cfg.Cases.Query.SQL, "resolution") {
		t.Errorf("the draft holds a control character, a sampled value or the outcome:\n%s", text)
	}
	masks := map[string]string{
		"a: #b.${HOME} 'Customers.E-Mail": "email", "a: #b.${HOME} 'Customers.firstName": "name",
		"a: #b.${HOME} 'Customers.passwordHash": "redact", "a: #b.SupportTickets.Body": "text",
	}
	if diff := cmp.Diff(masks, cfg.Mask); diff != "" {
		t.Errorf("masks (-want +got):\n%s", diff)
	}
	const customers = ` from "a: #b"."${HOME} 'Customers"`
	result := replayDraft(t, db, text, projecttest.SQL(`select "select"`+customers, `select "passwordHash"`+customers)).Case(t, "1")
	if result.Log != "1\nERROR 42501\n" || len(result.Human) != 1 {
		t.Fatalf("the role should read the customer but not the password, and the person refunded once. Got %+v\n%s", result, text)
	}
	if fields := result.Human[0].Fields; fmt.Sprintln(fields["charge"], fields["customer"], fields["amount"]) != "ch_1 cus_1 4750\n" {
		t.Errorf("got the refund %v", fields)
	}
}

func TestOnlyLargeUnneededLogsAreExcluded(t *testing.T) {
	t.Parallel()
	_, cfg := draft(t, pgtest.New(t, `
		create table tickets (id int primary key, created_at timestamptz);
		create table ticket_events (ticket_id int); create table page_views (); create table error_logs (); create table readings ();
		create table audit_log (id int, ts timestamptz, op text, table_schema text, table_name text, record jsonb, old_record jsonb);
		update pg_class set reltuples = 1e6 where relname in ('ticket_events', 'page_views', 'readings', 'audit_log')`))
	if want := []string{"page_views"}; !slices.Equal(cfg.Source.Exclude, want) {
		t.Errorf("got %q, want %q", cfg.Source.Exclude, want)
	}
}

func TestStripeIdsAreFoundByTheirLook(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t, `
		create table payments as select 1 as id, 'pi_1' as ref, 47.5 as amount, 'eur' as currency, now() as paid_at;
		alter table payments add primary key (id);
		create table disputes as select 'du_1' as ref, 1 as payment_id, 'won' as status, now() as created_at`)
	_, cfg := draft(t, db)
	for sql, want := range map[string]string{
		queryAt(cfg, "stripe.charges").SQL:  `{"id": "pi_1", "amount": 4750, "currency": "eur"}`,
		queryAt(cfg, "stripe.disputes").SQL: `{"id": "du_1", "payment_intent": "pi_1"}`,
	} {
		if got := pgtest.Value[string](t, db.Conn, "select (to_jsonb(q) - 'created')::text from ("+sql+") q"); got != want {
			t.Errorf("%s gives %s, want %s", sql, got, want)
		}
	}
}

func TestWhatIsNotFoundIsMarked(t *testing.T) {
	t.Parallel()
	text, _ := draft(t, pgtest.New(t, "create table readings (n int)"))
	marked := strings.Join(initconfig.Marked("f", text), "\n")
	for _, want := range []string{"No table of cases", "No table of refunds", "No audit table", "List the tables", "Name the command"} {
		if !strings.Contains(marked, want) {
			t.Errorf("no marked line says %q:\n%s", want, marked)
		}
	}
}

func TestEmptyDatabaseAndForeignOptions(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	if _, err := initconfig.Write(t.Context(), db.URL()); !strings.Contains(fmt.Sprint(err), "has no tables") {
		t.Errorf("an empty database gives %v", err)
	}
	pgtest.Exec(t, db.Conn, "create table t ()")
	if _, err := initconfig.Write(t.Context(), db.URL()+"&schema=public"); err != nil {
		t.Errorf("an application's own option gives %v", err)
	}
}

func queryAt(cfg *config.Config, path string) config.Query {
	for _, q := range cfg.Queries() {
		if q.Place.Path == path {
			return *q
		}
	}
	return config.Query{}
}
