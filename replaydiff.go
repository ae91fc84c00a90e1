// Package replaydiff replays the cases that people handled through an agent, and
// gates on the decisions in a baseline. It is "replaydiff run --baseline" for go test.
package replaydiff

import (
	"context"
	"os"

	"github.com/replaydiff/replaydiff/differ/gate"
	"github.com/replaydiff/replaydiff/replay"
)

// Options are the flags of the run command. With the zero value, each case of the baseline is replayed once.
type Options struct {
	// Last replays that many of the newest cases too.
	Last int
	// Cases replays these cases instead of the baseline's.
	Cases []string
	// Repeat is the number of trials of each case.
	Repeat int
	// Workers is how many agents run at once. The default suits the machine.
	Workers int
	// Out is a folder for the run and its report. It must not hold a run yet. By default none is kept.
	Out string
}

// Gate replays the project of a config file, and judges the run by a baseline file.
//
// An error means that the replay could not be done. A regression is no error:
// check [gate.Outcome.Err], which is nil only if the gate passed.
func Gate(ctx context.Context, config, baseline string, options Options) (gate.Outcome, error) {
	unjudged := gate.Outcome{Status: gate.Unjudged}
	j := Job{Dir: options.Out, Options: replay.Options{
		Config: config, Last: options.Last, Cases: options.Cases, Repeat: options.Repeat, Workers: options.Workers,
	}}
	reviewed, err := j.UseBaseline(baseline)
	if err != nil {
		return unjudged, err
	}
	if j.Dir == "" {
		if j.Dir, err = os.MkdirTemp("", "replaydiff_gate_"); err != nil {
			return unjudged, err
		}
		defer os.RemoveAll(j.Dir)
	}
	run, err := j.Do(ctx)
	if err != nil {
		return unjudged, err
	}
	return run.Gate(reviewed)
}
