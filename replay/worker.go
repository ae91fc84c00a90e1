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

// work has the workers do some jobs, which come newest case first, and waits for them all.
func work[Job any](ctx context.Context, r *Replay, jobs []Job, do func(context.Context, *trial.Worker, <-chan Job) error) error {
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
	for number, queue := range deal(jobs, r.manifest.Workers, r.remembers()) {
		group.Go(func() error {
			return r.withWorker(working, number, func(w *trial.Worker) error { return do(working, w, queue) })
		})
	}
	err := group.Wait()
	stop(nil)
	return r.explain(ctx, cmp.Or(<-watching, err))
}

// remembers reports whether a process outlives a case, so that a verdict could depend on which cases its worker had before.
func (r *Replay) remembers() bool { return r.agent.Served() || r.app != nil }

// deal returns a queue for each worker that is needed. All share one, so whoever is idle takes the next job, and still only goes back in time.
// Fixed shares are dealt in turn instead, and are the same in every run.
func deal[Job any](jobs []Job, workers int, fixed bool) (queues []<-chan Job) {
	workers = min(workers, len(jobs))
	if !fixed {
		return slices.Repeat([]<-chan Job{queueOf(jobs)}, workers)
	}
	shares := make([][]Job, workers)
	for i, job := range jobs {
		shares[i%workers] = append(shares[i%workers], job)
	}
	for _, share := range shares {
		queues = append(queues, queueOf(share))
	}
	return queues
}

func queueOf[Job any](jobs []Job) <-chan Job {
	queue := make(chan Job, len(jobs))
	for _, job := range jobs {
		queue <- job
	}
	close(queue)
	return queue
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
