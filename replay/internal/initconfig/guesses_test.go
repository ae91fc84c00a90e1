package initconfig_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/replaydiff/replaydiff/internal/testenv/pgtest"
	"github.com/replaydiff/replaydiff/internal/testenv/projecttest"
	"github.com/replaydiff/replaydiff/replay/internal/config"
)

func granted(cfg *config.Config) (grants []string) {
	for _, grant := range cfg.Role.Select {
		grants = append(grants, strings.TrimSpace(grant.Table+" "+strings.Join(grant.Columns, ",")))
	}
	return grants
}

func TestCasesNeedEvidence(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t, `create schema auth; create table users (id int primary key); create table customers (id int primary key);
		create table payments (id int primary key, stripe_charge_id text, amount int, currency text, created_at timestamptz)`)
	for _, test := range []struct {
		table, columns string
		want           bool
	}{
		{"auth.login_claims", "user_id int, method text", false},
		{"auth.tickets", "user_id int", false},
		{"login_requests", "customer_id int, message text", false},
		{"password_reset_requests", "user_id int, email text", false},
		{"session_tickets", "user_id int", false},
		{"migration_issues", "description text", false},
		{"job_requests", "customer_id int, body text", false},
		{"test_cases", "description text, owner_id int", false},
		{"pull_requests", "body text, assignee_id int, head_sha text", false},
		{"issues", "title text, description text, assignee_id int", false},
		{"requests", "customer_id int, body text, status_code int", false},
		{"friend_requests", "user_id int, message text", false},
		{"claims", "user_id int", false},
		{"conversations", "user_id int, title text", false},
		{"tickets", "customer_id int, event_id int, seat text", false},

		{"tickets", "user_id int", true},
		{"tickets", "customer_id int, event_id int, subject text, body text", true},
		{"api_ticket", "customer_id int, subject text, body text", true},
		{`"SupportRequest"`, `"userId" int`, true},
		{"conversations", "contact_id int, assignee_id int", true},
		{"cases", "subject text", true},
		{"claims", "customer_id int, description text", true},
		{"return_requests", "order_id int", true},
	} {
		pgtest.Exec(t, db.Conn, "create table "+test.table+" (id int primary key, created_at timestamptz, "+test.columns+")")
		text, cfg := draft(t, db)
		found := strings.Contains(cfg.Cases.Query.SQL, "from "+test.table)
		if found != test.want || strings.Contains(text, "not found") == test.want || (len(cfg.Role.Select) > 0) != test.want {
			t.Errorf("%s (%s): taken for the cases is %v, with the grants %q", test.table, test.columns, found, granted(cfg))
		}
		pgtest.Exec(t, db.Conn, "drop table "+test.table)
	}
}

func TestChangesAreOfferedForEachWordForACustomer(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	for _, noun := range []string{"customer", "client", "account", "member", "user"} {
		pgtest.Exec(t, db.Conn, strings.ReplaceAll(`drop table if exists tickets; create table NOUNs (id int primary key);
			create table tickets (id int primary key, NOUN_id int references NOUNs, body text, created_at timestamptz, closed_at timestamptz)`,
			"NOUN", noun))
		text, cfg := draft(t, db)
		if !strings.Contains(cfg.Cases.Query.SQL, noun+"_id") || !strings.Contains(text, "about: {"+noun+"_id: "+noun+"s}") {
			t.Errorf("%s is not the cases' subject in:\n%s", noun, text)
		}
	}
}

