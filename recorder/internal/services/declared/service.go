package declared

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/replaydiff/replaydiff/internal/conf"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/recorder/internal/service"
)

const variable = "REPLAYDIFF_ACTIONS"

// Service gives each worker a file. It is its own backend.
type Service struct {
	conf.NoSection
	service.Stateless
}

// EnvNames implements [service.Service].
func (Service) EnvNames() []string { return []string{variable} }

// Open implements [service.Service].
func (s Service) Open(context.Context, service.NewDatabase) (service.Backend, error) { return s, nil }

// Listen implements [service.Backend].
func (Service) Listen(service.Worker) (service.Endpoint, error) {
	file, err := os.CreateTemp("", "replaydiff-actions-")
	if err != nil {
		return nil, fmt.Errorf("make the file for declared actions: %w", err)
	}
	path, err := filepath.Abs(file.Name()) // the agent has another working directory
	return &endpoint{path: path}, errors.Join(err, file.Close())
}

type endpoint struct {
	path string
	last *service.Trial
}

func (e *endpoint) Access() service.Access {
	return service.Access{Env: map[string]string{variable: e.path}}
}

func (e *endpoint) Begin(t *service.Trial) (_ service.Session, err error) {
	if info, err := os.Stat(e.path); err == nil && info.Size() > 0 && e.last != nil && e.last.Gap {
		e.last.Journal.Event(recorder.Event{Wire: recorder.WireAgent, Summary: "declared between two cases"})
	}
	if e.last = t; !t.Gap { // when a gap begins, the trial before it has not been collected yet
		err = empty(e.path)
	}
	return session{path: e.path, trial: t}, err
}

func (e *endpoint) Close() error { return os.RemoveAll(e.path) }

// empty keeps the file itself, since a long-running agent may hold it open.
func empty(path string) (err error) {
	if info, failure := os.Lstat(path); failure == nil && !info.Mode().IsRegular() {
		err = os.RemoveAll(path)
	}
	if err = errors.Join(err, os.WriteFile(path, nil, 0o600)); err != nil {
		return fmt.Errorf("empty the file for declared actions: %w", err)
	}
	return nil
}

type session struct {
	service.Stateless
	path  string
	trial *service.Trial
}

func (s session) Count() int {
	actions, _ := s.read() // Collect reports a bad line
	return len(actions)
}

func (s session) Collect(ctx context.Context) error {
	actions, err := s.read()
	if err != nil { // an action that cannot be read might be the one that differs
		s.trial.Journal.Problem(recorder.Problem{Code: recorder.AgentError, Subject: variable, Message: err.Error()})
	}
	for _, action := range actions {
		completed, err := s.trial.Complete(ctx, action)
		if err == nil {
			action = completed
		} else if !errors.As(err, new(service.Unknown)) {
			return err
		}
		s.trial.Journal.Action(action)
		s.trial.Journal.Event(recorder.Event{Wire: recorder.WireAgent, Summary: "declared " + action.Kind})
	}
	if s.trial.Served { // so that what is declared from here on shows as late
		return empty(s.path)
	}
	return nil
}

func (s session) read() ([]recorder.Action, error) {
	if info, err := os.Stat(s.path); err != nil || !info.Mode().IsRegular() {
		return nil, errors.New("The agent removed the file that REPLAYDIFF_ACTIONS names. It may only append to it.")
	}
	file, err := os.Open(s.path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return Read(file)
}
