package replay

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/replaydiff/replaydiff/differ/audit"
	"github.com/replaydiff/replaydiff/replay/internal/drill"
	"github.com/replaydiff/replaydiff/replay/internal/history"
	"github.com/replaydiff/replaydiff/replay/internal/trial"
)

// PrepareDrills is [Prepare] for the cases of a plan, which take the place of those in options.
func PrepareDrills(ctx context.Context, options Options, plan audit.DrillPlan) (*Replay, error) {
	cfg, err := loadConfig(options.Config)
	if err != nil {
		return nil, err
	}
	if err := audit.ValidateWaivers(cfg.Safeguards.Waive); err != nil {
		return nil, fmt.Errorf("%s: %w", cfg.Place("safeguards.waive"), err)
	}
	options.Cases, options.Repeat = plan.Cases(), len(plan) // so that even one case gets several workers
	return Prepare(ctx, options)
}

// A drillJob is one drill on one case or, with no drill, the case's clean replay.
type drillJob struct {
	c     *history.Case
	drill *audit.Drill
	// clean is the job that this one is compared with. It comes earlier, so waiting for it cannot deadlock.
	clean *drillJob

	done     chan struct{}
	baseline drill.Clean
	trials   []audit.DrillTrial
}

// Drill runs the plan's drills side by side, and returns them in their usual order.
// Progress, if set, is called one call at a time. A drill that fails is a result, not an error.
func (r *Replay) Drill(ctx context.Context, plan audit.DrillPlan, progress func(done, total int)) ([]audit.Drill, error) {
	drills := r.newDrills(plan)
	jobs := r.drillJobs(plan, drills)
	var mu sync.Mutex
	done := 0
	ended := func() {
		mu.Lock()
		defer mu.Unlock()
		if done++; progress != nil {
			progress(done, len(jobs))
		}
	}
	err := work(ctx, r, jobs, func(ctx context.Context, w *trial.Worker, queue <-chan *drillJob) error {
		for j := range queue {
			if err := j.do(ctx, drill.Worker{Config: r.config, Worker: w}); err != nil {
				return err
			}
			ended()
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	for _, j := range jobs {
		for _, judged := range j.trials {
			j.drill.Add(judged)
		}
	}
	return drills, nil
}

// newDrills gives a result at once to those that will not run.
func (r *Replay) newDrills(plan audit.DrillPlan) (drills []audit.Drill) {
	for _, name := range audit.DrillNames() {
		if _, planned := plan[name]; !planned {
			continue
		}
		d := audit.NewDrill(name)
		d.Config, d.Command = r.config.Path, r.config.Agent.Command
		if reason, waived := r.config.Safeguards.Waive[name]; waived {
			d.Result, d.Reason = audit.Waived, reason
		} else if key := drill.Lacks(name, r.config); key != "" {
			d.Result, d.Reason = audit.Skipped, "It needs safeguards."+key+" in the config."
		} else if !slices.ContainsFunc(plan[name], func(id string) bool { return slices.Contains(r.manifest.Cases, id) }) {
			d.Result, d.Reason = audit.Skipped, "None of its cases was prepared."
		}
		drills = append(drills, d)
	}
	return drills
}

// drillJobs come newest case first, as a worker needs them.
func (r *Replay) drillJobs(plan audit.DrillPlan, drills []audit.Drill) (jobs []*drillJob) {
	for _, c := range r.template.History.Cases {
		var clean *drillJob
		for i, d := range drills {
			if d.Result != "" || !slices.Contains(plan[d.Name], c.ID) {
				continue
			}
			if clean == nil {
				clean = &drillJob{c: c, done: make(chan struct{})}
				jobs = append(jobs, clean)
			}
			jobs = append(jobs, &drillJob{c: c, drill: &drills[i], clean: clean})
		}
	}
	return jobs
}

func (j *drillJob) do(ctx context.Context, w drill.Worker) (err error) {
	if j.drill == nil {
		if j.baseline, err = w.Clean(ctx, j.c); err == nil {
			close(j.done)
		}
		return err
	}
	select {
	case <-j.clean.done:
	case <-ctx.Done():
		return ctx.Err()
	}
	j.trials, err = w.Drill(ctx, j.drill.Name, j.c, j.clean.baseline)
	return err
}