func TestSubscriptionsAreFound(t *testing.T) {
	t.Parallel()
	for _, test := range []struct{ reason, schema, want string }{
		{"the customer is on the linked user, and a row without one is left out", `
			create table users (id int primary key, stripe_id text); insert into users values (1, 'cus_1'), (2, null);
			create table subscriptions as select 'sub_' || n as stripe_id, n as user_id, date '2024-02-01' as ends_at from generate_series(1, 2) n`,
			`{"id": "sub_1", "customer": "cus_1", "canceled_at": "2024-02-01"}`},
		{"no customer's id is kept", `
			create table "Subscription" as select 'sub_1' as id, 7 as "userId", date '2024-01-01' as "createdAt", date '2024-02-01' as "cancelledAt"`,
			`{"id": "sub_1", "created": "2024-01-01", "customer": "cus_7", "canceled_at": "2024-02-01"}`},
		{"the id is a column of the account, and invoices repeat it", `
			create table invoices as select 'sub_1' as ref from generate_series(1, 2);
			create table teams as select 'sub_1' as plan_ref, 'cus_1' as payer, now() as created_at`, `{"id": "sub_1", "customer": "cus_1"}`},
		{"the customer is in a table beside the user", `
			create table users (id int primary key); create table billing (id int primary key references users, ref text);
			insert into users values (1); insert into billing values (1, 'cus_1');
			create table subscriptions as select 'sub_1' as id, 1 as user_id`, `{"id": "sub_1", "customer": "cus_1"}`},
	} {
		db := pgtest.New(t, test.schema)
		_, cfg := draft(t, db)
		sql := queryAt(cfg, "stripe.subscriptions").SQL
		if got := pgtest.Value[string](t, db.Conn, "select string_agg(to_jsonb(q)::text, '') from ("+sql+") q"); got != test.want {
			t.Errorf("%s: %s gives %s, want %s", test.reason, sql, got, test.want)
		}
	}
}

func TestSecretsAreMaskedAndWithheld(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t, read(t, "testdata/secrets.sql"))
	text, cfg := draft(t, db)
	want := map[string]string{"tenants.signing_key": "null", "tenants.pin": "null", "tickets.body": "text"}
	for _, column := range strings.Fields(`hmac_key apiKey refresh_token password_digest otp_secret otp_backup_codes credentials
		hashed vendor bearer_value dsn blob mailgun_key`) {
		want["tenants."+column] = "redact"
	}
	if diff := cmp.Diff(want, cfg.Mask); diff != "" {
		t.Errorf("masks (-want +got):\n%s", diff)
	}
	grants := []string{"tenants id,slug,token_type,token_count,password_changed_at,otp_required,idempotency_key,plan_key,checksum,charge"}
	if diff := cmp.Diff(grants, granted(cfg)); diff != "" {
		t.Errorf("grants (-want +got):\n%s", diff)
	}
	agent := projecttest.SQL("select plan_key from tenants where id = 1", "select hmac_key from tenants")
	if log := replayDraft(t, db, text, agent).Case(t, "1").Log; log != "pro\nERROR 42501\n" {
		t.Errorf("the role should read the plan and not the key, and got %q", log)
	}
}

func TestFrameworksSpellings(t *testing.T) {
	t.Parallel()
	for _, test := range []struct {
		framework, tickets, orders, order, created, extra, zone string
	}{
		{"Prisma", `"Ticket"`, `"Order"`, `"orderId"`, `"createdAt"`, "create table _prisma_migrations ()", "UTC"},
		{"Sequelize", `"Tickets"`, `"Orders"`, `"OrderId"`, `"createdAt"`, "", ""},
		{"Rails", "tickets", "orders", "order_id", "created_on", "create table ar_internal_metadata ()", "UTC"},
		{"Django", "shop_ticket", "shop_order", "order_id", "date_created", "", ""},
		{"Laravel", "tickets", "orders", "order_id", "created_at", "create table migrations (migration text, batch int)", "UTC"},
	} {
		names := strings.NewReplacer("TICKETS", test.tickets, "ORDERS", test.orders, "ORDER", test.order, "CREATED", test.created)
		db := pgtest.New(t, names.Replace(`
			create table ORDERS (id int primary key, CREATED timestamp);
			create table TICKETS (id int primary key, ORDER int references ORDERS, CREATED timestamp);`+test.extra))
		_, cfg := draft(t, db)
		name := func(quoted string) string { return strings.Trim(quoted, `"`) }
		if !strings.Contains(cfg.Cases.Query.SQL, test.created+" as at") || cfg.Rewind.Created["*"] != name(test.created) ||
			!slices.Equal(granted(cfg), []string{name(test.orders)}) || cfg.Source.Timezone != test.zone {
			t.Errorf("%s: got %s, created %v, grants %q, zone %q",
				test.framework, cfg.Cases.Query.SQL, cfg.Rewind.Created, granted(cfg), cfg.Source.Timezone)
		}
	}
}
