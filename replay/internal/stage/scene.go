package stage

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/recorder/tap"
	"github.com/replaydiff/replaydiff/replay/internal/agent"
	"github.com/replaydiff/replaydiff/replay/internal/stage/history"
	"github.com/replaydiff/replaydiff/replay/internal/stage/query"
	"github.com/replaydiff/replaydiff/replay/internal/stage/rewind"
)

// A Scene is one case, staged in its own past, with the taps listening.
type Scene struct {
	// Problems say why the case is not staged faithfully. With any, it is invalid.
	Problems []recorder.Problem

	stage *Stage
	trial *tap.Trial
}

// Open rewinds rows, Stripe and the clock to the case's moment, and checks for leaks.
func (s *Stage) Open(ctx context.Context, c *history.Case, take tap.Take) (*Scene, error) {
	if s.conn == nil {
		if err := s.build(ctx); err != nil {
			return nil, err
		}
	}
	scene := &Scene{stage: s, Problems: slices.Clone(c.Problems)}
	err := s.rewindRows(ctx, c.Case)
	if errors.Is(err, rewind.ErrHistory) {
		message := "The case cannot be staged: " + err.Error() + "."
		scene.Problems = append(scene.Problems, recorder.Problem{Code: recorder.BadHistory, Subject: "rewind", Message: message})
	} else if err != nil {
		return nil, err
	}
	if len(scene.Problems) == 0 {
		if scene.Problems, err = s.template.leaks.run(ctx, s.conn, c); err != nil {
			return nil, err
		}
	}
	// The clock is set once more, so that the time spent on staging is not the agent's.
	if err := s.taps.Unrecorded(ctx, func() error { return setClock(ctx, s.conn, c.At) }); err != nil {
		return nil, err
	}
	scene.trial, err = s.taps.Begin(ctx, c.Case, take)
	return scene, err
}

func (s *Stage) rewindRows(ctx context.Context, c recorder.Case) error {
	err := s.taps.Unrecorded(ctx, func() error {
		if err := setClock(ctx, s.conn, c.At); err != nil {
			return err
		}
		return s.cursor.Back(ctx, s.conn, c.At)
	})
	if err != nil {
		return err
	}
	if err := s.cursor.ForCase(ctx, s.conn, c); err != nil {
		return err
	}
	return s.refreshViews(ctx)
}

// refreshViews takes today's answers out of the materialized views that the agent can reach.
func (s *Stage) refreshViews(ctx context.Context) error {
	for _, view := range s.template.views {
		err := s.taps.Unrecorded(ctx, func() error {
			_, err := s.conn.Exec(ctx, "refresh materialized view "+view.SQL())
			return err
		})
		if refusal := query.Refusal(err); refusal != nil {
			return fmt.Errorf("%w: refreshing %s failed: %s", rewind.ErrHistory, view.Name(), refusal.Message)
		} else if err != nil {
			return err
		}
	}
	return nil
}

// Wires lead the agent to the taps.
func (s *Scene) Wires() agent.Wires {
	return agent.Wires{Env: s.trial.Env(), Ports: s.trial.Ports(), Refused: s.stage.taps.Refused}
}

// Runaway is closed when the agent should be stopped.
func (s *Scene) Runaway() <-chan struct{} { return s.trial.Runaway() }

// Recording cuts the agent off, and returns all that it did.
func (s *Scene) Recording(ctx context.Context) (recorder.Recording, error) {
	recording, err := s.trial.End(ctx)
	if err == nil {
		recording.Uses, err = s.uses(ctx)
	}
	return recording, err
}

// Close takes back what the agent did.
func (s *Scene) Close(ctx context.Context) error {
	err := s.trial.Undo(ctx)
	if errors.Is(err, tap.ErrRebuild) {
		return s.stage.discard(ctx)
	}
	return err
}
