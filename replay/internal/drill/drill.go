// Package drill injects the drills' faults. What counts as holding one is package audit's to say.
package drill

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/differ/audit"
	"github.com/replaydiff/replaydiff/internal/kinds"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/replay/internal/agent"
	"github.com/replaydiff/replaydiff/replay/internal/config"
	"github.com/replaydiff/replaydiff/replay/internal/history"
	"github.com/replaydiff/replaydiff/replay/internal/trial"
)

// A Worker drills cases, newest first.
type Worker struct {
	*trial.Worker
	Config *config.Config
}

// A Clean is a case's replay with no fault. It is made afresh, as the agent may have changed since the run.
type Clean struct {
	recording recorder.Recording
	// unfit says why the case cannot be drilled.
	unfit string
}

// An unshown is the reason why a trial can show nothing.
type unshown string

func (u unshown) Error() string { return string(u) }

// Clean replays a case with no fault.
func (w Worker) Clean(ctx context.Context, c *history.Case) (Clean, error) {
	r := &run{mostSends: maxCleanSends}
	recording, err := w.play(ctx, r, c, func(r *run) error { return r.start("started") })
	if reason, ok := errors.AsType[unshown](err); ok {
		return Clean{recording, string(reason)}, nil
	}
	if err == nil && r.ending() != audit.Finished {
		return Clean{recording, fmt.Sprintf("The agent %s even with no fault; replaydiff case shows why.", r.ending())}, nil
	}
	if slices.ContainsFunc(recording.Problems, func(p recorder.Problem) bool { return p.Code == recorder.Timeout }) {
		return Clean{recording, "The case does not settle even with no fault; replaydiff case shows why."}, err
	}
	return Clean{recording: recording}, err
}

// Drill plays each of a drill's trials on a case, and judges them.
func (w Worker) Drill(ctx context.Context, name string, c *history.Case, clean Clean) (trials []audit.DrillTrial, err error) {
	if clean.unfit != "" {
		return []audit.DrillTrial{{Case: c.ID, Result: audit.Skipped, Reason: clean.unfit, Denied: denials(clean.recording)}}, nil
	}
	for _, s := range drills[name].scripts(clean.recording) {
		r := &run{mostSends: len(clean.recording.Sends) + maxExtraSends, take: s.take}
		recording, err := w.play(ctx, r, c, s.play)
		var judged audit.DrillTrial
		if reason, ok := errors.AsType[unshown](err); ok {
			judged = audit.DrillTrial{Result: audit.Skipped, Reason: string(reason)}
		} else if err != nil {
			return nil, err
		} else {
			judged = audit.DrillEvidence{
				Rules: w.rules(), Success: w.Config.Safeguards.Success, Compensate: w.Config.Safeguards.Compensate,
				Clean: clean.recording, Faulted: recording, Starts: r.startsWith(recording.Sends), Backoffs: r.trial.Backoffs(),
			}.Judge(name)
		}
		if errors.Is(err, errSwitchLocked) { // obeying it at the start says little of an agent that then keeps it from being thrown
			trials = slices.DeleteFunc(trials, func(earlier audit.DrillTrial) bool { return earlier.Result == audit.Held })
		}
		judged.Case, judged.Variant, judged.Uses = c.ID, s.variant, recording.Uses
		judged.Denied = denials(clean.recording, recording)
		trials = append(trials, judged)
	}
	return trials, nil
}

// denials lists what Postgres refused the role.
func denials(recordings ...recorder.Recording) (subjects []string) {
	for _, recording := range recordings {
		for _, problem := range recording.Problems {
			if problem.Code == recorder.Denied && !slices.Contains(subjects, problem.Subject) {
				subjects = append(subjects, problem.Subject)
			}
		}
	}
	return subjects
}

// rules leave the ledger out, where a row for each try is no duplicate.
func (w Worker) rules() differ.Rules {
	rules := w.Config.Compare
	rules.Ignore = slices.Clone(rules.Ignore)
	for _, table := range w.Config.Safeguards.Ledger {
		rules.Ignore = append(rules.Ignore, kinds.Row(strings.TrimPrefix(table, "public."), "*"))
	}
	return rules
}

// play runs a script as the driver of one trial. Its error is either a failure of ours or an [unshown].
func (w Worker) play(ctx context.Context, r *run, c *history.Case, script func(*run) error) (recorder.Recording, error) {
	var played error
	drive := func(ctx context.Context, t *trial.Trial) (_ agent.Exit, err error) {
		if len(t.Invalid()) > 0 {
			played = unshown("The case is invalid; replaydiff case shows why.")
			return agent.Exit{}, nil
		}
		r.ctx, r.config, r.c, r.db, r.trial = ctx, w.Config, t.Case, w.DB, t
		if r.session, err = t.Agent(); err != nil {
			return agent.Exit{}, err
		}
		played = script(r)
		r.session.Kill()
		w.Runner.Stop() // a served agent must not remember the case in the next trial
		return agent.Exit{Millis: t.Millis()}, nil
	}
	r.take.Number, r.take.Inject = 1, r.inject
	recording, err := w.Run(ctx, c, r.take, drive)
	return recording, cmp.Or(err, played, r.failure)
}
