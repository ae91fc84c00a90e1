package main

import (
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/differ/gate"
	"github.com/replaydiff/replaydiff/internal/files"
	"github.com/replaydiff/replaydiff/internal/usererr"
	"github.com/replaydiff/replaydiff/replay"
	"github.com/replaydiff/replaydiff/reports"
)

func reportCommand(flags *shared) *cobra.Command {
	var id string
	cmd := &cobra.Command{
		Use:   "report RUN...",
		Short: "Judge a run again with today's compare rules, or merge its shards",
		Long: `Judges the stored results again and writes the reports anew, with no database and no agent.
The rules come from the config, or else from the config that the run was made with.
If neither is there, the run's stored rules apply.

With --out the folders are merged into a new one, and stay as they are.`,
		Example: `  replaydiff report runs/monday
  replaydiff report shard-1 shard-2 --out merged
  replaydiff report runs/monday --case 4711`,
		Args: takes(cobra.MinimumNArgs(1)),
		RunE: func(cmd *cobra.Command, dirs []string) (err error) {
			runs := make([]*reports.Run, len(dirs))
			for i, dir := range dirs {
				if runs[i], err = reports.Open(dir); err != nil {
					return err
				}
			}
			if !cmd.Flags().Changed("case") {
				return judgeAgain(cmd, flags, runs)
			}
			if len(runs) > 1 || flags.out != "" {
				return usageError(cmd, errors.New("--case takes one run, and no --out"))
			}
			return printStoredCase(cmd.OutOrStdout(), runs[0], id)
		},
	}
	cmd.Flags().StringVar(&id, "case", "", "only print the stored trials of the case with this `ID`")
	return cmd
}

func judgeAgain(cmd *cobra.Command, flags *shared, runs []*reports.Run) error {
	rules, err := todaysRules(cmd, flags, runs)
	if err != nil {
		return err
	}
	run := runs[0]
	if len(runs) == 1 && (flags.out == "" || files.Same(flags.out, run.Dir)) {
		err = run.Rejudge(rules)
	} else {
		run, err = reports.Merge(flags.folder(), rules, runs...)
	}
	if err != nil {
		return err
	}
	if err := printRun(cmd, run); err != nil || run.Summary.Trials > 0 {
		return err
	}
	return usererr.New("%s holds no result", run.Dir).Fix("Replay the cases again")
}

func todaysRules(cmd *cobra.Command, flags *shared, runs []*reports.Run) (differ.Rules, error) {
	progress, config := newProgress(cmd.ErrOrStderr()), runs[0].Config
	if hasConfig(cmd, flags) {
		config = flags.config
	} else if !exists(config) {
		for _, run := range runs {
			if gate.HashRules(run.Rules) != gate.HashRules(runs[0].Rules) {
				return differ.Rules{}, usererr.New("%s and %s were judged by different compare rules", runs[0].Dir, run.Dir).Fix("Name a config with --config")
			}
		}
		progress.step("Judging by the stored compare rules, as there is no config")
		return runs[0].Rules, nil
	}
	progress.step("Judging by the compare rules of " + config)
	return replay.ReadRules(config)
}

func printStoredCase(w io.Writer, run *reports.Run, id string) error {
	printed := 0
	for result, err := range run.Results() {
		if err != nil {
			return err
		}
		if result.Case != id {
			continue
		}
		if printed++; printed > 1 {
			fmt.Fprintln(w)
		}
		if err := reports.PrintCase(w, result); err != nil {
			return err
		}
	}
	if printed == 0 {
		return usererr.New("%s has no result for case %q", run.Dir, id).Fix("Its report lists the cases")
	}
	return nil
}
