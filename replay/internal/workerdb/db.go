package workerdb

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/recorder/tap"
	"github.com/replaydiff/replaydiff/replay/internal/doubt"
	"github.com/replaydiff/replaydiff/replay/internal/history"
	"github.com/replaydiff/replaydiff/replay/internal/query"
	"github.com/replaydiff/replaydiff/replay/internal/rewind"
)

// A DB is one worker's database. Its cases must come newest first.
type DB struct {
	// Taps capture the changes to its rows.
	Taps *tap.Taps

	template *Template
	worker   int
	// name is that of the database and of the role that logs in to it.
	name, password string

	// conn is nil until the database is cloned, and again once it cannot be trusted.
	conn   *pgx.Conn
	cursor rewind.Cursor
	// rewound is the present case, once its rows are rewound.
	rewound *doubt.Rewound
}

// A Listen starts a worker's taps, which pass the agent's SQL on to a login.
type Listen func(login *pgconn.Config) (*tap.Taps, error)

// NewDB starts a worker's taps. The template is cloned for the first case. The caller must call [DB.Close].
func (t *Template) NewDB(worker int, listen Listen) (*DB, error) {
	db := &DB{template: t, worker: worker, name: t.server.Name(fmt.Sprint("worker_", worker)), password: rand.Text()}
	login, err := t.server.Config(db.name)
	if err != nil {
		return nil, err
	}
	login.User, login.Password = db.name, db.password
	db.Taps, err = listen(&login.Config)
	return db, err
}

// Rewind takes the rows and the clock back to a case's moment, and checks for leaks.
// With any problem, the case cannot be replayed faithfully.
func (db *DB) Rewind(ctx context.Context, c *history.Case) (problems []recorder.Problem, err error) {
	if err := db.open(ctx); err != nil {
		return nil, err
	}
	problems = slices.Clone(c.Problems)
	if err := db.rewindRows(ctx, c); errors.Is(err, rewind.ErrHistory) {
		message := "The case's past cannot be restored: " + err.Error() + "."
		problems = append(problems, recorder.Problem{Code: recorder.BadHistory, Subject: "rewind", Message: message})
	} else if err != nil {
		return nil, err
	}
	if len(problems) == 0 {
		if problems, err = db.template.leaks.Run(ctx, db.conn, c); err != nil {
			return nil, err
		}
	}
	return problems, db.SetClock(ctx, c.At) // once more, so that the time spent here is not the agent's
}

func (db *DB) open(ctx context.Context) (err error) {
	if db.conn != nil {
		return nil
	}
	t := db.template
	slog.DebugContext(ctx, "cloning the template", "worker", db.worker)
	if err := t.maintain(ctx, func(conn *pgx.Conn) error { return db.clone(ctx, conn) }); err != nil {
		return err
	}
	if db.conn, err = t.server.Connect(ctx, db.name); err != nil {
		return err
	}
	db.cursor = t.cursor
	return db.Taps.Attach(ctx, db.conn)
}

func (db *DB) clone(ctx context.Context, conn *pgx.Conn) error {
	if err := drop(ctx, conn, db.name); err != nil {
		return err
	}
	if err := db.template.createLogin(ctx, conn, db.name, db.password, db.template.role); err != nil {
		return err
	}
	db.template.cloning.take(db.worker)
	defer db.template.cloning.pass()
	if err := db.template.cloneTo(ctx, conn, db.name); err != nil {
		return err
	}
	return db.admitApp(ctx, conn)
}

func (db *DB) rewindRows(ctx context.Context, c *history.Case) error {
	db.rewound = nil
	err := db.Taps.Unrecorded(ctx, func() error {
		if err := setClock(ctx, db.conn, c.At); err != nil {
			return err
		}
		return db.cursor.Back(ctx, db.conn, c.At)
	})
	if err != nil {
		return err
	}
	db.rewound, err = db.template.doubts.Rewind(ctx, db.conn, c, func() error { return db.cursor.ForCase(ctx, db.conn, c.Case) })
	if err != nil {
		return err
	}
	return db.refreshViews(ctx)
}

// refreshViews takes today's answers out of the materialized views that the agent can reach.
func (db *DB) refreshViews(ctx context.Context) error {
	for _, view := range db.template.views {
		err := db.Taps.Unrecorded(ctx, func() error {
			_, err := db.conn.Exec(ctx, "refresh materialized view "+view.SQL())
			return err
		})
		if refusal := query.Refusal(err); refusal != nil {
			return fmt.Errorf("%w: refreshing %s failed: %s", rewind.ErrHistory, view.Name(), refusal.Message)
		} else if err != nil {
			return err
		}
	}
	return nil
}

// SetClock changes no row.
func (db *DB) SetClock(ctx context.Context, now time.Time) error {
	return db.Taps.Unrecorded(ctx, func() error { return setClock(ctx, db.conn, now) })
}

// Uses says which of the role's grants some statements needed.
func (db *DB) Uses(ctx context.Context, statements tap.Statements) ([]recorder.Use, error) {
	login, err := db.template.server.Config(db.name)
	if err != nil {
		return nil, err
	}
	return db.template.analyst.Uses(ctx, login, statements)
}

// Discard gives the database up, so that the next case starts from the template.
func (db *DB) Discard(ctx context.Context) error {
	if db.conn == nil {
		return nil
	}
	conn := db.conn
	db.conn = nil
	return conn.Close(ctx)
}

// Close stops the taps. The database goes with the server.
func (db *DB) Close(ctx context.Context) error {
	return errors.Join(db.Taps.Close(), db.Discard(ctx))
}
