package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/replaydiff/replaydiff/fixtures"
	"github.com/replaydiff/replaydiff/internal/usererr"
	"github.com/replaydiff/replaydiff/replay"
)

func demoCommand(flags *shared) *cobra.Command {
	var build, example string
	var list bool
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Write a sample shop with an agent, and replay its 200 cases",
		Long: `Writes an ordinary project into the run folder: a shop's database, a config and an
agent's source. Then replays its last 200 cases, as run would. The flawed agent has real bugs.

--example writes and replays another project instead, or says what that still needs.`,
		Example: `  replaydiff demo
  replaydiff demo --agent fixed --out shop
  replaydiff demo --list
  replaydiff demo --example backend --out backend`,
		Args: takes(cobra.NoArgs),
		RunE: func(cmd *cobra.Command, _ []string) error {
			switch given := cmd.Flags().Changed; {
			case list:
				listExamples(cmd.OutOrStdout())
				return nil
			case build != "flawed" && build != "fixed":
				return usageError(cmd, fmt.Errorf("--agent is %q, and must be flawed or fixed", build))
			case given("config") || flags.snapshot != "":
				return usageError(cmd, errors.New("the demo brings its own config and data, so --config and --snapshot are for run"))
			case given("example") && given("agent"):
				return usageError(cmd, errors.New("an example brings its own agent, so --agent is for the plain demo"))
			case given("example"):
				return replayExample(cmd, example, flags.folder())
			}
			return replayDemo(cmd, flags.folder(), func(dir string) error { return fixtures.WriteProject(dir, build) })
		},
	}
	cmd.Flags().StringVar(&build, "agent", "flawed", "the agent's `build`: flawed or fixed")
	cmd.Flags().BoolVar(&list, "list", false, "list the examples, and what each needs")
	cmd.Flags().StringVar(&example, "example", "", "replay the example with this `name` instead")
	return cmd
}

func replayDemo(cmd *cobra.Command, dir string, write func(dir string) error) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	if err := write(dir); err != nil {
		return err
	}
	run, err := replayAndReport(cmd, replay.Options{Config: filepath.Join(dir, defaultConfig)}, dir)
	if err != nil {
		return err
	}
	return run.PrintNextSteps(cmd.OutOrStdout(), program(os.Args[0]))
}

func listExamples(out io.Writer) {
	for _, example := range fixtures.Examples() {
		fmt.Fprintf(out, "%-15s%s\n", example.Name, example.About)
	}
}

func replayExample(cmd *cobra.Command, name, dir string) error {
	examples := fixtures.Examples()
	i := slices.IndexFunc(examples, func(e fixtures.Example) bool { return e.Name == name })
	if i < 0 {
		return usererr.New("there is no example named %q", name).Fix("Choose one from replaydiff demo --list")
	}
	return replayDemo(cmd, dir, func(dir string) error {
		steps, err := examples[i].Write(cmd.Context(), dir)
		if err != nil || len(steps) == 0 {
			return err
		}
		return usererr.New("the example is written to %s, but cannot run yet", dir).
			Fix("In that folder, %s, and then replaydiff run", strings.Join(steps, ", "))
	})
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
