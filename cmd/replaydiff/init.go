package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/replaydiff/replaydiff/internal/text"
	"github.com/replaydiff/replaydiff/replay"
)

func initCommand(flags *shared) *cobra.Command {
	var source string
	cmd := &cobra.Command{
		Use:   "init --source URL",
		Short: "Read a database's schema, and write a starter config",
		Long: `Reads the catalog and a few rows of each table, and writes a commented config. The database is
not changed, and the config names it as ${PRODUCTION_URL}. What cannot be known is on lines
marked FILL IN, which must be settled and deleted before the config can be used.`,
		Example: `  export PRODUCTION_URL=postgres://replaydiff:password@db.example.com/shop
  replaydiff init`,
		Args: takes(func(_ *cobra.Command, args []string) error {
			if len(args) > 0 { // not quoted, as it may be a URL with its password
				return errors.New("init takes no arguments, and the URL goes after --source")
			}
			return nil
		}),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if !cmd.Flags().Changed("source") {
				source = os.Getenv("PRODUCTION_URL")
			}
			if source == "" {
				return usageError(cmd, errors.New("no database is named: give --source, or set PRODUCTION_URL"))
			}
			file := cmp.Or(flags.config, defaultConfig)
			draft, err := replay.Init(cmd.Context(), source, file)
			if err != nil {
				return err
			}
			return printDraft(cmd.OutOrStdout(), file, draft)
		},
	}
	cmd.Flags().StringVar(&source, "source", "", "the database's `URL`; a read-only login is enough (default: $PRODUCTION_URL)")
	return cmd
}

func printDraft(out io.Writer, file string, draft replay.Draft) error {
	var report strings.Builder
	fmt.Fprintf(&report, "Wrote %s\n", text.PrintableLine(file))
	section(&report, "Found", draft.Found)
	section(&report, "Settle each line marked FILL IN, and delete it", draft.Marked)
	report.WriteString("\nThen, with the URL in PRODUCTION_URL, run: replaydiff check")
	if file != defaultConfig {
		report.WriteString(" --config " + text.Printable(text.ShellLine(file)))
	}
	_, err := fmt.Fprintln(out, report.String())
	return err
}
