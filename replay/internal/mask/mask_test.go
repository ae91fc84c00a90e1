package mask

import (
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/replaydiff/replaydiff/internal/testenv/pgtest"
	"github.com/replaydiff/replaydiff/replay/internal/config"
)

//go:embed testdata/people.sql
var people string

func apply(t testing.TB, db pgtest.DB, cfg *config.Config) (warnings []string, err error) {
	t.Helper()
	owner := pgtest.Value[string](t, db.Conn, "select current_user::text")
	err = pgx.BeginFunc(t.Context(), db.Conn, func(tx pgx.Tx) (err error) {
		_, warnings, err = Apply(t.Context(), tx, cfg, testSecret, owner, nil)
		return err
	})
	return warnings, err
}

func dump(t *testing.T, db pgtest.DB) string {
	t.Helper()
	out, err := db.Server.Tool(t.Context(), "pg_dump", "--data-only", db.Name).Output()
	if err != nil {
		t.Fatal(err)
	}
	return strings.ToLower(string(out) + pgtest.Value[string](t, db.Conn, "select json_agg(c)::text from contact_copies c"))
}

func TestNoMaskedValueSurvivesAnywhere(t *testing.T) {
	db := pgtest.New(t, people)
	before := dump(t, db)
	warnings, err := apply(t, db, &config.Config{
		Mask: map[string]string{
			"customers.email": "email", "customers.name": "name", "customers.first_name": "name", "customers.phone": "phone",
			"customers.born": "null", "customers.passport": "redact", "tickets.body": "text",
		},
		Rewind: config.Rewind{Changes: []config.Query{{SQL: `select 'customers' as "table", jsonb_build_object('email', was) as old from moves;`}}},
	})
	if err != nil {
		t.Fatal(err)
	}
	after := dump(t, db)
	for _, value := range []string{
		"post.test", "mail.test", "zoë", "müller", "u00fcller", "quentin", "abara", "王小明", "1234 5678", "12345678", "555 0199", "87654321", "1984-02",
		"nx4417702", "abna", "4242 4242", "xanthe", "yorick", "folded", "laravel", "hester", "evander", "simone",
	} {
		if !strings.Contains(before, value) || strings.Contains(after, value) {
			t.Errorf("%q is there before: %t, and after: %t", value, strings.Contains(before, value), strings.Contains(after, value))
		}
	}
	for _, value := range []string{
		"blue kettle\tunknown", "red kettle", "green kettle", "help@shop.test", "order 88 broke on 2026-03-14", ": 1.50}", "bigdecimal 18:0.47e2",
	} {
		if !strings.Contains(after, value) {
			t.Errorf("%q is nobody's, and was changed", value)
		}
	}
	for reason, sql := range map[string]string{
		"a generated column follows":       "select bool_and(shouted = upper(name)) from customers",
		"case still tells addresses apart": "select count(distinct email) = 3 and count(distinct lower(email)) = 2 from customers",
		"a foreign key still holds":        "select count(*) = 1 from tickets join customers on sender = email",
		"a first name fits the full name":  "select starts_with(name, first_name || ' ') from customers where id = 1",
		"prose agrees with other columns":  "select count(*) = 1 from mails join tickets on strpos(body, recipient) > 0",
		"both spellings of a phone agree":  "select strpos(body, right(replace(phone, ' ', ''), 8)) > 0 from tickets, customers c where c.id = 1",
		"an audit row agrees with its row": "select doc -> 'email' ->> 1 = email from audit a, customers c where a.id = 1 and c.id = 1",
		"no trigger fired, and it is back": "select count(*) = 8 and (select tgenabled = 'A' from pg_trigger where tgname = 'keep') from audit",
	} {
		if !pgtest.Value[bool](t, db.Conn, sql) {
			t.Errorf("not true: %s", reason)
		}
	}
	if !strings.Contains(fmt.Sprint(warnings), "cut to the 20 characters that tickets.subject takes") {
		t.Errorf("got the warnings %q", warnings)
	}
	if t.Failed() {
		t.Log(after)
	}
}

func TestRulesThatCannotHoldAreRefused(t *testing.T) {
	db := pgtest.New(t, people, "alter table products add check (name like '% Kettle')")
	for rule, want := range map[string]string{
		"customer.email: email":   `no table "customer"`,
		"customers.mail: email":   `"mail"`,
		"customers.shouted: name": "generated",
		"contacts.name: name":     "is a view",
		"customers.born: text":    "of type date",
		"customers.email: null":   "cannot be null",
		"products.name: name":     "products does not take its masked rows",
	} {
		column, kind, _ := strings.Cut(rule, ": ")
		if _, err := apply(t, db, &config.Config{Mask: map[string]string{column: kind}}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want an error with %q", rule, err, want)
		}
	}
}

func maskCrowd(t testing.TB, db pgtest.DB) {
	if _, err := apply(t, db, &config.Config{Mask: map[string]string{"crowd.email": "email", "crowd.phone": "phone"}}); err != nil {
		t.Fatal(err)
	}
}

// crowd has phone numbers so dense that many a masked one is another's real one.
const crowd = `create table crowd (email text unique, phone text unique);
	insert into crowd select 'user' || n || '@post.test', '+3161' || (1000000 + n) from generate_series(1, 100000) n`

func TestHundredThousandValuesStayUnique(t *testing.T) {
	db := pgtest.New(t, crowd)
	maskCrowd(t, db)
	const masked = "select count(*) from crowd where email like '%@example.com' and phone like '+3161_______'"
	if got := pgtest.Value[int](t, db.Conn, masked); got != 100_000 {
		t.Errorf("%d rows are masked", got)
	}
}

func BenchmarkHundredThousandRows(b *testing.B) {
	db := pgtest.New(b, crowd)
	for b.Loop() {
		maskCrowd(b, db)
	}
}

// The address was worked out apart from this code, from HMAC-SHA256 of "email", a NUL and the value.
func TestReplacementsNeverChange(t *testing.T) {
	if got, want := newFaker("one").address("ann@post.test"), "toljeqreswixgefzug@example.com"; got != want {
		t.Errorf("got %s, want %s: every baseline with a masked address depends on it", got, want)
	}
	if newFaker("one").name("Ann") == newFaker("two").name("Ann") {
		t.Error("the secret makes no difference")
	}
}

func TestSecretIsKeptUnlessTheVariableGivesIt(t *testing.T) {
	project := t.TempDir()
	t.Setenv(SecretVariable, "")
	first, warnings, err := Secret(project)
	again, _, _ := Secret(project)
	elsewhere, _, _ := Secret(t.TempDir())
	if err != nil || len(warnings) != 1 || first != again || first == elsewhere {
		t.Fatalf("got %q, %q and %q, with %v and %q", first, again, elsewhere, err, warnings)
	}
	if info, err := os.Stat(filepath.Join(project, ".replaydiff/mask/secret")); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the file is not private: %v", err)
	}
	t.Setenv(SecretVariable, elsewhere)
	if got, warnings, err := Secret(project); got != elsewhere || warnings != nil || err != nil {
		t.Errorf("got %q, %q, %v", got, warnings, err)
	}
	t.Setenv(SecretVariable, "short")
	if _, _, err := Secret(project); err == nil {
		t.Error("a short secret was taken")
	}
}
