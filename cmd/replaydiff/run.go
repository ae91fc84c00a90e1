package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/replay"
	"github.com/replaydiff/replaydiff/reports"
)

func runCommand(flags *shared) *cobra.Command {
	var options replay.Options
	cmd := &cobra.Command{
		Use:   "run",
		Short: "Replay the newest cases through the agent, and write the report",
		Example: `  replaydiff run
  replaydiff run --last 50 --workers 8
  replaydiff run --case 4711 --case 4690 --repeat 5`,
		Args: takes(cobra.NoArgs),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := positive(cmd, "last", "workers", "repeat"); err != nil {
				return err
			}
			options.Config = flags.config
			_, err := replayAndReport(cmd, options, flags.folder())
			return err
		},
	}
	cmd.Flags().IntVar(&options.Last, "last", 0, "replay the newest `N` cases (default: cases.last)")
	cmd.Flags().StringArrayVar(&options.Cases, "case", nil, "replay the case with this `ID`; may be repeated")
	cmd.Flags().IntVar(&options.Workers, "workers", 0, "run `N` agents at once (default: 4 to 8, by the machine)")
	cmd.Flags().IntVar(&options.Repeat, "repeat", 1, "replay each case `K` times")
	return cmd
}

// replayAndReport is the main job. Results that ended before a fault are still reported.
func replayAndReport(cmd *cobra.Command, options replay.Options, dir string) (_ *reports.Run, err error) {
	if err := reports.CheckFree(dir); err != nil {
		return nil, err
	}
	progress := newProgress(cmd.ErrOrStderr())
	options.Progress = progress.step
	r, err := replay.Prepare(cmd.Context(), options)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, r.Close()) }()

	manifest := r.Manifest()
	folder, err := reports.Create(dir, manifest, r.Rules())
	if err != nil {
		return nil, err
	}
	progress.start(len(manifest.Cases) * manifest.Repeat)
	fault := r.Run(cmd.Context(), func(result differ.Result) error {
		progress.add(result.Verdict)
		return folder.Add(result)
	})
	progress.end()
	run, err := folder.Finish()
	if err != nil {
		return nil, errors.Join(fault, err)
	}
	return run, errors.Join(fault, printRun(cmd, run))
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
