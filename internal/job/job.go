// Package job is the main job, which the command and the Go API share: replay cases into a run folder.
package job

import (
	"context"
	"errors"
	"fmt"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/differ/gate"
	"github.com/replaydiff/replaydiff/replay"
	"github.com/replaydiff/replaydiff/reports"
)

// A Job says what to replay, and where to.
type Job struct {
	replay.Options
	// Dir is the run folder.
	Dir string
	// Started, if set, is told the number of trials to come, and Ended the verdict of each.
	Started func(trials int)
	Ended   func(differ.Verdict)
}

// UseBaseline reads a baseline and, unless cases were named, adds its cases to the job.
func (j *Job) UseBaseline(path string) (*gate.Baseline, error) {
	baseline, err := reports.ReadBaseline(path)
	if err != nil {
		return nil, err
	}
	if len(baseline.Cases) == 0 {
		return nil, fmt.Errorf("%s: the baseline holds no case.\nReview a run, and take its cases in with replaydiff accept", path)
	}
	if len(j.Cases) == 0 {
		j.Reviewed = baseline.IDs()
	}
	return baseline, nil
}

// Do replays the cases. After a fault that came once they had started, it returns the incomplete run too.
func (j *Job) Do(ctx context.Context) (_ *reports.Run, err error) {
	if err := reports.CheckFree(j.Dir); err != nil {
		return nil, err
	}
	r, err := replay.Prepare(ctx, j.Options)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, r.Close()) }()

	manifest := r.Manifest()
	folder, err := reports.Create(j.Dir, manifest, r.Rules())
	if err != nil {
		return nil, err
	}
	if j.Started != nil {
		j.Started(len(manifest.Cases) * manifest.Repeat)
	}
	fault := r.Run(ctx, func(result differ.Result) error {
		if j.Ended != nil {
			j.Ended(result.Verdict)
		}
		return folder.Add(result)
	})
	run, err := folder.Finish()
	if err != nil {
		return nil, errors.Join(fault, err)
	}
	return run, fault
}
