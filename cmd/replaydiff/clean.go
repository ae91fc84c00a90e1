package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"sync"

	"github.com/spf13/cobra"

	"github.com/replaydiff/replaydiff/internal/pgserver/provider"
	"github.com/replaydiff/replaydiff/internal/text"
	"github.com/replaydiff/replaydiff/internal/usererr"
	"github.com/replaydiff/replaydiff/replay"
)

func cleanCommand(flags *shared) *cobra.Command {
	var cache bool
	cmd := &cobra.Command{
		Use:   "clean",
		Short: "Remove what a killed run left behind",
		Long: `Removes the servers, containers and temporary files of runs that were killed, and
their databases and roles on the scratch server that the config names. Every run does
the same when it starts. Live runs, run folders and finished downloads are left alone,
and so is a cached copy that has not expired, unless --cache is given.`,
		Example: `  replaydiff clean
  replaydiff clean --cache`,
		Args: takes(cobra.NoArgs),
		RunE: func(cmd *cobra.Command, _ []string) error {
			removed, err := replay.Clean(cmd.Context(), flags.config)
			if _, missing := os.Stat(flags.config); missing != nil && cmd.Flags().Changed("config") {
				err = errors.Join(err, usererr.New("--config: %w", missing).Fix("Name the config of the killed run"))
			}
			var inUse []string
			if cache {
				copies, used, cacheErr := replay.CleanCache(cmd.Context(), flags.config)
				removed, inUse, err = append(removed, copies...), used, cmp.Or(err, cacheErr)
			}
			for _, path := range inUse {
				fmt.Fprintln(cmd.OutOrStdout(), text.Printable(path), "is in use, and goes when its command ends.")
			}
			for _, thing := range removed {
				fmt.Fprintln(cmd.OutOrStdout(), "Removed", text.Printable(thing))
			}
			if len(removed)+len(inUse) == 0 && err == nil {
				fmt.Fprintln(cmd.OutOrStdout(), "Nothing was left behind.")
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&cache, "cache", false, "remove the config's cached copies too")
	return cmd
}

// gatherTempFiles puts a command's temporary files, and its agents', where clean can tell whose they are.
func gatherTempFiles(cmd *cobra.Command, _ []string) {
	if !cmd.Hidden { // hidden commands are a run's own children
		remove := sync.OnceFunc(provider.GatherTempFiles())
		removeTempFiles.Store(&remove)
		cobra.OnFinalize(remove)
	}
}
