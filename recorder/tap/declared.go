package tap

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/recorder/internal/services/declared"
)

func newActionsFile() (string, error) {
	file, err := os.CreateTemp("", "replaydiff-actions-")
	if err != nil {
		return "", fmt.Errorf("make the file for declared actions: %w", err)
	}
	path, err := filepath.Abs(file.Name()) // the agent has another working directory
	return path, errors.Join(err, file.Close())
}

// emptyActionsFile keeps the file itself, since a long-running agent may hold it open.
func (t *Taps) emptyActionsFile() error {
	if info, err := os.Lstat(t.actionsFile); err == nil && !info.Mode().IsRegular() {
		if err := os.RemoveAll(t.actionsFile); err != nil {
			return err
		}
	}
	return os.WriteFile(t.actionsFile, nil, 0o600)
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
	if info, err := os.Stat(t.taps.actionsFile); err != nil || !info.Mode().IsRegular() {
		return nil, errors.New("The agent removed the file that REPLAYDIFF_ACTIONS names. It may only append to it.")
	}
	file, err := os.Open(t.taps.actionsFile)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return declared.Read(file)
}
