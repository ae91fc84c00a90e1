package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/replaydiff/replaydiff/internal/text"
	"github.com/replaydiff/replaydiff/reports"
	"github.com/replaydiff/replaydiff/reports/review"
)

func reviewCommand() *cobra.Command {
	var options review.Options
	cmd := &cobra.Command{
		Use:   "review RUN --baseline FILE",
		Short: "Read a run in the browser, and save each decision to the baseline",
		Long: `Serves the run's report on 127.0.0.1 and prints its address, which holds a secret token.
Each decision is saved at once; the first makes the file if there is none. End with Ctrl-C.`,
		Example: "  replaydiff review out --baseline baseline.json",
		Args:    takes(cobra.ExactArgs(1)),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := needBaseline(cmd, options.Baseline); err != nil {
				return err
			}
			if !cmd.Flags().Changed("author") {
				options.Author = gitUser(cmd.Context())
			}
			run, err := reports.Open(args[0])
			if err != nil {
				return err
			}
			server, err := review.Listen(run, options)
			if err != nil {
				return err
			}
			fmt.Fprintf(cmd.ErrOrStderr(), "Decisions are saved to %s. Open this address, and end with Ctrl-C:\n", text.PrintableLine(options.Baseline))
			fmt.Fprintln(cmd.OutOrStdout(), server.URL())
			return server.Serve(cmd.Context())
		},
	}
	cmd.Flags().StringVar(&options.Baseline, "baseline", "", "the baseline `file`")
	cmd.Flags().StringVar(&options.Author, "author", "", "the reviewer's `name` (default: git's user.name)")
	cmd.Flags().IntVar(&options.Port, "port", 0, "listen on this `port` of 127.0.0.1 (default: a free one)")
	return cmd
}
