// Package trial is the one loop by which a case is replayed: rewind, drive, record, undo.
// A run, a check, a drill and a shell differ only in their [Driver].
package trial

import (
	"context"
	"errors"
	"fmt"
	"log/slog"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/recorder/tap"
	"github.com/replaydiff/replaydiff/replay/internal/agent"
	"github.com/replaydiff/replaydiff/replay/internal/app"
	"github.com/replaydiff/replaydiff/replay/internal/history"
	"github.com/replaydiff/replaydiff/replay/internal/mask"
	"github.com/replaydiff/replaydiff/replay/internal/settle"
	"github.com/replaydiff/replaydiff/replay/internal/workerdb"
)

// A Worker runs one trial after another, newest case first.
type Worker struct {
	DB *workerdb.DB
	// Runner is nil if no driver starts the agent.
	Runner *agent.Runner
	// App is nil if the config has none.
	App   *app.Instance
	Watch *settle.Watch
	Rules differ.Rules
	Masks *mask.Key
}

// A Driver does what happens in a trial, and says how the agent ended.
type Driver func(context.Context, *Trial) (agent.Exit, error)

// Run returns what was done in one trial of a case. If the driver did not start the agent, that is only the trial's problems.
func (w *Worker) Run(ctx context.Context, c *history.Case, take tap.Take, drive Driver) (_ recorder.Recording, err error) {
	slog.DebugContext(ctx, "rewinding", "case", c.ID, "trial", take.Number, "at", c.At)
	t, err := w.begin(ctx, c, take) // rewinds the rows, the services and the clock to c.At
	if err != nil {
		return recorder.Recording{}, fmt.Errorf("case %s: %w", c.ID, err)
	}
	defer func() {
		if err = errors.Join(err, t.undo(ctx)); err != nil {
			err = fmt.Errorf("case %s: %w", c.ID, err)
		}
	}()

	exit, err := drive(ctx, t)
	if t.session == nil {
		return recorder.Recording{Trial: take.Number, Problems: t.problems}, err
	}
	t.session.Close()
	if err == nil {
		err = t.Settle(ctx)
	}
	if err := errors.Join(err, checkRoom()); err != nil {
		return recorder.Recording{}, err
	}
	return t.recording(ctx, exit)
}

func (w *Worker) begin(ctx context.Context, c *history.Case, take tap.Take) (_ *Trial, err error) {
	t := &Trial{Case: c.Case, worker: w, spoilsApp: take.Inject != nil}
	if t.problems, err = w.DB.Rewind(ctx, c); err != nil {
		return nil, err
	}
	if err := w.Watch.Reset(ctx); err != nil {
		return nil, err
	}
	if w.App != nil {
		if err := w.App.Ready(ctx, c.At); err != nil {
			return nil, err
		}
		if err := w.Watch.Reset(ctx); err != nil { // a process may have made a queue, or a job
			return nil, err
		}
		if err := w.DB.SetClock(ctx, c.At); err != nil { // the time that this took is not the agent's
			return nil, err
		}
	}
	take.Settles, take.Polls = w.Watch.Settles(), w.Watch.AgentPolls()
	t.taps, err = w.DB.Taps.Begin(ctx, c.Case, take)
	return t, err
}

// Close stops a served agent, the application and the taps.
func (w *Worker) Close(ctx context.Context) (err error) {
	if w.Runner != nil {
		err = w.Runner.Close()
	}
	return errors.Join(err, w.App.Close(), w.DB.Close(ctx))
}
