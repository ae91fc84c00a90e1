package workerdb

import (
	"context"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/replaydiff/replaydiff/internal/pgserver"
	"github.com/replaydiff/replaydiff/internal/testenv/pgtest"
	"github.com/replaydiff/replaydiff/replay/internal/config"
	"github.com/replaydiff/replaydiff/replay/internal/history"
	"github.com/replaydiff/replaydiff/replay/internal/snapshot"
)

// A template hides newer rows and empties the tickets, which the agent cannot read. Neither may reach the base.
func TestOneBaseServesAnyChoiceOfCases(t *testing.T) {
	source := pgtest.New(t, `create table tickets (id int, at date); insert into tickets values (1, '2024-01-15'), (2, '2024-02-15');
		create table orders (id int primary key, created_at date); insert into orders values (1, '2024-01-01'), (2, '2024-02-01'), (3, '2024-03-01')`)
	cfg := &config.Config{
		Cases:  config.Cases{Query: config.Query{SQL: "select id, at from tickets"}},
		Rewind: config.Rewind{Created: map[string]string{"orders": "created_at"}},
		Role:   config.Role{Select: []config.Grant{{Table: "orders"}}},
	}
	origin, err := snapshot.Inspect(t.Context(), snapshot.Source{URL: source.URL()})
	must(t, err)
	base, err := newBase(t.Context(), cfg, origin, pgtest.OwnServer(t))
	must(t, err)

	for orders, id := range []string{"1", "2"} { // the older case first, which a used base could not follow with a newer
		var cases *history.History
		must(t, base.Read(t.Context(), func(ctx context.Context, conn *pgx.Conn) (err error) {
			cases, err = history.Read(ctx, conn, cfg, base.Tables, history.Selection{Named: []string{id}})
			return err
		}))
		clone, err := base.Clone(t.Context(), "case_"+id)
		must(t, err)
		template, err := clone.IntoTemplate(t.Context(), cases)
		must(t, err)
		conn := pgtest.Connect(t, base.server, template.database)
		if got := pgtest.Value[int](t, conn, "select count(*) from orders"); got != orders+1 {
			t.Errorf("case %s sees %d orders, want %d", id, got, orders+1)
		}
		must(t, template.Close())
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// newBase is [Copy] and then [Base.Admit].
func newBase(ctx context.Context, cfg *config.Config, origin *snapshot.Origin, server *pgserver.Server) (*Base, error) {
	b, err := Copy(ctx, cfg, origin, server)
	if err != nil {
		return nil, err
	}
	return b, b.Admit(ctx)
}
