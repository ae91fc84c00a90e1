package replay

import (
	"context"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/replay/internal/stage/history"
)

// A job is one trial of one case.
type job struct {
	*history.Case
	trial int
}

// Run replays every trial, and calls each with its result as soon as it ends, one call at a time.
// An error is a fault of replaydiff's, of the machine or of each; a failing agent is a result.
func (r *Replay) Run(ctx context.Context, each func(differ.Result) error) error {
	var mu sync.Mutex
	oneAtATime := func(result differ.Result) error {
		mu.Lock()
		defer mu.Unlock()
		return each(result)
	}
	group, working := errgroup.WithContext(ctx)
	for number, jobs := range r.deal() {
		if len(jobs) > 0 {
			group.Go(func() error { return r.work(working, number, worker{act: deliverOnce}, jobs, oneAtATime) })
		}
	}
	return r.explain(ctx, group.Wait())
}

// Omit leaves out of [Replay.Run] the trials that are done, and returns how many remain. Run calls done before it starts any.
func (r *Replay) Omit(done func(id string, trial int) bool) (remaining int) {
	r.omit = done
	for _, share := range r.deal() {
		remaining += len(share)
	}
	return remaining
}

// deal shares the jobs out in turn, newest first. The shares are fixed, so
// that even the order of rows in a worker's tables is the same in every run.
func (r *Replay) deal() [][]job {
	shares := make([][]job, r.manifest.Workers)
	dealt := 0
	for _, c := range r.cases {
		for trial := 1; trial <= r.manifest.Repeat; trial++ {
			if r.omit != nil && r.omit(c.ID, trial) {
				continue
			}
			shares[dealt%len(shares)] = append(shares[dealt%len(shares)], job{c, trial})
			dealt++
		}
	}
	return shares
}
