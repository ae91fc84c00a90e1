package stage

import (
	"context"
	"errors"
	"fmt"
)

// rehearse runs the whole audit trail back once, on a copy that is then dropped.
// Its gaps are thus known before any agent runs, whatever the number of workers.
func (t *Template) rehearse(ctx context.Context) (err error) {
	if pending, err := t.cursor.Pending(); err != nil || !pending {
		return err
	}
	stage, err := t.newStage("rehearsal", 0)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, stage.Close(ctx), t.drop(ctx, stage.name)) }()
	if err := stage.build(ctx); err != nil {
		return err
	}
	return stage.taps.Unrecorded(ctx, func() error { return stage.cursor.Rehearse(ctx, stage.conn) })
}

func (t *Template) drop(ctx context.Context, database string) error {
	conn, err := t.server.Connect(ctx, "postgres")
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	if _, err := conn.Exec(ctx, "drop database if exists "+database+" with (force)"); err != nil {
		return fmt.Errorf("drop the copy %s: %w", database, err)
	}
	return nil
}
