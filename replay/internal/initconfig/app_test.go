package initconfig_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/replaydiff/replaydiff/internal/testenv/pgtest"
)

func TestQueuesMigrationsAndWebhooksAreNoCases(t *testing.T) {
	t.Parallel()
	text, cfg := draft(t, pgtest.New(t, `
create schema pgboss;
create table pgboss.job (id uuid primary key, name text, state text, start_after timestamptz, singleton_key text, retry_count int);
create table pgboss.subscription (event text primary key, name text, created_on timestamptz);
create table knex_migrations (id serial primary key, name text, migration_time timestamptz);
create table stripe_events (id text primary key, charge_id text, amount int, created_at timestamptz);
insert into stripe_events values ('evt_1', 'ch_3MtwBwLkdIwHu7ix28a3tqPa', 500, now());
create table webhooks (id serial primary key, url text);`))
	if got, want := fmt.Sprint(cfg.Compare.Ignore), "[db.stripe_events.*]"; got != want {
		t.Errorf("ignored: got %s, want %s", got, want)
	}
	if p := cfg.Processes; len(p) != 2 || p[0].Webhooks["stripe"] == "" || fmt.Sprint(p[1].Command) != "[node worker.js]" {
		t.Errorf("want a backend that takes webhooks and a worker, got %+v", p)
	}
	for _, table := range []string{"pgboss", "knex_migrations", "from stripe_events"} {
		if strings.Contains(text, table) {
			t.Errorf("the draft offers %s:\n%s", table, text)
		}
	}
}
