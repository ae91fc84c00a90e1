package initconfig

import (
	"context"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/replaydiff/replaydiff/internal/kinds"
	"github.com/replaydiff/replaydiff/replay/internal/jobqueue"
)

// migrationTables are those of Rails and Ecto, Knex, Prisma, Django, Alembic, Flyway, Liquibase, goose, Sequelize, Drizzle and others.
var migrationTables = strings.Fields(`schema_migrations ar_internal_metadata knex_migrations knex_migrations_lock _prisma_migrations
	django_migrations alembic_version flyway_schema_history databasechangelog databasechangeloglock goose_db_version SequelizeMeta
	__drizzle_migrations __EFMigrationsHistory _sqlx_migrations pgmigrations kysely_migration kysely_migration_lock migrations`)

// An application is what the tables tell of the backend. The commands are its stack's usual ones.
type application struct {
	Server, Worker string
	// Queues are the libraries' names.
	Queues []string
	// Ignore has the kinds of the rows in which webhooks are logged.
	Ignore []string
}

const rails = `[bin/rails, server, --port, "${PORT}"]`

// commands has a server and a worker by library. Oban and River usually work inside the server.
var commands = map[string][2]string{
	"pg-boss":         {"[node, server.js]", "[node, worker.js]"},
	"Graphile Worker": {"[node, server.js]", "[node_modules/.bin/graphile-worker]"},
	"Oban":            {"[mix, phx.server]"},
	"GoodJob":         {rails, "[bundle, exec, good_job, start]"},
	"Solid Queue":     {rails, "[bin/jobs]"},
	"Delayed Job":     {rails, `[bin/rails, "jobs:work"]`},
}

// findApplication sets aside the tables of queues, migrations and webhooks.
func (d *draft) findApplication(ctx context.Context, conn *pgx.Conn) error {
	var queues []jobqueue.Queue
	err := readOnly(ctx, conn, func() (err error) {
		queues, err = jobqueue.Find(ctx, conn)
		return err
	})
	d.App.Server = "[./your-backend]"
	var ofQueues []string
	for _, q := range queues {
		d.found = append(d.found, "Jobs ("+q.Library()+"): "+q.Table())
		ofQueues, d.App.Queues = append(ofQueues, q.Tables()...), append(d.App.Queues, q.Library())
		if usual, known := commands[q.Library()]; known {
			d.App.Server, d.App.Worker = usual[0], usual[1]
		}
	}
	for _, t := range d.own() {
		switch {
		case slices.Contains(ofQueues, t.Name()):
		case slices.Contains(migrationTables, t.Relation):
			d.note("Migrations", t)
		case t.logsWebhooks():
			d.note("Webhooks", t)
			d.App.Ignore = append(d.App.Ignore, kinds.Row(t.Name(), "*"))
		default:
			continue
		}
		d.bookkeeping = append(d.bookkeeping, t)
	}
	return err
}

// logsWebhooks is false for a table of the addresses to which the application sends its own.
func (t *table) logsWebhooks() bool {
	return t.is("stripe_event", "djstripe_event", "processed_event", "webhook_event", "webhook_call", "webhook_log", "webhookeventtrigger") ||
		t.is("webhook") && t.named(texts, "url", "target_url", "endpoint", "endpoint_url", "callback_url") == ""
}
