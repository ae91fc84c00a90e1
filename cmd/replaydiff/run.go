package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/internal/job"
	"github.com/replaydiff/replaydiff/replay"
	"github.com/replaydiff/replaydiff/reports"
)

func runCommand(flags *shared) *cobra.Command {
	var options replay.Options
	var baseline string
	cmd := &cobra.Command{
		Use:   "run",
		Short: "Replay the newest cases through the agent, and write the report",
		Long: `Replays the newest cases. With --baseline it replays the baseline's cases instead, plus the
newest with --last, or only those named by --case, and then judges the run as gate does.`,
		Example: `  replaydiff run
  replaydiff run --last 50 --workers 8
  replaydiff run --case 4711 --case 4690 --repeat 5
  replaydiff run --baseline baseline.json`,
		Args: takes(cobra.NoArgs),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := positive(cmd, "last", "workers", "repeat"); err != nil {
				return err
			}
			options.Config, options.Snapshot = flags.config, flags.snapshot
			if cmd.Flags().Changed("baseline") { // an empty name, from an unset variable, must not switch the gate off
				return replayAndGate(cmd, job.Job{Options: options, Dir: flags.folder()}, baseline)
			}
			_, err := replayAndReport(cmd, options, flags.folder())
			return err
		},
	}
	cmd.Flags().IntVar(&options.Last, "last", 0, "replay the newest `N` cases (default: cases.last)")
	cmd.Flags().StringArrayVar(&options.Cases, "case", nil, "replay the case with this `ID`; may be repeated")
	cmd.Flags().IntVar(&options.Workers, "workers", 0, "run `N` agents at once (default: 4 to 8, by the machine)")
	cmd.Flags().IntVar(&options.Repeat, "repeat", 1, "replay each case `K` times")
	cmd.Flags().StringVar(&baseline, "baseline", "", "replay the cases of this baseline `file`, and fail on regressions")
	return cmd
}

// replayAndReport is the main job. Results that ended before a fault are still reported.
func replayAndReport(cmd *cobra.Command, options replay.Options, dir string) (*reports.Run, error) {
	progress := newProgress(cmd.ErrOrStderr())
	options.Progress = progress.step
	j := job.Job{Options: options, Dir: dir, Started: progress.start, Ended: progress.add}
	run, fault := j.Do(cmd.Context())
	progress.end()
	if run == nil {
		return nil, fault
	}
	return run, errors.Join(fault, printRun(cmd, run))
}

func replayAndGate(cmd *cobra.Command, j job.Job, path string) error {
	if err := needBaseline(cmd, path); err != nil {
		return err
	}
	baseline, err := j.UseBaseline(path)
	if err != nil {
		return err
	}
	run, fault := replayAndReport(cmd, j.Options, j.Dir)
	if run == nil {
		return fault
	}
	fmt.Fprintln(cmd.OutOrStdout())
	err = gateRun(cmd, run, baseline)
	if fault != nil { // which wins over a regression
		return fault
	}
	return err
}

// printRun prints the summary, and fails a run that says nothing about the agent's decisions.
func printRun(cmd *cobra.Command, run *reports.Run) error {
	if err := run.Print(cmd.OutOrStdout()); err != nil {
		return err
	}
	verdicts := run.Summary.Verdicts
	if invalid, failed := verdicts[differ.Invalid], verdicts[differ.Error]; run.Complete && invalid+failed == run.Summary.Trials {
		return fmt.Errorf("no case could be judged: %d invalid, %d ended in an error.\nThe summary and the report say why", invalid, failed)
	}
	return nil
}
