package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/replaydiff/replaydiff/differ/gate"
	"github.com/replaydiff/replaydiff/internal/usererr"
	"github.com/replaydiff/replaydiff/reports"
)

func gateCommand() *cobra.Command {
	var path string
	cmd := &cobra.Command{
		Use:   "gate RUN --baseline FILE",
		Short: "Fail on what a run has that the baseline lacks",
		Long: `Judges a run case by case against the decisions in a baseline. It needs no database.

Exit 1: a critical or major finding that has no decision, a new hand-off, or an agent's error.
Exit 2: no baseline, an incomplete run, an invalid case, a case of the baseline that the run
lacks, or compare rules or human actions that changed since the baseline was made.`,
		Example: "  replaydiff gate out --baseline baseline.json",
		Args:    takes(cobra.ExactArgs(1)),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := needBaseline(cmd, path); err != nil {
				return errors.Join(err, withdrawPass(args[0]))
			}
			run, err := reports.Open(args[0])
			if err != nil {
				return err
			}
			baseline, err := reports.ReadBaseline(path)
			if err != nil {
				return errors.Join(err, withdrawPass(run.Dir))
			}
			if err := run.UseBaseline(path); err != nil {
				return err
			}
			return gateRun(cmd, run, run.Gate, baseline)
		},
	}
	cmd.Flags().StringVar(&path, "baseline", "", "the baseline `file`")
	return cmd
}

func needBaseline(cmd *cobra.Command, path string) error {
	if path == "" {
		return usageError(cmd, errors.New("--baseline must name a file"))
	}
	return nil
}

// withdrawPass keeps an earlier gate's pass from standing in the summaries when this one cannot judge.
func withdrawPass(dir string) error {
	run, _ := reports.Open(dir) // no run, no pass
	if run == nil || run.Gated == nil || run.Gated.Status != gate.Passed {
		return nil
	}
	_, err := run.Gate(nil)
	return err
}

// gateRun prints the gate's outcome, and returns nil only if it passed.
func gateRun(cmd *cobra.Command, run *reports.Run, check func(*gate.Baseline) (gate.Outcome, error), baseline *gate.Baseline) error {
	outcome, err := check(baseline)
	if err != nil {
		return err
	}
	if err := run.PrintGate(cmd.OutOrStdout(), outcome); err != nil {
		return err
	}
	switch outcome.Status {
	case gate.Passed:
		return nil
	case gate.Failed:
		return errFound
	}
	first := outcome.Obstacles[0]
	return usererr.New("the gate cannot judge %s. %s", run.Dir, first.Cause).Fix("%s", first.Remedy)
}
