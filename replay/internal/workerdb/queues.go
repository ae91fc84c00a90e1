package workerdb

import (
	"context"
	"math"

	"github.com/jackc/pgx/v5"

	"github.com/replaydiff/replaydiff/internal/sqltext"
	"github.com/replaydiff/replaydiff/replay/internal/jobqueue"
)

// emptyQueues removes production's jobs, which no case may run. The history must have been read, as it may come from them.
func (t *Template) emptyQueues(ctx context.Context, conn *pgx.Conn) error {
	if !t.config.Settles() {
		return nil
	}
	queues, err := jobqueue.Find(ctx, conn)
	for _, q := range queues {
		if err == nil {
			err = q.Empty(ctx, conn)
		}
	}
	return err
}

// Conn is the superuser's, from [DB.Rewind] until the trial is undone. What is written on it is undone, and is nobody's action.
func (db *DB) Conn() *pgx.Conn { return db.conn }

// ListenForSettle returns the variables and the ports of settle.command. It logs in as the first process, or else as the agent.
func (db *DB) ListenForSettle() (env map[string]string, ports []int, err error) {
	login, err := db.AppLogin(0)
	if err != nil {
		return nil, nil, err
	}
	if len(db.template.config.Processes) == 0 {
		login.User = db.name
	}
	return db.Taps.ListenAside(login)
}

// Mentions reports whether a statement has a name among its words.
func Mentions(sql, name string) bool { return names(sqltext.Words(sql, math.MaxInt), name) }
