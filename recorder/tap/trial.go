package tap

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/recorder/internal/appproxy"
	"github.com/replaydiff/replaydiff/recorder/internal/journal"
	"github.com/replaydiff/replaydiff/recorder/internal/rowcapture"
	"github.com/replaydiff/replaydiff/recorder/internal/service"
	"github.com/replaydiff/replaydiff/recorder/internal/webhooks"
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
	// RepeatWebhooks delivers each twice, and out of order. CutAppReply loses the application's reply to the agent's first write.
	RepeatWebhooks, CutAppReply bool
	// Plea is added to the customer's last message, in a service that holds it.
	Plea string
	// Quiet is set for a served agent, whose idle database connections then outlive the trial.
	// The trial ends once the wires have been silent for that long.
	Quiet time.Duration
	// Settles says that the caller waits for that silence. Polls says that the agent asks a job queue for work, also between trials.
	Settles, Polls bool
}

// A Trial is one replay of one case.
type Trial struct {
	taps     *Taps
	take     Take
	human    []recorder.Action
	journal  *journal.Journal
	gate     *writegate.Gate
	calls    *appproxy.Calls
	webhooks *webhooks.Queue
	// sessions are those of all actors.
	sessions   []service.Session
	sessionsOf map[*actor][]service.Session
	// isGap marks the time between two trials of a served agent, and late a trial after a gap that was not silent.
	isGap, late bool

	// Requests hold the lock for reading, so that hanging up waits for them.
	requests sync.RWMutex
	ended    bool
}

// Begin starts to record a case, whose clock reads c.At. The caller must call [Trial.Undo].
func (t *Taps) Begin(ctx context.Context, c recorder.Case, take Take) (*Trial, error) {
	previous := t.trial.Load()
	trial := &Trial{taps: t, take: take, human: c.Human}
	if err := trial.begin(ctx, c); err != nil {
		return nil, err
	}
	t.postgres.Use(trial.journal.As(t.name))
	t.trial.Store(trial)
	queried := t.postgres.Resume() && !take.Polls
	trial.releaseApp()
	if previous != nil && previous.isGap && (previous.endGap() || queried) {
		trial.reportLateWork()
	}
	return trial, nil
}

// begin opens the journal, the gate and a session of each service.
func (t *Trial) begin(ctx context.Context, c recorder.Case) error {
	options := writegate.Options{Limits: t.taps.network.options.Limits, Inject: t.take.Inject}
	if t.take.Inject != nil {
		// Production has no such gateway, so a ceiling must not hide what a fault would cost. Tokens are paid for here too.
		options.Limits = recorder.Limits{Tokens: options.Limits.Tokens}
	}
	// A service with a port of its own can pass a write before the others have begun.
	var begun sync.WaitGroup
	begun.Add(1)
	defer begun.Done()
	if !t.isGap { // in a gap, the database is being rewound
		options.Annotate = func(send *recorder.Send) error {
			begun.Wait()
			return t.annotate(ctx, send)
		}
	}
	t.journal = journal.New(c.At)
	t.gate = writegate.New(t.journal, options)
	var lost *appproxy.LostReply
	if t.take.CutAppReply {
		lost = appproxy.NewLostReply()
	}
	t.calls, t.webhooks, t.sessionsOf = appproxy.New(lost), t.newWebhooks(), map[*actor][]service.Session{}
	for _, a := range t.taps.actors() {
		if err := t.beginSessions(a, c); err != nil {
			return err
		}
	}
	return nil
}

func (t *Trial) beginSessions(a *actor, c recorder.Case) (err error) {
	agent := &t.taps.actor
	shared := &service.Trial{
		Case: c, Number: t.take.Number, Journal: t.journal.As(a.name), Gate: t.gate, Access: a.access, Announce: t.webhooks.Add,
		Drill: t.take.Inject != nil, Served: t.served() || a != agent, Gap: t.isGap, Plea: t.take.Plea,
		Complete: func(ctx context.Context, a recorder.Action) (recorder.Action, error) {
			return t.taps.network.complete(ctx, c.At, a)
		},
	}
	for i, endpoint := range a.endpoints {
		var session service.Session
		if joiner, ok := endpoint.(service.Joiner); ok && a != agent {
			session = joiner.Join(shared, t.sessionsOf[agent][i])
		} else if session, err = endpoint.Begin(shared); err != nil {
			return err
		}
		t.sessions, t.sessionsOf[a] = append(t.sessions, session), append(t.sessionsOf[a], session)
	}
	return nil
}

// Runaway is closed when the agent goes on calling past a ceiling, and should be stopped.
func (t *Trial) Runaway() <-chan struct{} { return t.gate.Ceilings.Runaway() }

// End cuts the agent off from the wires and returns what it did.
func (t *Trial) End(ctx context.Context) (recorder.Recording, error) {
	if t.served() && !t.take.Settles {
		t.awaitQuiet()
	}
	if err := t.hangUp(ctx); err != nil {
		return recorder.Recording{}, err
	}
	sends, err := t.sends(ctx)
	if err != nil {
		return recorder.Recording{}, err
	}
	if err := t.taps.rows.Record(ctx, t.journal.As(t.taps.name), t.human...); err != nil {
		return recorder.Recording{}, fmt.Errorf("read the row changes: %w", err)
	}
	for _, collector := range each[service.Collector](t.sessions) {
		if err := collector.Collect(ctx); err != nil {
			return recorder.Recording{}, err
		}
	}
	if t.sentUnasked(sends) {
		t.reportLateWork()
	}
	recording, err := t.journal.Recording()
	recording.Started = t.journal.Started()
	recording.Trial, recording.Sends, recording.Usage = t.take.Number, sends, t.gate.Ceilings.Usage()
	return recording, err
}

func (t *Trial) hangUp(ctx context.Context) error {
	if t.ended {
		return nil
	}
	t.holdApp()
	if t.outlived() {
		if err := t.beginGap(ctx); err != nil {
			return err
		}
	}
	for _, session := range t.sessions { // first, or the lock would wait for a slow reply
		session.End()
	}
	t.requests.Lock()
	defer t.requests.Unlock()
	t.ended = true
	if t.served() {
		t.awaitPoll()
		t.taps.postgres.Pause()
	} else if t.taps.postgres.Disconnect() {
		t.reportCancelledStatement()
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
	if t.outlived() && !t.ended {
		defer t.passOnLateWork()
	}
	if err := t.hangUp(ctx); err != nil {
		return err
	}
	return t.taps.rows.Undo(ctx)
}

// TakeStatements returns what the agent ran. Call it once, after [Trial.End].
func (t *Trial) TakeStatements() Statements { return t.taps.postgres.TakeStatements() }
