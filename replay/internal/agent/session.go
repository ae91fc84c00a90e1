package agent

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/replaydiff/replaydiff/recorder"
)

// A Session is one trial of a case. Its deliveries share a state folder. It is safe for concurrent use.
type Session struct {
	runner *Runner
	wires  Wires
	folder scratch

	mu         sync.Mutex
	deliveries []*Delivery
}

// Deliver is [Session.Start] and [Delivery.Wait].
func (s *Session) Deliver(ctx context.Context, c recorder.Case, now time.Time) (Exit, error) {
	return s.Start(ctx, c, now).Wait()
}

// Start hands the agent the case, and tells it that the time is now: c.At, or later for a restart.
// The input may differ from one delivery to the next, and deliveries may overlap.
func (s *Session) Start(ctx context.Context, c recorder.Case, now time.Time) *Delivery {
	ctx, stop := context.WithCancelCause(ctx)
	d := &Delivery{stop: stop, done: make(chan struct{})}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.deliveries = append(s.deliveries, d)
	deliver := s.runOnce
	if s.runner.agent.Served() {
		deliver = s.post
	}
	go func() {
		defer close(d.done)
		defer stop(nil)
		d.exit, d.err = deliver(ctx, c, now)
		if errors.Is(d.err, context.Canceled) && errors.Is(context.Cause(ctx), errKilled) {
			d.exit.Killed, d.err = true, nil
		}
	}()
	return d
}

// Kill sends SIGKILL to the process group of each running delivery, and returns once they are dead.
// A served agent is started again for the next one.
func (s *Session) Kill() {
	s.mu.Lock()
	deliveries := slices.Clone(s.deliveries)
	s.mu.Unlock()
	for _, d := range deliveries {
		d.stop(errKilled)
	}
	for _, d := range deliveries {
		<-d.done
	}
}

// Close kills the deliveries that still run. An idle served agent stays.
func (s *Session) Close() {
	s.Kill()
	if !s.runner.agent.Served() {
		s.runner.removals.Go(s.folder.remove)
	}
}

var errKilled = errors.New("killed")

// A Delivery is the agent at work on a case.
type Delivery struct {
	stop context.CancelCauseFunc
	done chan struct{}
	exit Exit
	err  error
}

// Wait returns when the agent is done. What it did wrong is the Exit's Problem; an error is a failure of ours, or ctx's.
func (d *Delivery) Wait() (Exit, error) {
	<-d.done
	return d.exit, d.err
}

// runOnce gives the case to a new process, and returns once its whole process group has ended.
func (s *Session) runOnce(ctx context.Context, c recorder.Case, now time.Time) (exit Exit, err error) {
	a := s.runner.agent
	input, err := encodeCase(c)
	if err != nil {
		return Exit{}, err
	}
	l, err := s.prepare(c, now)
	if err != nil {
		return Exit{}, err
	}
	output := newLog(secrets(a.fixed, s.wires.Env))
	limited, cancel := context.WithTimeout(ctx, a.cfg.Agent.Timeout)
	defer cancel()

	l.linger = lingerTime
	started := time.Now()
	killed, ended := l.run(limited, input, output)
	exit = Exit{Millis: millisSince(started), Log: output.String(), KilledChild: killed}
	if ctx.Err() != nil {
		return exit, ctx.Err()
	}
	exit.Problem, err = a.problem(ended, exit.Log)
	return exit, err
}
