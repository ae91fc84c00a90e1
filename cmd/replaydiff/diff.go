package main

import (
	"errors"
	"io/fs"
	"os"

	"github.com/spf13/cobra"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/replay"
	"github.com/replaydiff/replaydiff/reports"
)

func diffCommand(flags *shared) *cobra.Command {
	var human, agent string
	cmd := &cobra.Command{
		Use:   "diff --human FILE --agent FILE",
		Short: "Judge actions from two JSON Lines files, with no database",
		Long: `Gives the same judgement and report as run, for actions that you recorded yourself.

  the human's file   {"id": "4711", "input": {…}, "actions": [{"kind": "refund", "fields": {…}}]}
  the agent's file   {"case": "4711", "trial": 1, "actions": […]}

"input" and "trial" may be left out, and other keys are ignored. A case that the agent's
file lacks ends in an error. If there is a config, only its compare section is read.`,
		Example: "  replaydiff diff --human cases.jsonl --agent trials.jsonl",
		Args:    takes(cobra.NoArgs),
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if human == "" || agent == "" {
				return usageError(cmd, errors.New("diff needs both --human and --agent"))
			}
			var rules differ.Rules
			if hasConfig(cmd, flags) {
				if rules, err = replay.ReadRules(flags.config); err != nil {
					return err
				}
			}
			run, err := reports.Diff(flags.folder(), human, agent, rules)
			if err != nil {
				return err
			}
			return printRun(cmd, run)
		},
	}
	cmd.Flags().StringVar(&human, "human", "", "the `file` of cases, with what people did")
	cmd.Flags().StringVar(&agent, "agent", "", "the `file` of what the agent did")
	return cmd
}

// hasConfig is for commands that can do without one. A config that was named has to exist.
func hasConfig(cmd *cobra.Command, flags *shared) bool {
	return cmd.Flags().Changed("config") || exists(flags.config)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return !errors.Is(err, fs.ErrNotExist)
}
