package replay

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/recorder/tap"
	"github.com/replaydiff/replaydiff/replay/internal/agent"
	"github.com/replaydiff/replaydiff/replay/internal/stage"
	"github.com/replaydiff/replaydiff/replay/internal/stage/history"
)

// A job is one trial of one case.
type job struct {
	*history.Case
	trial int
}

// An actor plays the agent's part in a scene.
type actor func(ctx context.Context, session *agent.Session, c recorder.Case) (agent.Exit, error)

func deliverOnce(ctx context.Context, session *agent.Session, c recorder.Case) (agent.Exit, error) {
	return session.Deliver(ctx, c, c.At)
}

// A worker replays its share of the jobs on a stage of its own.
type worker struct {
	stage  *stage.Stage
	runner *agent.Runner
	rules  differ.Rules
	act    actor
	// force runs the actor on an invalid case too.
	force bool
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

// Shell stages the newest selected case and opens a shell in the agent's place.
// What is done there is recorded and judged as the agent's would be.
func (r *Replay) Shell(ctx context.Context, stdin io.Reader, stdout, stderr io.Writer) (result differ.Result, err error) {
	shell := func(ctx context.Context, session *agent.Session, c recorder.Case) (agent.Exit, error) {
		return session.Shell(ctx, c, stdin, stdout, stderr)
	}
	jobs := []job{{r.template.History.Cases[0], 1}}
	err = r.work(ctx, 0, worker{act: shell, force: true}, jobs, func(judged differ.Result) error {
		result = judged
		return nil
	})
	return result, err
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

func (r *Replay) work(ctx context.Context, number int, w worker, jobs []job, each func(differ.Result) error) (err error) {
	if w.stage, err = r.template.NewStage(number); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, w.stage.Close(ctx)) }()
	w.runner, w.rules = r.agent.NewRunner(), r.Rules()
	defer func() { err = errors.Join(err, w.runner.Close()) }()
	results := judge{rules: w.rules, each: each, served: r.agent.Served()}
	for i, j := range jobs {
		take := tap.Take{Number: j.trial}
		if results.served && i == len(jobs)-1 {
			take.Quiet = lastQuietTime
		}
		recording, err := w.replay(ctx, j.Case, take)
		if err != nil {
			return fmt.Errorf("case %s: %w", j.ID, err)
		}
		if err := results.add(j.Case.Case, recording); err != nil {
			return err
		}
	}
	return results.flush()
}

func (w worker) replay(ctx context.Context, c *history.Case, take tap.Take) (recording recorder.Recording, err error) {
	if w.runner.Served() {
		take.Quiet = max(take.Quiet, quietTime)
	}
	scene, err := w.stage.Open(ctx, c, take) // rewinds rows, Stripe and the clock to c.At
	if err != nil {
		return recording, err
	}
	defer func() { err = errors.Join(err, scene.Close(ctx)) }() // takes back what the agent did

	invalid := len(scene.Problems) > 0 || len(differ.CheckHistory(c.Case, w.rules)) > 0
	if invalid && !w.force {
		return recorder.Recording{Trial: take.Number, Problems: scene.Problems}, nil
	}
	exit, err := w.actWithinLimits(ctx, c.Case, scene)
	if err != nil {
		return recording, err
	}
	recording, err = scene.Recording(ctx)
	w.runner.Redact(&recording)
	recording.Log, recording.Millis = exit.Log, exit.Millis
	recording.Problems = append(recording.Problems, scene.Problems...)
	if exit.Problem != nil {
		recording.Problems = append(recording.Problems, *exit.Problem)
	}
	err = errors.Join(err, w.addAftermath(&recording))
	return recording, err
}

// actWithinLimits stops a runaway. That is no error: the ceiling that it passed is its finding.
func (w worker) actWithinLimits(ctx context.Context, c recorder.Case, scene *stage.Scene) (agent.Exit, error) {
	limited, stop := context.WithCancel(ctx)
	defer stop()
	go func() {
		select {
		case <-scene.Runaway():
			stop()
		case <-limited.Done():
		}
	}()
	session, err := w.runner.Begin(agent.Wires{Env: scene.Env(), Ports: scene.Ports()})
	if err != nil {
		return agent.Exit{}, err
	}
	exit, err := w.act(limited, session, c)
	if errors.Is(err, context.Canceled) && ctx.Err() == nil {
		err = nil
	}
	return exit, errors.Join(err, checkRoom(), session.Close())
}
