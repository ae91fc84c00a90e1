package tap

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/recorder/internal/journal"
	"github.com/replaydiff/replaydiff/recorder/internal/rowcapture"
	"github.com/replaydiff/replaydiff/recorder/internal/services/mail/mailapi"
	"github.com/replaydiff/replaydiff/recorder/internal/services/model"
	"github.com/replaydiff/replaydiff/recorder/internal/services/stripe"
	"github.com/replaydiff/replaydiff/recorder/internal/writegate"
)

// ErrRebuild means that undo cannot be trusted, and the database must be copied afresh.
var ErrRebuild = rowcapture.ErrRebuild

// A Take says which trial of a case this is, and under what faults it runs.
type Take struct {
	// Number counts from 1.
	Number int
	// Inject, if set, chooses the fault of each send while the send is held.
	Inject func(recorder.Send) Fault
	// Quiet is set for a served agent, whose idle database connections then outlive the trial.
	// The trial ends once the wires have been silent for that long.
	Quiet time.Duration
}

// A Trial is one replay of one case.
type Trial struct {
	taps    *Taps
	take    Take
	journal *journal.Journal
	gate    *writegate.Gate
	stripe  *stripe.Account
	models  *model.Session
	mailAPI *mailapi.Handler
	// isGap marks the stand-in between two trials of a served agent, and late a trial after a gap that was not silent.
	isGap, late bool

	// Requests hold the lock for reading, so that hanging up waits for them.
	requests sync.RWMutex
	ended    bool
}

// Begin starts to record a case, whose clock reads c.At. The caller must call [Trial.Undo].
func (t *Taps) Begin(ctx context.Context, c recorder.Case, take Take) (*Trial, error) {
	previous, declared := t.trial.Load(), t.hasDeclared()
	if err := t.emptyActionsFile(); err != nil {
		return nil, fmt.Errorf("empty the file for declared actions: %w", err)
	}
	trial := t.newTrial(ctx, c, take)
	t.postgres.Use(trial.journal)
	t.mail.Use(trial.journal, trial.gate)
	t.trial.Store(trial)
	queried := t.postgres.Resume()
	if previous != nil && previous.isGap && (previous.endGap() || queried || declared) {
		trial.reportLateWork()
	}
	return trial, nil
}

func (t *Taps) newTrial(ctx context.Context, c recorder.Case, take Take) *Trial {
	j := journal.New(c.At)
	trial := &Trial{taps: t, take: take, journal: j, stripe: t.stripe.store.Account(j, t.stripeKey)}
	limits := t.network.options.Limits
	if take.Inject != nil {
		// Production has no such gateway, so a ceiling must not hide what a fault would cost. Tokens are paid for here too.
		limits = recorder.Limits{Tokens: limits.Tokens}
	}
	annotate := func(send *recorder.Send) error {
		if trial.isGap { // the database is being staged
			return nil
		}
		return trial.annotate(ctx, send)
	}
	trial.gate = writegate.New(j, writegate.Options{Limits: limits, Annotate: annotate, Inject: take.Inject})
	trial.models, trial.mailAPI = trial.beginModels(c), mailapi.NewHandler(j, trial.gate)
	return trial
}

// Runaway is closed when the agent goes on calling past a ceiling, and should be stopped.
func (t *Trial) Runaway() <-chan struct{} { return t.gate.Ceilings.Runaway() }

// End cuts the agent off from the wires and returns what it did.
func (t *Trial) End(ctx context.Context) (recorder.Recording, error) {
	if t.served() {
		t.awaitQuiet()
	}
	if err := t.hangUp(ctx); err != nil {
		return recorder.Recording{}, err
	}
	sends, err := t.sends(ctx)
	if err != nil {
		return recorder.Recording{}, err
	}
	if err := t.taps.rows.Record(ctx, t.journal); err != nil {
		return recorder.Recording{}, fmt.Errorf("read the row changes: %w", err)
	}
	if err := t.recordDeclared(ctx); err != nil {
		return recorder.Recording{}, err
	}
	if t.served() { // so that what is declared from here on shows as late
		if err := t.taps.emptyActionsFile(); err != nil {
			return recorder.Recording{}, err
		}
	}
	recording, err := t.journal.Recording()
	recording.Trial, recording.Sends, recording.Usage = t.take.Number, sends, t.gate.Ceilings.Usage()
	return recording, err
}

func (t *Trial) hangUp(ctx context.Context) error {
	if t.served() && !t.ended {
		t.beginGap(ctx)
	}
	t.models.End() // first, or the lock would wait for a slow model
	t.requests.Lock()
	defer t.requests.Unlock()
	if t.ended {
		return nil
	}
	t.ended = true
	if t.served() {
		t.taps.postgres.Pause()
	} else {
		t.taps.mail.Use(nil, nil)
		if t.taps.postgres.Disconnect() {
			t.reportCancelledStatement()
		}
	}
	t.taps.postgres.Use(nil)
	return t.taps.rows.EndSessions(ctx)
}

// reportCancelledStatement keeps a write that production would have finished from passing for no write at all.
func (t *Trial) reportCancelledStatement() {
	t.journal.Problem(recorder.Problem{
		Code:    recorder.AgentError,
		Subject: "unfinished statement",
		Message: "A statement was still running when the agent ended, so its effect is unknown. Have the agent wait for every statement.",
	})
}

// Undo takes back the trial's row changes, or returns [ErrRebuild].
func (t *Trial) Undo(ctx context.Context) error {
	if t.served() && !t.ended {
		defer t.passOnLateWork()
	}
	if err := t.hangUp(ctx); err != nil {
		return err
	}
	return t.taps.rows.Undo(ctx)
}

// TakeStatements returns what the agent ran. Call it once, after [Trial.End].
func (t *Trial) TakeStatements() Statements { return t.taps.postgres.TakeStatements() }
