package replaydiff

import (
	"context"
	"errors"
	"fmt"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/differ/gate"
	"github.com/replaydiff/replaydiff/internal/usererr"
	"github.com/replaydiff/replaydiff/replay"
	"github.com/replaydiff/replaydiff/reports"
)

// A Job replays cases into a run folder, as the run command does. For a test, [Gate] is the shorter way.
type Job struct {
	replay.Options
	// Dir is the run folder.
	Dir string
	// Continue resumes the run in Dir, if there is one.
	Continue bool
	// Started, if set, is told the number of trials to come, and Ended the verdict of each.
	Started func(trials int)
	Ended   func(differ.Verdict)

	baseline string
}

// UseBaseline reads a baseline and, unless cases were named, adds its cases to the job.
func (j *Job) UseBaseline(path string) (*gate.Baseline, error) {
	baseline, err := reports.ReadBaseline(path)
	if err != nil {
		return nil, err
	}
	if len(baseline.Cases) == 0 {
		return nil, usererr.New("%s: the baseline holds no case", path).Fix("Review a run, and take its cases in with replaydiff accept")
	}
	if len(j.Cases) == 0 {
		j.Reviewed = baseline.IDs()
	}
	j.baseline = path
	return baseline, nil
}

// Do replays the cases. If it fails once they have started, it returns the incomplete run too.
func (j *Job) Do(ctx context.Context) (*reports.Run, error) {
	claim, err := j.claim()
	if err != nil {
		return nil, err
	}
	if claim != nil {
		defer claim.Close()
	}
	folder, replayErr := j.replay(ctx, claim)
	if folder == nil {
		return nil, replayErr
	}
	run, err := folder.Finish()
	if err == nil && j.baseline != "" {
		err = run.UseBaseline(j.baseline)
	}
	if err != nil {
		return nil, errors.Join(replayErr, err)
	}
	return run, replayErr
}

// claim returns the run to resume, or nil for a new one. A run that was killed before it wrote its folder starts anew.
func (j *Job) claim() (*reports.Claim, error) {
	taken := reports.CheckFree(j.Dir)
	if taken == nil || !j.Continue {
		return nil, taken
	}
	claim, err := reports.Reopen(j.Dir)
	if err != nil {
		return nil, err
	}
	if missing := claim.Run.MissingShards; len(missing) > 0 {
		defer claim.Close()
		return nil, usererr.New("%s is a merge that lacks the shards %v", j.Dir, missing).Fix("Replay each with --shard, and merge again")
	}
	return claim, nil
}

// replay lets go of the server and the cases before the report is made, so that their memory does not add up.
func (j *Job) replay(ctx context.Context, claim *reports.Claim) (_ *reports.Writer, err error) {
	options := j.Options
	options.Once = true
	if claim != nil {
		options.Resume = &claim.Run.Manifest
	}
	r, err := replay.Prepare(ctx, options)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, r.Close()) }()

	folder, err := j.open(claim, r)
	if err != nil {
		return nil, err
	}
	remaining := r.Omit(folder.Has)
	if manifest := r.Manifest(); claim != nil && j.Progress != nil {
		j.Progress(fmt.Sprintf("Resuming %s: %d of %d left", j.Dir, remaining, len(manifest.Cases)*manifest.Repeat))
	}
	if j.Started != nil {
		j.Started(remaining)
	}
	return folder, r.Run(ctx, func(result differ.Result) error {
		if j.Ended != nil {
			j.Ended(result.Verdict)
		}
		return folder.Add(result)
	})
}

func (j *Job) open(claim *reports.Claim, r *replay.Replay) (*reports.Writer, error) {
	if claim == nil {
		return reports.Create(j.Dir, r.Manifest(), r.Rules())
	}
	return claim.Resume(r.Manifest(), r.Rules())
}
