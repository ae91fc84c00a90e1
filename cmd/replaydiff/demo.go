package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/replaydiff/replaydiff/fixtures"
	"github.com/replaydiff/replaydiff/replay"
)

func demoCommand(flags *shared) *cobra.Command {
	var build string
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Write a sample shop with an agent, and replay its 200 cases",
		Long: `Writes an ordinary project into the run folder: a shop's database, a config and an
agent's source. Then replays its last 200 cases, as run would. The flawed agent has real bugs.`,
		Example: `  replaydiff demo
  replaydiff demo --agent fixed --out shop`,
		Args: takes(cobra.NoArgs),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if build != "flawed" && build != "fixed" {
				return usageError(cmd, fmt.Errorf("--agent is %q, and must be flawed or fixed", build))
			}
			if cmd.Flags().Changed("config") || flags.snapshot != "" {
				return usageError(cmd, errors.New("the demo brings its own config and data, so --config and --snapshot are for run"))
			}
			dir := flags.folder()
			if err := os.MkdirAll(dir, 0o700); err != nil {
				return err
			}
			if err := fixtures.WriteProject(dir, build); err != nil {
				return err
			}
			run, err := replayAndReport(cmd, replay.Options{Config: filepath.Join(dir, defaultConfig)}, dir)
			if err != nil {
				return err
			}
			return run.PrintNextSteps(cmd.OutOrStdout(), program(os.Args[0]))
		},
	}
	cmd.Flags().StringVar(&build, "agent", "flawed", "the agent's `build`: flawed or fixed")
	return cmd
}

// goRun matches where go run puts a program: in a temporary folder or, once it is cached, in the build cache.
var goRun = regexp.MustCompile(`/go-build\d+/b\d+/exe/[^/]+$|/[[:xdigit:]]{2}/[[:xdigit:]]{64}-d/[^/]+$`)

// program gives the words that start replaydiff again, as it was started this time.
func program(started string) []string {
	build, known := debug.ReadBuildInfo()
	switch {
	case !known || !goRun.MatchString(started):
		return []string{started}
	case build.Main.Sum != "": // it was downloaded
		return []string{"go", "run", build.Path + "@" + build.Main.Version}
	case exists("cmd/replaydiff/main.go"):
		return []string{"go", "run", "./cmd/replaydiff"}
	}
	return []string{"go", "run", build.Path}
}

// demoAgentCommand is the demo's agent. It is built in, so that the demo needs no compiler.
func demoAgentCommand() *cobra.Command {
	return &cobra.Command{
		Use:    "demo-agent BUILD",
		Hidden: true,
		Args:   takes(cobra.ExactArgs(1)),
		RunE: func(cmd *cobra.Command, args []string) error {
			return fixtures.RunAgent(cmd.Context(), args[0], cmd.InOrStdin())
		},
	}
}
