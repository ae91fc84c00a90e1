package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/replaydiff/replaydiff/replay"
)

func recordCommand(flags *shared) *cobra.Command {
	var printSQL bool
	cmd := &cobra.Command{
		Use:   "record --out DIR",
		Short: "Follow production's changes, for an exact past with no audit table",
		Long: `Copies the published tables of source.url, and then follows their changes by logical
replication until it is stopped. Starting again adds to the folder. Name the folder
in rewind.recorded. It is not masked until it is replayed.

The source needs wal_level=logical, a login that may replicate, and a publication
named replaydiff. --print-sql writes the SQL for those, and changes nothing.`,
		Example: `  replaydiff record --print-sql > record.sql
  replaydiff record --out recording`,
		Args: takes(cobra.NoArgs),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if printSQL {
				sql, err := replay.RecordSQL(cmd.Context(), flags.config)
				if err == nil {
					_, err = fmt.Fprint(cmd.OutOrStdout(), sql)
				}
				return err
			}
			if flags.out == "" {
				return usageError(cmd, errors.New("--out must name the folder to write"))
			}
			return replay.Record(cmd.Context(), flags.out, replay.Options{Config: flags.config, Progress: newProgress(cmd.ErrOrStderr()).step})
		},
	}
	cmd.Flags().BoolVar(&printSQL, "print-sql", false, "write the SQL that prepares the source, and do not record")
	return cmd
}
