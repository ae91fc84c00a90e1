package jobqueue

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"go.yaml.in/yaml/v3"

	"github.com/replaydiff/replaydiff/internal/text"
)

const (
	// Soon is the longest delay with which a job still belongs to the case.
	Soon = 30 * time.Second
	// MaxFailures is the number after which a job has failed for good, whatever its library would allow.
	MaxFailures = 10
)

// A State says what a case makes of a job.
type State int

// The states of a job that is not done.
const (
	Due     State = iota // a worker can take it
	Running              // a worker has
	Delayed              // it waits for its back-off, or for no longer than Soon
	Later                // it waits for longer
	Failed               // for good
)

// A Job is one that is neither done nor periodic.
type Job struct {
	ID, Name string
	Args     any
	RunAt    time.Time
	State    State
	Failures int
	// Error is that of the last failure.
	Error string
}

// Jobs lists those that are not done, earliest first: all, or those with some ids.
func (q Queue) Jobs(ctx context.Context, conn *pgx.Conn, ids []string) (jobs []Job, err error) {
	var batch pgx.Batch
	batch.Queue("select set_config('timezone', 'UTC', true)")
	batch.Queue(statement{Queue: q}.render("list"), Soon, ids).Query(func(rows pgx.Rows) (err error) {
		jobs, err = pgx.CollectRows(rows, q.scan)
		return err
	})
	err = conn.SendBatch(ctx, &batch).Close()
	return jobs, q.explain(err)
}

func (q Queue) scan(row pgx.CollectableRow) (j Job, err error) {
	var args []byte
	var state string
	var later, delayed bool
	if err := row.Scan(&j.ID, &j.Name, &args, &j.RunAt, &j.Failures, &state, &j.Error, &later, &delayed); err != nil {
		return j, err
	}
	switch {
	case state == "running":
		j.State = Running
	case state == "failed" || j.Failures >= MaxFailures:
		j.State = Failed
	case later && j.Failures == 0:
		j.State = Later
	case delayed:
		j.State = Delayed
	}
	if j.Args = decode(args); q.library.file == "delayed_job" {
		j.Args = handlerArguments(j.Args.(map[string]any)["yaml"])
	}
	return j, nil
}

// decode keeps numbers exact. Null, and what is nested too deep, is nil.
func decode(data []byte) (value any) {
	if text.DecodeJSON(data, &value) != nil {
		return nil
	}
	return value
}

// handlerArguments reads Delayed Job's YAML: an Active Job's arguments, a delayed method's, or else all of the object.
func handlerArguments(handler any) any {
	text, _ := handler.(string)
	var object map[string]any
	if yaml.Unmarshal([]byte(text), &object) != nil {
		return text
	}
	var args any = object
	if job, ok := object["job_data"].(map[string]any); ok {
		args = job["arguments"]
	} else if object["method_name"] != nil {
		args = object["args"]
	}
	encoded, err := json.Marshal(args)
	if err != nil {
		return text
	}
	return decode(encoded)
}

const lockNotAvailable = "55P03"

// Hurry makes a job due now, and wakes the workers. It leaves one alone that a worker has locked.
func (q Queue) Hurry(ctx context.Context, conn *pgx.Conn, job Job) error {
	var batch pgx.Batch
	batch.Queue("select set_config('lock_timeout', '100ms', true)")
	batch.Queue("select "+statement{Queue: q}.Function("hurry")+"($1)", []string{job.ID})
	err := conn.SendBatch(ctx, &batch).Close()
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok && refusal.Code == lockNotAvailable {
		return nil
	}
	return q.explain(err)
}
