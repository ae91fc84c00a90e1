package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/replaydiff/replaydiff/differ/audit"
	"github.com/replaydiff/replaydiff/internal/files"
	"github.com/replaydiff/replaydiff/internal/usererr"
	"github.com/replaydiff/replaydiff/replay"
	"github.com/replaydiff/replaydiff/reports"
)

func drillCommand(flags *shared) *cobra.Command {
	var only, cases []string
	var workers int
	cmd := &cobra.Command{
		Use:   "drill RUN",
		Short: "Replay cases of a run under faults, to find the double refund",
		Long: `Replays cases under lost replies, outages, crashes and more, and compares with the same cases
without a fault. It takes the newest three in which the agent moved money, and the run's own config and snapshot.
The results go to drills.json and the run's reports. Exit 1: a drill failed. Exit 2: none could run.

The drills: ` + strings.Join(audit.DrillNames(), ", ") + ".",
		Example: `  replaydiff drill out
  replaydiff drill out --only outage --case 4711`,
		Args: takes(cobra.ExactArgs(1)),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := positive(cmd, "workers"); err != nil {
				return err
			}
			run, err := reports.Open(args[0])
			if err != nil {
				return err
			}
			options, err := drillOptions(cmd, flags, run)
			if err != nil {
				return err
			}
			plan, err := audit.PlanDrills(run.Results(), only, cases)
			if err != nil {
				return err
			}
			options.Workers, options.Fresh = workers, flags.fresh
			return drillRun(cmd, run, options, plan)
		},
	}
	cmd.Flags().StringArrayVar(&only, "only", nil, "run only the drill of this `NAME`; may be repeated")
	cmd.Flags().StringArrayVar(&cases, "case", nil, "drill the case with this `ID`; may be repeated")
	cmd.Flags().IntVar(&workers, "workers", 0, "run `N` agents at once (default: 4 to 8, by the machine)")
	flags.offerFresh(cmd)
	return cmd
}

func drillOptions(cmd *cobra.Command, flags *shared, run *reports.Run) (options replay.Options, err error) {
	if flags.out != "" && !files.Same(flags.out, run.Dir) {
		return options, usageError(cmd, errors.New("the results go into the run's own folder, so there is no --out"))
	}
	switch {
	case cmd.Flags().Changed("config"):
		options.Config = flags.config
	case run.Postgres == "":
		return options, usererr.New("%s was compared from files, so it has no agent to drill", run.Dir).Fix("Name a folder that run or demo wrote")
	case !exists(run.Config):
		return options, usererr.New("%s was made with %s, which is not there", run.Dir, run.Config).Fix("Name the config with --config")
	default:
		options.Config = run.Config
	}
	if options.Snapshot, err = drilledSnapshot(flags, run); err != nil {
		return options, err
	}
	_, err = run.Drills() // a damaged file should not cost the results to come
	return options, err
}

// drilledSnapshot never lets a run that was made from a snapshot fall back on production.
func drilledSnapshot(flags *shared, run *reports.Run) (string, error) {
	switch {
	case flags.snapshot != "":
		return filepath.Abs(flags.snapshot)
	case run.SnapshotDir != "" && !exists(run.SnapshotDir):
		return "", usererr.New("%s was made from the snapshot %s, which is not there", run.Dir, run.SnapshotDir).Fix("Name it with --snapshot")
	}
	return run.SnapshotDir, nil
}

func drillRun(cmd *cobra.Command, run *reports.Run, options replay.Options, plan audit.DrillPlan) error {
	drills, err := playDrills(cmd, options, plan)
	if err != nil {
		return err
	}
	if err := errors.Join(run.AddDrills(drills), run.PrintDrills(cmd.OutOrStdout(), drills), run.PrintAnswer(cmd.OutOrStdout())); err != nil {
		return err
	}
	some := func(result audit.Result) bool {
		return slices.ContainsFunc(drills, func(d audit.Drill) bool { return d.Result == result })
	}
	switch {
	case some(audit.Failed):
		return errFound
	case some(audit.Skipped) && !some(audit.Held):
		return usererr.New("no drill could show anything").Fix("See to the reasons above, or waive the drills that do not apply under safeguards.waive")
	}
	return nil
}

func playDrills(cmd *cobra.Command, options replay.Options, plan audit.DrillPlan) (drills []audit.Drill, err error) {
	progress := newProgress(cmd.ErrOrStderr())
	defer progress.end()
	options.Progress = progress.step
	r, err := replay.PrepareDrills(cmd.Context(), options, plan)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, r.Close()) }()
	drills, err = r.Drill(cmd.Context(), plan, progress.drilled)
	for i := range drills {
		drills[i].Snapshot = options.Snapshot
	}
	return drills, err
}

func (p *progress) drilled(done, total int) {
	if done == 1 {
		p.start(total)
	}
	if p.bar != nil {
		p.bar.Describe("Drilling")
		_ = p.bar.Set(done) // a bar that cannot be drawn is no reason to stop
	} else if done*10/total > (done-1)*10/total {
		fmt.Fprintf(p.out, "Drilled %d of %d\n", done, total)
	}
}
