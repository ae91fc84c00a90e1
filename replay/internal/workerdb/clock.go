package workerdb

import (
	"context"
	_ "embed"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
)

//go:embed clock.sql
var clockSQL string

func installClock(ctx context.Context, conn *pgx.Conn) error {
	if _, err := conn.Exec(ctx, clockSQL); err != nil {
		return fmt.Errorf("install the case clock: %w", err)
	}
	return nil
}

// setClock makes the database's clock read at, and tick on from there.
// Within a transaction, now() stays at exactly that moment.
func setClock(ctx context.Context, conn *pgx.Conn, at time.Time) error {
	if _, err := conn.Exec(ctx, "select pg_catalog.replaydiff_set_clock($1)", at); err != nil {
		return fmt.Errorf("set the database's clock: %w", err)
	}
	return nil
}
