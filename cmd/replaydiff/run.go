package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/replaydiff/replaydiff"
	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/internal/usererr"
	"github.com/replaydiff/replaydiff/replay"
	"github.com/replaydiff/replaydiff/reports"
)

func runCommand(flags *shared) *cobra.Command {
	var j replaydiff.Job
	var baseline, shard string
	cmd := &cobra.Command{
		Use:   "run",
		Short: "Replay the newest cases through the agent, and write the report",
		Long: `Replays the newest cases. With --baseline it replays the baseline's cases instead, plus the
newest with --last, or only those named by --case, and then judges the run as gate does.

--resume finishes the run in --out, or else the newest incomplete run of this config.
--shard replays one part of the cases; report merges the parts.`,
		Example: `  replaydiff run
  replaydiff run --last 50 --workers 8
  replaydiff run --case 4711 --case 4690 --repeat 5
  replaydiff run --baseline baseline.json
  replaydiff run --resume
  replaydiff run --snapshot snap --shard 2/4 --out shard-2`,
		Args: takes(cobra.NoArgs),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := errors.Join(positive(cmd, "last", "workers", "repeat"), parseShard(cmd, shard, &j)); err != nil {
				return err
			}
			j.Config, j.Snapshot, j.Fresh = flags.config, flags.snapshot, flags.fresh
			if !j.Continue || flags.out != "" {
				j.Dir = flags.folder()
			} else if err := findIncomplete(&j, filepath.Dir(flags.folder())); err != nil {
				return err
			}
			if cmd.Flags().Changed("baseline") { // an empty name, from an unset variable, must not switch the gate off
				return replayAndGate(cmd, j, baseline)
			}
			_, err := doAndReport(cmd, j)
			return err
		},
	}
	cmd.Flags().IntVar(&j.Last, "last", 0, "replay the newest `N` cases (default: cases.last)")
	cmd.Flags().StringArrayVar(&j.Cases, "case", nil, "replay the case with this `ID`; may be repeated")
	cmd.Flags().IntVar(&j.Workers, "workers", 0, "run `N` agents at once (default: 4 to 8, by the cores and the free disk)")
	cmd.Flags().IntVar(&j.Repeat, "repeat", 0, "replay each case `K` times (default 1)")
	cmd.Flags().BoolVar(&j.Continue, "resume", false, "replay only what an unfinished run still lacks")
	cmd.Flags().StringVar(&shard, "shard", "", "replay only part `I/N` of the cases, from 1/N to N/N")
	cmd.Flags().StringVar(&baseline, "baseline", "", "replay the cases of this baseline `file`, and fail on regressions")
	flags.offerFresh(cmd)
	return cmd
}

func parseShard(cmd *cobra.Command, text string, j *replaydiff.Job) error {
	if !cmd.Flags().Changed("shard") {
		return nil
	}
	number, count, _ := strings.Cut(text, "/")
	j.Shard, _ = strconv.Atoi(number) // what is no number is 0
	j.Shards, _ = strconv.Atoi(count)
	if j.Shard < 1 || j.Shard > j.Shards {
		return usageError(cmd, fmt.Errorf("--shard is %q, and must be I/N with I from 1 to N, such as 2/4", text))
	}
	return nil
}

func replayAndReport(cmd *cobra.Command, options replay.Options, dir string) (*reports.Run, error) {
	return doAndReport(cmd, replaydiff.Job{Options: options, Dir: dir})
}

// doAndReport is the main job. Results that ended before an error are still reported.
func doAndReport(cmd *cobra.Command, j replaydiff.Job) (*reports.Run, error) {
	progress := newProgress(cmd.ErrOrStderr())
	j.Progress, j.Started, j.Ended = progress.step, progress.start, progress.add
	run, jobErr := j.Do(cmd.Context())
	progress.end()
	if jobErr != nil && progress.total > 0 {
		progress.step("The results so far are kept. To go on, use run --resume --out " + j.Dir + " with the same config and snapshot")
	}
	if run == nil {
		return nil, jobErr
	}
	return run, errors.Join(jobErr, printRun(cmd, run))
}

func replayAndGate(cmd *cobra.Command, j replaydiff.Job, path string) error {
	if err := needBaseline(cmd, path); err != nil {
		return errors.Join(err, withdrawResumedPass(j))
	}
	baseline, err := j.UseBaseline(path)
	if err != nil {
		return errors.Join(err, withdrawResumedPass(j))
	}
	run, jobErr := doAndReport(cmd, j)
	if run == nil {
		return errors.Join(jobErr, withdrawResumedPass(j))
	}
	fmt.Fprintln(cmd.OutOrStdout())
	check := run.Gate
	if run.Shard > 0 {
		check = run.GateShard
	}
	err = gateRun(cmd, run, check, baseline)
	if jobErr != nil { // which wins over a regression
		return jobErr
	}
	return err
}

// withdrawResumedPass takes an earlier pass out of a run that was to be resumed and gated, and could not be.
func withdrawResumedPass(j replaydiff.Job) error {
	if !j.Continue {
		return nil
	}
	return withdrawPass(j.Dir)
}

// printRun prints the summary, and fails a run that says nothing about the agent's decisions.
func printRun(cmd *cobra.Command, run *reports.Run) error {
	if err := run.Print(cmd.OutOrStdout()); err != nil {
		return err
	}
	if run.Shard > 0 && len(run.Cases) == 0 {
		return nil
	}
	verdicts := run.Summary.Verdicts
	if invalid, failed := verdicts[differ.Invalid], verdicts[differ.Error]; run.Complete && invalid+failed == run.Summary.Trials {
		return usererr.New("no case could be judged: %d invalid, %d ended in an error", invalid, failed).Fix("The summary and the report say why")
	}
	return nil
}
