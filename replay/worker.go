package replay

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/replaydiff/replaydiff/replay/internal/app"
	"github.com/replaydiff/replaydiff/replay/internal/trial"
)

// work gives each share of some jobs to a worker of its own, and waits for them all.
func work[Job any](ctx context.Context, r *Replay, shares [][]Job, do func(context.Context, *trial.Worker, []Job) error) error {
	watched, stop := context.WithCancelCause(ctx)
	watching := make(chan error, 1)
	go func() {
		err := app.WatchAllowed(watched, r.config, func() []int { return slices.Concat(r.agent.Groups(), r.app.Groups()) })
		if err != nil {
			stop(err)
		}
		watching <- err
	}()
	group, working := errgroup.WithContext(watched)
	for number, share := range shares {
		if len(share) > 0 {
			group.Go(func() error {
				return r.withWorker(working, number, func(w *trial.Worker) error { return do(working, w, share) })
			})
		}
	}
	err := group.Wait()
	stop(nil)
	return r.explain(ctx, cmp.Or(<-watching, err))
}

// deal shares jobs out in turn. The shares are fixed, so that even the order of rows in a worker's tables is the same in every run.
func deal[Job any](jobs []Job, workers int) [][]Job {
	shares := make([][]Job, workers)
	for i, job := range jobs {
		shares[i%workers] = append(shares[i%workers], job)
	}
	return shares
}

func (r *Replay) withWorker(ctx context.Context, number int, use func(*trial.Worker) error) (err error) {
	w := &trial.Worker{Rules: r.Rules(), Masks: r.masks}
	if w.DB, err = r.template.NewDB(number, r.network.Listen); err != nil {
		return err
	}
	if w.App, err = r.app.NewInstance(w.DB); err != nil {
		return errors.Join(err, w.Close(ctx))
	}
	if w.Watch, err = r.settle.NewWatch(w.DB, r.template); err != nil {
		return errors.Join(err, w.Close(ctx))
	}
	if r.agent != nil {
		w.Runner = r.agent.NewRunner()
	}
	return errors.Join(use(w), w.Close(ctx))
}
