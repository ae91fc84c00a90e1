package main

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/replaydiff/replaydiff/internal/text"
	"github.com/replaydiff/replaydiff/replay"
)

func snapshotCommand(flags *shared) *cobra.Command {
	return &cobra.Command{
		Use:   "snapshot --out DIR",
		Short: "Freeze the source and the imports, masked, for runs with no access to production",
		Long: `Copies the source and the imports to a throwaway server, masks them there, and writes
the result to a private folder. Set REPLAYDIFF_MASK_SECRET to the same secret each
time, so that a baseline holds from one snapshot to the next.`,
		Example: `  replaydiff snapshot --out snapshots/may
  replaydiff run --snapshot snapshots/may`,
		Args: takes(cobra.NoArgs),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if flags.snapshot != "" {
				return usageError(cmd, errors.New("a snapshot is taken from the source, and its folder is named with --out"))
			}
			if flags.out == "" {
				return usageError(cmd, errors.New("--out must name the folder to write"))
			}
			options := replay.Options{Config: flags.config, Progress: newProgress(cmd.ErrOrStderr()).step}
			taken, err := replay.TakeSnapshot(cmd.Context(), flags.out, options)
			if err != nil {
				return err
			}
			_, err = fmt.Fprint(cmd.OutOrStdout(), text.Printable(describeSnapshot(taken, runLine(flags.config, flags.out))))
			return err
		},
	}
}

func describeSnapshot(taken replay.Snapshot, next string) string {
	var text strings.Builder
	fmt.Fprintf(&text, "Snapshot %s shows the source at %s.\n", taken.ID, taken.At.UTC().Format(time.RFC3339))
	if taken.Masked == 0 {
		text.WriteString("Warning: the config has no mask, so the folder holds production data as they are.\n")
	} else {
		fmt.Fprintf(&text, "Masked columns: %d\n", taken.Masked)
	}
	for _, warning := range taken.Warnings {
		fmt.Fprintf(&text, "Warning: %s\n", warning)
	}
	fmt.Fprintf(&text, "Replay it with: %s\n", next)
	return text.String()
}
