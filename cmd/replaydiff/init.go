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
	var source, helpdesk string
	cmd := &cobra.Command{
		Use:   "init [--source URL] [--helpdesk FILE]",
		Short: "Read a database's schema or a help desk's export, and write a starter config",
		Long: `Reads the catalog and a few rows of each table, and writes a commented config. The database is
not changed, and the config names it as ${PRODUCTION_URL}. What cannot be known is on lines
marked FILL IN, which must be settled and deleted before the config can be used.

With --helpdesk, the cases are the turns of Zendesk's or Intercom's conversations, and a
database is optional.`,
		Example: `  export PRODUCTION_URL=postgres://replaydiff:password@db.example.com/shop
  replaydiff init
  replaydiff init --helpdesk export.zip`,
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
			if source == "" && helpdesk == "" {
				return usageError(cmd, errors.New("no database is named: give --source, or set PRODUCTION_URL, or give --helpdesk"))
			}
			file := cmp.Or(flags.config, defaultConfig)
			var draft replay.Draft
			var err error
			if helpdesk == "" {
				draft, err = replay.Init(cmd.Context(), source, file)
			} else {
				draft, err = replay.InitHelpdesk(cmd.Context(), helpdesk, source, file)
			}
			if err != nil {
				return err
			}
			return printDraft(cmd.OutOrStdout(), file, draft, source != "")
		},
	}
	cmd.Flags().StringVar(&source, "source", "", "the database's `URL`; a read-only login is enough (default: $PRODUCTION_URL)")
	cmd.Flags().StringVar(&helpdesk, "helpdesk", "", "a help desk's JSON export, its zip, or the folder that pull wrote: a `file` or folder")
	return cmd
}

func printDraft(out io.Writer, file string, draft replay.Draft, hasSource bool) error {
	var report strings.Builder
	fmt.Fprintf(&report, "Wrote %s\n", text.PrintableLine(file))
	section(&report, "Found", draft.Found)
	section(&report, "Settle each line marked FILL IN, and delete it", draft.Marked)
	if hasSource {
		report.WriteString("\nThen, with the URL in PRODUCTION_URL, run: replaydiff check")
	} else {
		report.WriteString("\nThen run: replaydiff check")
	}
	if file != defaultConfig {
		report.WriteString(" --config " + text.Printable(text.ShellLine(file)))
	}
	_, err := fmt.Fprintln(out, report.String())
	return err
}
