package replay

import (
	"context"
	"errors"
	"fmt"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/recorder/tap"
	"github.com/replaydiff/replaydiff/replay/internal/agent"
	"github.com/replaydiff/replaydiff/replay/internal/snapshot/mask"
	"github.com/replaydiff/replaydiff/replay/internal/stage"
	"github.com/replaydiff/replaydiff/replay/internal/stage/history"
)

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
	masks  *mask.Key
	act    actor
	// force runs the actor on an invalid case too.
	force bool
}

// work replays and judges the jobs, one after the other.
func (r *Replay) work(ctx context.Context, number int, w worker, jobs []job, each func(differ.Result) error) (err error) {
	if w.stage, err = r.template.NewStage(number); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, w.stage.Close(ctx)) }()
	w.runner, w.rules, w.masks = r.agent.NewRunner(), r.Rules(), r.masks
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
	w.masks.Align(c.Human, &recording)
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
	session, err := w.runner.Begin(scene.Wires())
	if err != nil {
		return agent.Exit{}, err
	}
	defer session.Close()
	exit, err := w.act(limited, session, c)
	if errors.Is(err, context.Canceled) && ctx.Err() == nil {
		err = nil
	}
	return exit, errors.Join(err, checkRoom())
}
