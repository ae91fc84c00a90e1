package tap

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"sync"
	"time"

	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/recorder/internal/declared"
	"github.com/replaydiff/replaydiff/recorder/internal/journal"
	"github.com/replaydiff/replaydiff/recorder/internal/rows"
)

// ErrRebuild means that undo cannot be trusted, and the database must be copied afresh.
var ErrRebuild = rows.ErrRebuild

// A Trial is one replay of one case.
type Trial struct {
	taps        *Taps
	journal     *journal.Journal
	stripe      http.Handler
	actionsFile string

	// Requests hold the lock for reading, so that hanging up waits for them.
	requests sync.RWMutex
	ended    bool
}

// Begin starts to record a case whose clock reads at. The caller must call [Trial.Undo].
func (t *Taps) Begin(at time.Time) (*Trial, error) {
	file, err := os.CreateTemp("", "replaydiff-actions-")
	if err != nil {
		return nil, fmt.Errorf("make the file for declared actions: %w", err)
	}
	j := journal.New(at)
	trial := &Trial{taps: t, journal: j, stripe: t.stripe.store.Account(j, t.stripeKey), actionsFile: file.Name()}
	t.postgres.Use(j)
	t.mail.Use(j)
	t.trial.Store(trial)
	return trial, file.Close()
}

// serve reports false when the trial is over.
func (t *Trial) serve(w http.ResponseWriter, r *http.Request) bool {
	t.requests.RLock()
	defer t.requests.RUnlock()
	if t.ended {
		return false
	}
	// A write that the agent sent takes effect even if the agent does not wait for the reply.
	t.stripe.ServeHTTP(w, r.WithContext(context.WithoutCancel(r.Context())))
	return true
}

// End cuts the agent off from the wires and returns what it did.
func (t *Trial) End(ctx context.Context) (recorder.Recording, error) {
	if err := t.hangUp(ctx); err != nil {
		return recorder.Recording{}, err
	}
	if err := t.taps.rows.Record(ctx, t.journal); err != nil {
		return recorder.Recording{}, fmt.Errorf("read the row changes: %w", err)
	}
	if err := t.recordDeclared(ctx); err != nil {
		return recorder.Recording{}, err
	}
	return t.journal.Recording()
}

func (t *Trial) hangUp(ctx context.Context) error {
	t.requests.Lock()
	defer t.requests.Unlock()
	if t.ended {
		return nil
	}
	t.ended = true
	t.taps.mail.Use(nil)
	t.taps.postgres.Disconnect()
	t.taps.postgres.Use(nil)
	return t.taps.rows.EndSessions(ctx)
}

func (t *Trial) recordDeclared(ctx context.Context) error {
	actions, err := t.readDeclared()
	if err != nil { // an action that cannot be read might be the one that differs
		t.journal.Problem(recorder.Problem{Code: recorder.AgentError, Subject: "REPLAYDIFF_ACTIONS", Message: err.Error()})
	}
	for _, action := range actions {
		completed, err := t.taps.stripe.Complete(ctx, t.journal.At(), action)
		if err == nil {
			action = completed
		} else if !errors.Is(err, ErrUnknownObject) {
			return err
		}
		t.journal.Action(action)
		t.journal.Event(recorder.Event{Wire: recorder.WireAgent, Summary: "declared " + action.Kind})
	}
	return nil
}

func (t *Trial) readDeclared() ([]recorder.Action, error) {
	file, err := os.Open(t.actionsFile)
	if err != nil {
		return nil, errors.New("The agent removed the file that REPLAYDIFF_ACTIONS names. It may only append to it.")
	}
	defer file.Close()
	return declared.Read(file)
}

// Undo takes back the trial's row changes, or returns [ErrRebuild].
func (t *Trial) Undo(ctx context.Context) error {
	if err := errors.Join(t.hangUp(ctx), os.RemoveAll(t.actionsFile)); err != nil {
		return err
	}
	return t.taps.rows.Undo(ctx)
}
