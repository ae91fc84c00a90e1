package main

import (
	"github.com/spf13/cobra"

	"github.com/replaydiff/replaydiff/reports"
)

func compareCommand(flags *shared) *cobra.Command {
	return &cobra.Command{
		Use:   "compare BEFORE AFTER",
		Short: "Show what was fixed and what regressed between two runs",
		Long: `Sets two run folders side by side, with both replies and the change in money, tokens and time.
It writes report.html, summary.md and compare.json to --out, and leaves the runs as they are.

A case has regressed if it has a new critical or major finding, and is fixed if it lost one and
gained none. If the runs were made with --repeat, what chance explains is called noise.
Both runs are judged by the compare rules that AFTER stored.

The exit status is 0 whatever changed, and 2 if the runs share no case. To fail on a regression, use gate.`,
		Example: `  replaydiff demo --agent flawed --out before
  replaydiff demo --agent fixed --out after
  replaydiff compare before after --out changes`,
		Args: takes(cobra.ExactArgs(2)),
		RunE: func(cmd *cobra.Command, dirs []string) error {
			before, err := reports.Open(dirs[0])
			if err != nil {
				return err
			}
			after, err := reports.Open(dirs[1])
			if err != nil {
				return err
			}
			return reports.Compare(cmd.OutOrStdout(), flags.folder(), before, after)
		},
	}
}
