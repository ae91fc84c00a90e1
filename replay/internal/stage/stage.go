package stage

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/replaydiff/replaydiff/recorder/tap"
	"github.com/replaydiff/replaydiff/replay/internal/stage/rewind"
)

// A Stage is one worker's database and taps. Its cases must come newest first.
type Stage struct {
	template *Template
	worker   int
	// name is that of the database and of the role that logs in to it.
	name, password string
	taps           *tap.Taps

	// conn is nil until the database is built, and again once it cannot be trusted.
	conn   *pgx.Conn
	cursor rewind.Cursor
}

// NewStage starts the taps of a worker. Its database is copied when the first scene opens.
func (t *Template) NewStage(worker int) (*Stage, error) {
	return t.newStage(fmt.Sprintf("worker_%d", worker), worker)
}

func (t *Template) newStage(purpose string, worker int) (*Stage, error) {
	s := &Stage{template: t, worker: worker, name: t.server.Name(purpose), password: rand.Text()}
	login, err := t.server.Config(s.name)
	if err != nil {
		return nil, err
	}
	login.User, login.Password = s.name, s.password
	s.taps, err = tap.Start(&login.Config, t.stripe, t.network)
	return s, err
}

func (s *Stage) build(ctx context.Context) (err error) {
	if err := s.template.clone(ctx, s.worker, s.name, s.password); err != nil {
		return err
	}
	if s.conn, err = s.template.server.Connect(ctx, s.name); err != nil {
		return err
	}
	s.cursor = s.template.cursor
	return s.taps.Attach(ctx, s.conn)
}

// discard gives the database up, so that the next scene starts from the template.
func (s *Stage) discard(ctx context.Context) error {
	if s.conn == nil {
		return nil
	}
	conn := s.conn
	s.conn = nil
	return conn.Close(ctx)
}

// Close stops the taps. The database goes with the server.
func (s *Stage) Close(ctx context.Context) error {
	return errors.Join(s.taps.Close(), s.discard(ctx))
}
