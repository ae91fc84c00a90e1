package main

import (
	"crypto/rand"
	"fmt"
	"io"
	"log/slog"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"
	containerlog "github.com/testcontainers/testcontainers-go/log"

	"github.com/replaydiff/replaydiff/internal/usererr"
)

const defaultConfig = "replaydiff.yaml"

// shared holds the flags that every command takes.
type shared struct {
	config   string
	out      string
	snapshot string
	// fresh is only for the commands that use the cache.
	fresh bool
}

func (s *shared) offerFresh(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&s.fresh, "fresh", false, "copy the source again, even if the config's cache has a copy")
}

func rootCommand() *cobra.Command {
	cobra.EnableCommandSorting = false
	root := &cobra.Command{
		Use:   "replaydiff",
		Short: "See what an AI agent would have done on the cases that people handled",
		Long: `replaydiff copies your Postgres into a throwaway server, replays the last cases
that people handled through your agent, and shows where the two differ.

Exit status: 0 done; 1 a gate or a check found something; 2 the job could not be done.`,
		Example:       "  replaydiff demo",
		Version:       version(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.SetFlagErrorFunc(usageError)
	verbose := root.PersistentFlags().Bool("verbose", false, "log each step to standard error")
	root.PersistentPreRun = func(cmd *cobra.Command, args []string) {
		setUpLog(cmd.ErrOrStderr(), *verbose)
		warnOfUnusedFlags(cmd)
		gatherTempFiles(cmd, args)
	}
	flags := &shared{}
	root.PersistentFlags().StringVar(&flags.config, "config", defaultConfig, "the config `file`")
	root.PersistentFlags().StringVar(&flags.out, "out", "", "the run `folder` (default: a new one under .replaydiff/runs)")
	root.PersistentFlags().StringVar(&flags.snapshot, "snapshot", "", "replay from this snapshot `folder` instead of the source")
	root.AddCommand(
		demoCommand(flags),
		initCommand(flags),
		checkCommand(flags),
		runCommand(flags),
		caseCommand(flags),
		snapshotCommand(flags),
		recordCommand(flags),
		pullCommand(flags),
		diffCommand(flags),
		reportCommand(flags),
		compareCommand(flags),
		reviewCommand(),
		acceptCommand(),
		gateCommand(),
		drillCommand(flags),
		auditCommand(flags),
		cleanCommand(flags),
		demoAgentCommand(),
	)
	return root
}

// setUpLog keeps the log, ours and that of the libraries, off the terminal unless it is asked for.
func setUpLog(w io.Writer, verbose bool) {
	handler := slog.DiscardHandler
	if verbose {
		handler = slog.NewTextHandler(w, &slog.HandlerOptions{Level: slog.LevelDebug})
	}
	slog.SetDefault(slog.New(handler))
	containerlog.SetDefault(slog.NewLogLogger(handler, slog.LevelDebug))
}

// unusedFlags lists the shared flags that mean nothing to a command. They are
// no error, so that a script can give the same ones to every command.
var unusedFlags = map[string][]string{
	"init":    {"out", "snapshot"},
	"check":   {"out"},
	"record":  {"snapshot"},
	"pull":    {"config", "snapshot"},
	"diff":    {"snapshot"},
	"report":  {"snapshot"},
	"compare": {"config", "snapshot"},
	"review":  {"config", "out", "snapshot"},
	"accept":  {"config", "out", "snapshot"},
	"gate":    {"config", "out", "snapshot"},
	"audit":   {"snapshot"},
	"clean":   {"out", "snapshot"},
}

func warnOfUnusedFlags(cmd *cobra.Command) {
	for _, name := range unusedFlags[cmd.Name()] {
		if cmd.Flags().Changed(name) {
			fmt.Fprintf(cmd.ErrOrStderr(), "Warning: %s does not use --%s.\n", cmd.Name(), name)
		}
	}
}

func usageError(cmd *cobra.Command, err error) error {
	return usererr.New("%w", err).Fix("Usage: %s\nSee %s --help", cmd.UseLine(), cmd.CommandPath())
}

// takes checks the number of arguments.
func takes(check cobra.PositionalArgs) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if err := check(cmd, args); err != nil {
			return usageError(cmd, err)
		}
		return nil
	}
}

// positive refuses a count that was given as zero or less, rather than fall back on a default.
func positive(cmd *cobra.Command, names ...string) error {
	for _, name := range names {
		if n, err := cmd.Flags().GetInt(name); err == nil && cmd.Flags().Changed(name) && n < 1 {
			return usageError(cmd, fmt.Errorf("--%s is %d, and must be at least 1", name, n))
		}
	}
	return nil
}

// folder is where the run goes. Default names sort by time.
func (s *shared) folder() string {
	if s.out == "" {
		name := time.Now().Format("20060102-150405-") + strings.ToLower(rand.Text()[:4])
		s.out = filepath.Join(".replaydiff", "runs", name)
	}
	return s.out
}
