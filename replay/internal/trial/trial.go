package trial

import (
	"context"
	"errors"
	"log/slog"
	"reflect"
	"slices"
	"time"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/recorder/tap"
	"github.com/replaydiff/replaydiff/replay/internal/agent"
	"github.com/replaydiff/replaydiff/replay/internal/doubt"
)

// A Trial is one case in its own past, with the taps listening.
type Trial struct {
	Case recorder.Case

	worker *Worker
	taps   *tap.Trial
	// problems came up when the case was rewound.
	problems []recorder.Problem
	session  *agent.Session
	// spoilsApp means that the application must start afresh: it has unfinished work, or would remember a drill's case in the next trial.
	spoilsApp bool
	// gaveUp means that the case did not settle, and is not waited for again.
	gaveUp   bool
	backoffs []float64
}

// Invalid gives the reasons why the case cannot be judged, if there are any.
func (t *Trial) Invalid() []recorder.Problem {
	return slices.Concat(t.problems, differ.CheckHistory(t.Case, t.worker.Rules))
}

// Foresee returns the doubts that an agent would meet if it read all that it may about the case, and what would make that invalid.
func (t *Trial) Foresee(ctx context.Context) ([]recorder.Doubt, []recorder.Problem, error) {
	return t.worker.DB.Doubts(ctx, doubt.Reads{Foreseen: true})
}

// Agent opens the trial's one session with the agent, which ends with the driver.
func (t *Trial) Agent() (*agent.Session, error) {
	taps := t.worker.DB.Taps
	session, err := t.worker.Runner.Begin(agent.Wires{Env: t.taps.Env(), Ports: t.taps.Ports(), Refused: taps.Refused, Bypassed: taps.Bypassed("")})
	if err == nil {
		t.session = session
	}
	return session, err
}

// Runaway is closed when the agent should be stopped.
func (t *Trial) Runaway() <-chan struct{} { return t.taps.Runaway() }

// Millis is the time since the trial began, as on its sends.
func (t *Trial) Millis() float64 { return t.taps.Millis() }

// Drain waits for what a dead agent had already sent, and ends its database sessions and so its locks.
func (t *Trial) Drain(ctx context.Context) error { return t.taps.Settle(ctx) }

// PassTime moves the database's clock and the services' on. No row changes.
func (t *Trial) PassTime(ctx context.Context, span time.Duration) error {
	now := t.taps.PassTime(span)
	return errors.Join(t.worker.DB.SetClock(ctx, now), t.worker.App.SetClock(now))
}

// Stalled reports whether, beside the send that is held, the agent has another waiting or waits for a lock.
func (t *Trial) Stalled(ctx context.Context) (bool, error) {
	if t.taps.Queued() {
		return true, nil
	}
	return t.worker.DB.WaitsForLock(ctx)
}

// recording cuts the agent off, and returns all that it did.
func (t *Trial) recording(ctx context.Context, exit agent.Exit) (recorder.Recording, error) {
	recording, err := t.taps.End(ctx)
	if err != nil {
		return recording, err
	}
	if err := t.worker.Watch.Finish(ctx, &recording); err != nil {
		return recording, err
	}
	statements := t.taps.TakeStatements()
	recording.Unjudged = append(recording.Unjudged, t.worker.DB.UnorderedReads(statements)...)
	recording.Unjudged = append(recording.Unjudged, t.worker.DB.PartialReads(statements)...)
	if recording.Uses, err = t.worker.DB.Uses(ctx, statements); err != nil {
		return recording, err
	}
	doubts, unsound, err := t.worker.DB.Doubts(ctx, doubt.Reads{Statements: statements, Uses: recording.Uses})
	if err != nil {
		return recording, err
	}
	recording.Doubts = slices.DeleteFunc(recording.Doubts, func(read recorder.Doubt) bool { // the case may have it whatever is read
		return slices.ContainsFunc(doubts, func(d recorder.Doubt) bool { return reflect.DeepEqual(d, read) })
	})
	recording.Doubts, recording.Problems = append(recording.Doubts, doubts...), append(recording.Problems, unsound...)
	t.worker.Runner.Redact(&recording)
	t.worker.Masks.Align(t.Case.Human, &recording)
	recording.Problems = append(recording.Problems, t.problems...)
	slog.DebugContext(ctx, "recorded", "case", t.Case.ID, "ms", exit.Millis, "actions", len(recording.Actions))
	err = errors.Join(t.worker.Runner.Finish(&recording, exit), t.worker.App.Finish(&recording))
	t.spoilsApp = t.spoilsApp || slices.ContainsFunc(recording.Problems, func(p recorder.Problem) bool { return p.Code == recorder.Timeout })
	return recording, err
}

// undo takes back what the agent did.
func (t *Trial) undo(ctx context.Context) error {
	t.worker.App.Stop(t.spoilsApp)
	err := t.taps.Undo(ctx)
	if errors.Is(err, tap.ErrRebuild) {
		t.worker.App.Stop(true)
		return t.worker.DB.Discard(ctx)
	}
	return err
}
