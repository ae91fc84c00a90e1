package initconfig_test

import (
	"cmp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/replaydiff/replaydiff/internal/testenv/pgtest"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/replay/internal/catalog"
	"github.com/replaydiff/replaydiff/replay/internal/config"
	"github.com/replaydiff/replaydiff/replay/internal/rewind"
)

var moment = time.Date(2024, 3, 1, 12, 0, 0, 0, time.UTC)

const orders = `
	create function test_now() returns timestamptz language sql return current_setting('test.now')::timestamptz;
	create table :orders (id bigint primary key, status varchar not null, total numeric(10, 2) not null, gift boolean not null,
		customer_id int not null, note text, paid_at :time, extra jsonb)`

// A trail is a library's audit table, in a script of testdata/trails.
type trail struct {
	name, script, trail string
	// orders is the audited table's name, format is that of Rails' values, and zoneless says that times have no zone.
	orders, format string
	zoneless       bool
	// The scripts that end the set-up, the backstory and the story.
	alter, before, after string
}

var trails = []trail{
	{name: "supa_audit", script: "supa_audit", trail: "audit.record_version"},
	{name: "supa_audit with a composite key that changes", script: "supa_audit", trail: "audit.record_version", orders: `"Order Lines"`,
		alter: `alter table :orders drop constraint "Order Lines_pkey", add primary key (customer_id, id)`},
	{name: "91plus", script: "91plus", trail: "audit.logged_actions", after: "update :orders set id = 9 where id = 1"},
	{name: "PaperTrail in JSON", script: "paper_trail", trail: "versions", format: "json", zoneless: true},
	{name: "PaperTrail in YAML", script: "paper_trail", trail: "versions", format: "yaml", zoneless: true},
	{name: "audited in JSON", script: "audited", trail: "audits", format: "json", zoneless: true},
	{name: "audited in YAML", script: "audited", trail: "audits", format: "yaml", zoneless: true},
	{name: "Laravel Auditing", script: "laravel", trail: "audits", zoneless: true},
	{name: "Laravel Auditing with soft deletes", script: "laravel", trail: "audits", zoneless: true,
		alter: "alter table orders add deleted_at timestamp(0)",
		before: `insert into orders (id, status, total, gift, customer_id) select n, 'new', 1, false, 7 from generate_series(5, 7) n;
			update orders set deleted_at = test_now() at time zone 'UTC' where id in (5, 6)`,
		after: `update orders set deleted_at = null where id = 5; delete from orders where id = 6;
			update orders set deleted_at = test_now() at time zone 'UTC' where id = 7`},
	{name: "django-auditlog", script: "auditlog", trail: "auditlog_logentry", orders: "shop_order"},
	{name: "django-simple-history", script: "simple_history", trail: "shop_historicalorder", orders: "shop_order"},
}

// exec fills in a script's :names.
func (tr trail) exec(t *testing.T, conn *pgx.Conn, scripts ...string) {
	t.Helper()
	names := strings.NewReplacer(
		":orders", cmp.Or(tr.orders, "orders"),
		" :time", map[bool]string{true: " timestamp", false: " timestamptz"}[tr.zoneless],
		":type", map[string]string{"json": "jsonb", "yaml": "text"}[tr.format],
		":format", tr.format)
	for _, script := range scripts {
		pgtest.Exec(t, conn, names.Replace(script))
	}
}

func TestRecipesRestoreTheChecksum(t *testing.T) {
	t.Parallel()
	for _, tr := range trails {
		t.Run(tr.name, func(t *testing.T) {
			db := pgtest.New(t, "set timezone = 'Asia/Tokyo'")
			tr.exec(t, db.Conn, orders, tr.alter, read(t, "testdata/trails/rails.sql"), read(t, "testdata/trails/"+tr.script+".sql"),
				"create trigger keep after insert or update or delete on :orders for each row execute function keep()",
				read(t, "testdata/backstory.sql"), tr.before)
			want := pgtest.Checksum(t, db.Conn, tr.trail, "sequences")
			tr.exec(t, db.Conn, read(t, "testdata/story.sql"), tr.after)
			if pgtest.Checksum(t, db.Conn, tr.trail, "sequences") == want {
				t.Fatal("the story changed nothing")
			}

			_, cfg := draft(t, db)
			cfg.Rewind.Created = nil // the trail alone must do it
			plan, tables := takeBack(t, db.Conn, cfg)
			table, err := tables.Find(cmp.Or(tr.orders, "orders"))
			must(t, err)
			if pgtest.Checksum(t, db.Conn, tr.trail, "sequences") != want {
				t.Errorf("the rows are not as they were:\n%s",
					pgtest.Value[string](t, db.Conn, "select string_agg(o::text, E'\n' order by id) from "+table.SQL()+" o"))
			}
			if grade := plan.Coverage(table); grade != recorder.Exact || len(plan.Warnings) > 0 {
				t.Errorf("got the grade %q and the warnings %q, want exact and none", grade, plan.Warnings)
			}
			documented(t, cfg.Rewind.Changes[len(cfg.Rewind.Changes)-1].SQL)
		})
	}
}

func takeBack(t *testing.T, conn *pgx.Conn, cfg *config.Config) (*rewind.Plan, *catalog.Catalog) {
	t.Helper()
	pgtest.Exec(t, conn, "select set_config('timezone', $1, false)", cmp.Or(cfg.Source.Timezone, "Asia/Tokyo"))
	tables, err := catalog.Load(t.Context(), conn)
	must(t, err)
	plan, err := rewind.NewPlan(cfg, tables, moment)
	must(t, err)
	t.Cleanup(func() { must(t, plan.Close()) })
	must(t, pgx.BeginFunc(t.Context(), conn, func(pgx.Tx) error { return plan.ReadChanges(t.Context(), conn) }))
	must(t, plan.Finish(t.Context(), conn, recorder.Case{ID: "1", At: moment}))
	cursor, err := plan.Start(t.Context(), conn, moment)
	must(t, err)
	must(t, cursor.ForCase(t.Context(), conn, recorder.Case{ID: "1", At: moment}))
	return plan, tables
}

func TestAModelWithNoTableIsMarked(t *testing.T) {
	t.Parallel()
	text, _ := draft(t, pgtest.New(t, `
		create table people (id int primary key); create table categories (id int primary key); create table order_statuses (id int primary key);
		create table versions (id serial, item_type text, item_id int, event text, object text, created_at timestamp);
		insert into versions (item_type) values ('Person'), ('Category'), ('Shop::OrderStatus'), ('Legacy')`))
	wanted := []string{
		"when 'Person' then 'people'", "when 'Category' then 'categories'", "when 'Shop::OrderStatus' then 'order_statuses'",
		"FILL IN: No table was found for the model Legacy.",
	}
	if missing := slices.DeleteFunc(wanted, func(want string) bool { return strings.Contains(text, want) }); len(missing) > 0 {
		t.Errorf("the draft lacks %q:\n%s", missing, text)
	}
}
