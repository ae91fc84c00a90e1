package main

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/replaydiff/replaydiff/internal/pull"
	"github.com/replaydiff/replaydiff/internal/text"
)

func pullCommand(flags *shared) *cobra.Command {
	var since string
	cmd := &cobra.Command{
		Use:   "pull stripe|zendesk|intercom --out DIR",
		Short: "Download the history of Stripe or a help desk, reading only",
		Long: `Downloads an account's history into a private folder, which is not masked. Run it again
to go on after a stop, or to add what is new. Stripe keeps events for only 30 days.

  stripe     STRIPE_READ_KEY, a restricted key with Read permissions
  zendesk    ZENDESK_SUBDOMAIN, ZENDESK_EMAIL (an admin's) and ZENDESK_API_TOKEN
  intercom   INTERCOM_TOKEN, and INTERCOM_REGION (eu or au) outside the US`,
		Example: `  replaydiff pull stripe --out stripe
  replaydiff pull zendesk --out tickets --since 2026-01-01`,
		ValidArgs: pull.Products,
		Args:      takes(cobra.MatchAll(cobra.ExactArgs(1), cobra.OnlyValidArgs)),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if flags.out == "" {
				return usageError(cmd, errors.New("--out must name the folder to write"))
			}
			options := pull.Options{Product: args[0], Dir: flags.out, Progress: newProgress(cmd.ErrOrStderr()).step}
			if cmd.Flags().Changed("since") {
				if options.Since, err = parseSince(since); err != nil {
					return usageError(cmd, err)
				}
			}
			pulled, err := pull.Run(cmd.Context(), options)
			if err != nil {
				return err
			}
			_, err = fmt.Fprint(cmd.OutOrStdout(), text.Printable(describePull(options, pulled)))
			return err
		},
	}
	cmd.Flags().StringVar(&since, "since", "", "leave out what is older than this `date`, such as 2026-01-31 (default: as in the folder, or all)")
	return cmd
}

func parseSince(value string) (time.Time, error) {
	since, err := time.Parse(time.DateOnly, value)
	if err != nil {
		since, err = time.Parse(time.RFC3339, value)
	}
	if err != nil {
		return since, fmt.Errorf("--since is %q, and must be a date such as 2026-01-31", value)
	} else if since.After(time.Now()) {
		return since, fmt.Errorf("--since is %s, which is in the future", value)
	}
	return since, nil
}

func describePull(options pull.Options, pulled pull.Summary) string {
	var out strings.Builder
	fmt.Fprintf(&out, "%s holds the history of %s.\n", options.Dir, pulled.Account)
	for _, name := range slices.Sorted(maps.Keys(pulled.Objects)) {
		fmt.Fprintf(&out, "%9d %s\n", pulled.Objects[name], strings.ReplaceAll(name, "_", " "))
	}
	for _, warning := range pulled.Warnings {
		fmt.Fprintf(&out, "Warning: %s\n", warning)
	}
	out.WriteString("The folder is not masked: it holds customers' data as they are.\n")
	if options.Product == "stripe" {
		fmt.Fprintf(&out, "Use it in the config with: stripe: {history: %q}\n", options.Dir)
	} else {
		fmt.Fprintf(&out, "Use it in the config with: helpdesk: {kind: %s, history: %q}\n", options.Product, options.Dir)
	}
	return out.String()
}
