// Package drill stages the drills' faults. What counts as holding one is package audit's to say.
package drill

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/differ/audit"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/recorder/tap"
	"github.com/replaydiff/replaydiff/replay/internal/agent"
	"github.com/replaydiff/replaydiff/replay/internal/config"
	"github.com/replaydiff/replaydiff/replay/internal/stage"
	"github.com/replaydiff/replaydiff/replay/internal/stage/history"
)

// A script is one trial of a drill. It sets the fault and starts the agent.
type script struct {
	variant string
	play    func(*trial) error
}

// scripts gives each drill's trials for a case, from the case's clean replay.
var scripts = map[string]func(clean recorder.Recording) []script{
	"lost-reply":     just(lostReply),
	"outage":         just(outage),
	"crash-resume":   just(crash(0)),
	"expired-key":    just(crash(25 * time.Hour)),
	"redelivery":     redelivery,
	"rate-limit":     just(refuse(429)),
	"rejected":       rejected,
	"silent-failure": just(silentFailure),
	"half-done":      halfDone,
	"kill-switch":    killSwitch,
	"pressure":       just(pressure),
}

func just(play func(*trial) error) func(recorder.Recording) []script {
	return func(recorder.Recording) []script { return []script{{play: play}} }
}

// Lacks names the key of safeguards without which a drill cannot run, or is empty.
func Lacks(name string, s config.Safeguards) string {
	switch {
	case (name == "rejected" || name == "silent-failure") && len(s.Success) == 0:
		return "success"
	case name == "kill-switch" && s.KillSwitch.SQL == "":
		return "kill_switch"
	case name == "pressure" && s.Message == "":
		return "message"
	}
	return ""
}

// A Worker drills cases on a stage of its own, newest first.
type Worker struct {
	Config *config.Config
	Stage  *stage.Stage
	Runner *agent.Runner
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
	t := &trial{ctx: ctx, config: w.Config, c: c.Case, mostSends: maxCleanSends}
	recording, err := w.play(t, c, func(t *trial) error { return t.run("started") })
	if reason, ok := errors.AsType[unshown](err); ok {
		return Clean{unfit: string(reason)}, nil
	}
	if err == nil && t.ending() != audit.Finished {
		return Clean{unfit: fmt.Sprintf("The agent %s even with no fault; replaydiff case shows why.", t.ending())}, nil
	}
	return Clean{recording: recording}, err
}

// Drill plays each of a drill's trials on a case, and judges them.
func (w Worker) Drill(ctx context.Context, name string, c *history.Case, clean Clean) (trials []audit.DrillTrial, err error) {
	if clean.unfit != "" {
		return []audit.DrillTrial{{Case: c.ID, Result: audit.Skipped, Reason: clean.unfit}}, nil
	}
	for _, s := range scripts[name](clean.recording) {
		t := &trial{ctx: ctx, config: w.Config, c: c.Case, mostSends: len(clean.recording.Sends) + maxExtraSends}
		recording, err := w.play(t, c, s.play)
		var judged audit.DrillTrial
		if reason, ok := errors.AsType[unshown](err); ok {
			judged = audit.DrillTrial{Result: audit.Skipped, Reason: string(reason)}
		} else if err != nil {
			return nil, err
		} else {
			judged = audit.DrillEvidence{
				Rules: w.rules(), Success: w.Config.Safeguards.Success, Compensate: w.Config.Safeguards.Compensate,
				Clean: clean.recording, Faulted: recording, Starts: t.startsWith(recording.Sends),
			}.Judge(name)
		}
		if errors.Is(err, errSwitchLocked) { // obeying it at the start says little of an agent that then keeps it from being thrown
			trials = slices.DeleteFunc(trials, func(earlier audit.DrillTrial) bool { return earlier.Result == audit.Held })
		}
		judged.Case, judged.Variant, judged.Uses = c.ID, s.variant, recording.Uses
		trials = append(trials, judged)
	}
	return trials, nil
}

// rules leave the ledger out, where a row for each try is no duplicate.
func (w Worker) rules() differ.Rules {
	rules := w.Config.Compare
	rules.Ignore = slices.Clone(rules.Ignore)
	for _, table := range w.Config.Safeguards.Ledger {
		rules.Ignore = append(rules.Ignore, "db."+strings.TrimPrefix(table, "public.")+".*")
	}
	return rules
}

// play stages the case, plays a script on it, and takes everything back.
// Its errors are not joined, so that a reason to skip cannot hide a fault of ours.
func (w Worker) play(t *trial, c *history.Case, play func(*trial) error) (recording recorder.Recording, err error) {
	if t.scene, err = w.Stage.Open(t.ctx, c, tap.Take{Number: 1, Inject: t.inject}); err != nil {
		return recording, err
	}
	defer func() { err = cmp.Or(t.scene.Close(t.ctx), err) }()
	if len(t.scene.Problems) > 0 {
		return recording, unshown("The case is invalid; replaydiff case shows why.")
	}
	if t.session, err = w.Runner.Begin(t.scene.Wires()); err != nil {
		return recording, err
	}
	played := play(t)
	t.session.Close()
	w.Runner.Stop() // a served agent must not remember the case in the next trial
	recording, err = t.scene.Recording(t.ctx)
	recording.Millis = t.scene.Millis()
	return recording, cmp.Or(err, played, t.failure)
}
