package main

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/replaydiff/replaydiff/differ/gate"
	"github.com/replaydiff/replaydiff/internal/text"
	"github.com/replaydiff/replaydiff/reports"
)

func acceptCommand() *cobra.Command {
	var a acceptance
	var path string
	var knownBug bool
	cmd := &cobra.Command{
		Use:   "accept RUN --baseline FILE (--all | --case ID...)",
		Short: "Record a run's cases and findings in the baseline",
		Long: `Takes reviewed cases into the baseline, matches included, and makes the file if there is none.
--all keeps the decisions that are there already; --case decides a case's findings anew.
Errors and invalid cases cannot be accepted.`,
		Example: `  replaydiff accept out --baseline baseline.json --all
  replaydiff accept out --baseline baseline.json --case 4711 --known-bug --note "wrong locale"`,
		Args: takes(cobra.ExactArgs(1)),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := needBaseline(cmd, path); err != nil {
				return err
			}
			if named := len(a.cases) > 0; a.all && named || !a.all && !named && len(a.forget) == 0 {
				return usageError(cmd, errors.New("give either --all or --case"))
			}
			a.review.Decision, a.review.Date = gate.Accepted, time.Now().Format(time.DateOnly)
			if knownBug {
				a.review.Decision = gate.KnownBug
			}
			if !cmd.Flags().Changed("author") {
				a.review.Author = gitUser(cmd.Context())
			}
			return accept(cmd, &a, args[0], path)
		},
	}
	cmd.Flags().StringVar(&path, "baseline", "", "the baseline `file`")
	cmd.Flags().BoolVar(&a.all, "all", false, "take in every case of the run")
	cmd.Flags().StringArrayVar(&a.cases, "case", nil, "take in the case with this `ID`; may be repeated")
	cmd.Flags().StringArrayVar(&a.forget, "forget", nil, "take the case with this `ID` out of the baseline; may be repeated")
	cmd.Flags().BoolVar(&a.allowCritical, "allow-critical", false, "decide critical findings too")
	cmd.Flags().BoolVar(&knownBug, "known-bug", false, "record the findings as known bugs: they pass the gate, which lists them")
	cmd.Flags().StringVar(&a.review.Note, "note", "", "the `reason` for the decision; it is committed, so leave customer data out")
	cmd.Flags().StringVar(&a.review.Author, "author", "", "the reviewer's `name` (default: git's user.name)")
	return cmd
}

func accept(cmd *cobra.Command, a *acceptance, dir, path string) error {
	run, err := reports.Open(dir)
	if err != nil {
		return err
	}
	err = reports.UpdateBaseline(path, run.Rules, func(baseline *gate.Baseline) error {
		a.baseline = baseline
		return a.apply(run)
	})
	if err != nil {
		return err
	}
	for _, line := range append(a.remarks, fmt.Sprintf("%s now holds %s.", path, text.Count(len(a.baseline.Cases), "case"))) {
		fmt.Fprintln(cmd.OutOrStdout(), text.PrintableLine(line))
	}
	return errors.Join(a.refusal("They were left out, and the other cases were saved"), run.UseBaseline(path))
}

// gitUser is empty where git is missing or has no name for the user.
func gitUser(ctx context.Context) string {
	name, _ := exec.CommandContext(ctx, "git", "config", "user.name").Output()
	return strings.TrimSpace(string(name))
}
