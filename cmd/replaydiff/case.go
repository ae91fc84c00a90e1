package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/replay"
	"github.com/replaydiff/replaydiff/reports"
)

func caseCommand(flags *shared) *cobra.Command {
	var shell bool
	cmd := &cobra.Command{
		Use:   "case ID",
		Short: "Replay one case, of any age, and show its timeline and diff",
		Long: `Replays one case and prints what happened. With --shell you take the agent's place:
the shell has the agent's variables, and what you do there is judged when you leave.
A run folder is written only with --out.`,
		Example: `  replaydiff case 4711
  replaydiff case 4711 --shell`,
		Args: takes(cobra.ExactArgs(1)),
		RunE: func(cmd *cobra.Command, args []string) error { return replayCase(cmd, flags, args[0], shell) },
	}
	cmd.Flags().BoolVar(&shell, "shell", false, "open a shell in the case's copy of the past instead of the agent")
	flags.offerFresh(cmd)
	return cmd
}

func replayCase(cmd *cobra.Command, flags *shared, id string, shell bool) (err error) {
	if flags.out != "" {
		if err := reports.CheckFree(flags.out); err != nil {
			return err
		}
	}
	ctx, progress := cmd.Context(), newProgress(cmd.ErrOrStderr())
	r, err := replay.Prepare(ctx, replay.Options{
		Config: flags.config, Snapshot: flags.snapshot, Fresh: flags.fresh, Cases: []string{id}, Once: true, Progress: progress.step,
	})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, r.Close()) }()

	var result differ.Result
	if shell {
		progress.step("Opening a shell in case " + id + ". Try psql, or cat $REPLAYDIFF_INPUT; leave with exit")
		result, err = r.Shell(ctx, cmd.InOrStdin(), cmd.OutOrStdout(), cmd.ErrOrStderr())
	} else {
		err = r.Run(ctx, func(judged differ.Result) error {
			result = judged
			return nil
		})
	}
	if err != nil {
		return err
	}
	if err := errors.Join(reports.PrintCase(cmd.OutOrStdout(), result), keepCase(flags.out, r, result)); err != nil {
		return err
	}
	if !shell && (result.Verdict == differ.Invalid || result.Verdict == differ.Error) {
		return fmt.Errorf("case %s could not be judged: its verdict is %s", id, result.Verdict)
	}
	return nil
}

func keepCase(dir string, r *replay.Replay, result differ.Result) error {
	if dir == "" {
		return nil
	}
	folder, err := reports.Create(dir, r.Manifest(), r.Rules())
	if err != nil {
		return err
	}
	err = folder.Add(result)
	_, finished := folder.Finish()
	return errors.Join(err, finished)
}
