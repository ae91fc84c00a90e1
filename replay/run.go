package replay

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/recorder/tap"
	"github.com/replaydiff/replaydiff/replay/internal/agent"
	"github.com/replaydiff/replaydiff/replay/internal/history"
	"github.com/replaydiff/replaydiff/replay/internal/trial"
)

// A served agent's trial ends when the wires have been quiet this long. After a worker's last one, nothing else would notice late work.
const (
	quietTime     = 100 * time.Millisecond
	lastQuietTime = time.Second
)

// A job is one trial of one case.
type job struct {
	*history.Case
	trial int
}

// Run replays every trial, and calls each with its result as soon as it ends, one call at a time.
// An error is a failure of replaydiff, of the machine or of each; a failing agent is a result.
func (r *Replay) Run(ctx context.Context, each func(differ.Result) error) error {
	var mu sync.Mutex
	oneAtATime := func(result differ.Result) error {
		mu.Lock()
		defer mu.Unlock()
		return each(result)
	}
	return work(ctx, r, r.jobs(), func(ctx context.Context, w *trial.Worker, jobs <-chan job) error {
		return r.runJobs(ctx, w, jobs, deliver, oneAtATime)
	})
}

// Omit leaves out of [Replay.Run] the trials that are done, and returns how many remain. Run calls done before it starts any.
func (r *Replay) Omit(done func(id string, trial int) bool) (remaining int) {
	r.omit = done
	return len(r.jobs())
}

// jobs come newest case first.
func (r *Replay) jobs() (jobs []job) {
	for _, c := range r.cases {
		for number := 1; number <= r.manifest.Repeat; number++ {
			if r.omit == nil || !r.omit(c.ID, number) {
				jobs = append(jobs, job{c, number})
			}
		}
	}
	return jobs
}

// runJobs replays and judges the jobs, one after the other.
func (r *Replay) runJobs(ctx context.Context, w *trial.Worker, jobs <-chan job, drive trial.Driver, each func(differ.Result) error) error {
	results := judge{rules: r.Rules(), each: each, served: r.remembers(), humanKinds: r.humanKinds()}
	for j := range jobs {
		take := tap.Take{Number: j.trial}
		if r.agent.Served() && len(jobs) == 0 { // its worker has the queue to itself
			take.Quiet = lastQuietTime
		} else if r.agent.Served() {
			take.Quiet = quietTime
		}
		recording, err := w.Run(ctx, j.Case, take, drive)
		if err != nil {
			return err
		}
		if recording.Background, err = r.background(ctx, j.Case.Case, recording); err != nil {
			return fmt.Errorf("case %s: %w", j.ID, err)
		}
		if err := results.add(w.Masks.Sharpen(j.Case.Case, recording.Actions), recording); err != nil {
			return err
		}
	}
	return results.flush()
}

// deliver is the driver of a run: it gives a valid case to the agent, once.
func deliver(ctx context.Context, t *trial.Trial) (agent.Exit, error) {
	if len(t.Invalid()) > 0 {
		return agent.Exit{}, nil
	}
	return withinLimits(ctx, t, func(ctx context.Context, session *agent.Session) (agent.Exit, error) {
		return session.Deliver(ctx, t.Case, t.Case.At)
	})
}

// withinLimits stops a runaway. That is no error: the ceiling that it passed is its finding.
func withinLimits(ctx context.Context, t *trial.Trial, run func(context.Context, *agent.Session) (agent.Exit, error)) (agent.Exit, error) {
	session, err := t.Agent()
	if err != nil {
		return agent.Exit{}, err
	}
	limited, stop := context.WithCancel(ctx)
	defer stop()
	go func() {
		select {
		case <-t.Runaway():
			stop()
		case <-limited.Done():
		}
	}()
	exit, err := run(limited, session)
	if errors.Is(err, context.Canceled) && ctx.Err() == nil {
		err = nil
	}
	return exit, err
}
