package workerdb

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/replaydiff/replaydiff/internal/pgserver"
	"github.com/replaydiff/replaydiff/internal/usererr"
	"github.com/replaydiff/replaydiff/replay/internal/role"
	"github.com/replaydiff/replaydiff/replay/internal/role/reach"
)

// emptyUnreachable empties the tables that no case can reach. The history must have been read, as it is among them.
func (t *Template) emptyUnreachable(ctx context.Context, conn *pgx.Conn) error {
	if len(t.config.Processes) > 0 { // the application may reach any
		return nil
	}
	uses := reach.Uses{Role: role.Name, Queries: t.leaks.Queries(), Statements: []string{t.config.Safeguards.KillSwitch.SQL}}
	for _, q := range t.config.Rewind.SQL {
		uses.Statements = append(uses.Statements, q.SQL)
	}
	tables, err := reach.Unreachable(ctx, conn, uses)
	if err != nil {
		return err
	}
	if err := t.checkUnreached(tables); err != nil || len(tables) == 0 {
		return err
	}
	if t.rewind.Skip(tables); t.InPlace { // no clone would be the smaller for it
		return nil
	}
	if _, err := conn.Exec(ctx, "set local session_replication_role = replica; truncate "+strings.Join(tables, ", ")); err != nil {
		return fmt.Errorf("empty the tables that the agent cannot reach: %w", err)
	}
	return nil
}

// measure finds out how many copies of the finished template the disk can take, and refuses if not even one.
func (t *Template) measure(ctx context.Context, conn *pgx.Conn) error {
	disk, known := t.server.Disk()
	if !known || t.InPlace {
		return nil
	}
	t.room = &room{Disk: disk, shared: t.server.SharesBlocks(ctx, conn)}
	if err := conn.QueryRow(ctx, "select pg_database_size(current_database())").Scan(&t.room.template); err != nil {
		return err
	}
	_, err := t.room.fit(1, true)
	return err
}

// Workers returns how many workers the disk has room for, up to wanted. With insist, fewer is an error.
func (t *Template) Workers(wanted int, insist bool) (int, error) {
	if t.room == nil {
		return wanted, nil
	}
	return t.room.fit(wanted, insist)
}

// A room is the disk that is left once the template is made.
type room struct {
	pgserver.Disk
	template pgserver.Bytes
	// shared is set where a copy shares the template's blocks until it writes to them.
	shared bool
}

// perCopy allows a tenth for the rows that rewinding and undoing leave dead.
func (r *room) perCopy() pgserver.Bytes {
	if r.shared {
		return r.template / 5
	}
	return r.template + r.template/10
}

// spare is for the server's write-ahead log, which stops growing at 1 GB.
func (r *room) spare() pgserver.Bytes { return min(2*r.template, 1e9) }

func (r *room) fit(wanted int, insist bool) (int, error) {
	most := int((r.Free - r.spare()) / r.perCopy())
	if most >= wanted || most > 0 && !insist {
		return min(most, wanted), nil
	}
	setting := cmp.Or(r.Setting, "TMPDIR")
	remedy := "Free some disk, point " + setting + " at a larger one, or list large tables that the agent does not need under source.exclude"
	if most > 0 {
		remedy = fmt.Sprintf("Use --workers %d, or point %s at a larger disk", most, setting)
	}
	return 0, usererr.New("%s: the workers' copies of the database need %s (%d × %s, and %s to spare), and %s is free",
		r.Dir, pgserver.Bytes(wanted)*r.perCopy()+r.spare(), wanted, r.perCopy(), r.spare(), r.Free).
		Fix("%s", remedy)
}
