package main

import (
	"errors"
	"io/fs"
	"slices"

	"github.com/spf13/cobra"

	"github.com/replaydiff/replaydiff/differ/audit"
	"github.com/replaydiff/replaydiff/differ/gate"
	"github.com/replaydiff/replaydiff/internal/files"
	"github.com/replaydiff/replaydiff/replay"
	"github.com/replaydiff/replaydiff/reports"
)

func auditCommand(flags *shared) *cobra.Command {
	var baseline string
	var strict bool
	cmd := &cobra.Command{
		Use:   "audit RUN",
		Short: "Answer the launch checklist from a run's evidence",
		Long: `Goes through ten checks, from the role's grants to the review, with no database and no agent.
Writes audit.json and role.sql, the least-privilege role for production, into the run's folder.

What was not observed is unknown. Exit 1: a check failed or, with --strict, is unknown.`,
		Example: `  replaydiff audit out
  replaydiff audit out --baseline baseline.json --strict`,
		Args: takes(cobra.ExactArgs(1)),
		RunE: func(cmd *cobra.Command, args []string) error {
			run, err := reports.Open(args[0])
			if err != nil {
				return err
			}
			if flags.out != "" && !files.Same(flags.out, run.Dir) {
				return usageError(cmd, errors.New("the results go into the run's own folder, so there is no --out"))
			}
			project, err := auditedProject(cmd, flags, run)
			if err != nil {
				return err
			}
			reviewed, err := auditedBaseline(cmd, baseline)
			if err != nil {
				return err
			}
			if baseline != "" {
				if err := run.UseBaseline(baseline); err != nil {
					return err
				}
			}
			return auditRun(cmd, run, project, reviewed, strict)
		},
	}
	cmd.Flags().StringVar(&baseline, "baseline", "", "the baseline `file` that holds the run's review")
	cmd.Flags().BoolVar(&strict, "strict", false, "fail on a check that is unknown, too")
	return cmd
}

func auditRun(cmd *cobra.Command, run *reports.Run, project audit.Project, baseline *gate.Baseline, strict bool) error {
	checks, err := run.Audit(project, baseline)
	if err != nil {
		return err
	}
	if err := errors.Join(run.PrintAudit(cmd.OutOrStdout(), checks), run.PrintAnswer(cmd.OutOrStdout())); err != nil {
		return err
	}
	if slices.ContainsFunc(checks, func(c audit.Check) bool { return c.Result == audit.Failed || strict && c.Result == audit.Unknown }) {
		return errFound
	}
	return nil
}

// auditedProject prefers the run's own config: the one in the working directory may be another agent's.
func auditedProject(cmd *cobra.Command, flags *shared, run *reports.Run) (audit.Project, error) {
	switch {
	case cmd.Flags().Changed("config"):
		return replay.ReadProject(flags.config)
	case exists(run.Config):
		return replay.ReadProject(run.Config)
	}
	newProgress(cmd.ErrOrStderr()).step("The run's config is not here, so its safeguards are unknown. Name it with --config")
	return audit.Project{ApprovalAbove: run.Limits.ApprovalAbove}, nil
}

// auditedBaseline is nil while there is none: a review makes the file only with its first decision.
func auditedBaseline(cmd *cobra.Command, path string) (*gate.Baseline, error) {
	if !cmd.Flags().Changed("baseline") {
		return nil, nil
	}
	if err := needBaseline(cmd, path); err != nil {
		return nil, err
	}
	baseline, err := reports.ReadBaseline(path)
	if errors.Is(err, fs.ErrNotExist) {
		newProgress(cmd.ErrOrStderr()).step(path + " does not exist, so the review is unknown")
		return nil, nil
	}
	return baseline, err
}
