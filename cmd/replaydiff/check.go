package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/replaydiff/replaydiff/internal/text"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/replay"
)

func checkCommand(flags *shared) *cobra.Command {
	var options replay.Options
	cmd := &cobra.Command{
		Use:   "check",
		Short: "Rewind to each case with no agent, and show what would make it invalid",
		Long: `Copies the source and rewinds to each case as run would, but starts no agent. Shows the rows of each
source, how each readable table is rewound, the role's grants, and any leaks.

Exit status: 0 every case can be replayed; 1 some are invalid, or row security hides a granted table;
2 the check could not be made.`,
		Example: `  replaydiff check
  replaydiff check --last 20
  replaydiff check --case 4711`,
		Args: takes(cobra.NoArgs),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := positive(cmd, "last"); err != nil {
				return err
			}
			options.Config, options.Snapshot, options.Fresh = flags.config, flags.snapshot, flags.fresh
			options.Progress = newProgress(cmd.ErrOrStderr()).step
			checkup, err := replay.Check(cmd.Context(), options)
			if err != nil {
				return err
			}
			_, err = fmt.Fprint(cmd.OutOrStdout(), checkupText(checkup, runLine(flags.config, flags.snapshot)))
			if err != nil || len(checkup.Invalid)+len(checkup.Hidden) == 0 {
				return err
			}
			return errFound
		},
	}
	cmd.Flags().IntVar(&options.Last, "last", 0, "check the newest `N` cases (default: cases.last)")
	cmd.Flags().StringArrayVar(&options.Cases, "case", nil, "check the case with this `ID`; may be repeated")
	flags.offerFresh(cmd)
	return cmd
}

func checkupText(c replay.Checkup, next string) string {
	var out strings.Builder
	chosen := len(c.Manifest.Cases)
	fmt.Fprintf(&out, "Cases: %d chosen of %d, %d skipped\n", chosen, c.Total, len(c.Manifest.Skipped))
	section(&out, "What people did", humanLines(c.Human))
	section(&out, "Stripe objects", stripeLines(c.Stripe))
	section(&out, "Grants", grantLines(c.Grants))
	section(&out, "Rewind of the readable tables", coverageLines(c.Manifest.Coverage))
	section(&out, "Not checked for leaks: make sure that the role cannot read these answers", uncheckedLines(c.Manifest.NotLeakChecked))
	section(&out, "Warnings", c.Manifest.Warnings)
	section(&out, "Doubtful cases, if the agent reads all that it may about them", doubtLines(c))
	section(&out, "Invalid cases", invalidLines(c))
	fmt.Fprintf(&out, "\nThe past: %d exact, %d doubtful, %d invalid\n", chosen-len(c.Doubtful)-len(c.Invalid), len(c.Doubtful), len(c.Invalid))
	if c.Advice != "" {
		out.WriteString("What would help most: " + text.PrintableLine(c.Advice) + "\n")
	}
	switch {
	case len(c.Invalid) > 0:
		fmt.Fprintf(&out, "\nInvalid: %d of %d. Mend the config, or list such cases under cases.skip, and check again.\n", len(c.Invalid), chosen)
	case len(c.Hidden) > 0:
		fmt.Fprintf(&out, "\nRow security hides all of %s. Set role.member_of or role.bypass_rls, and check again.\n",
			text.PrintableLine(text.List(c.Hidden, 5)))
	case len(c.Manifest.Warnings) > 0:
		out.WriteString("\nNo case is invalid, but read the warnings before you trust a match. Next: " + next + "\n")
	default:
		out.WriteString("\nNo case is invalid. Next: " + next + "\n")
	}
	return out.String()
}

// runLine is the command that replays this config and snapshot.
func runLine(config, snapshot string) string {
	words := []string{"replaydiff", "run"}
	if config != defaultConfig {
		words = append(words, "--config", config)
	}
	if snapshot != "" {
		words = append(words, "--snapshot", snapshot)
	}
	return text.Printable(text.ShellLine(words...))
}

// section writes nothing if there are no lines.
func section(out *strings.Builder, title string, lines []string) {
	if len(lines) > 0 {
		out.WriteString("\n" + title + "\n")
	}
	for _, line := range lines {
		out.WriteString("  " + text.PrintableLine(line) + "\n")
	}
}

func humanLines(sources []replay.SourceRows) (lines []string) {
	for _, s := range sources {
		line := fmt.Sprintf("%s: %d for the chosen cases, %d in all", s.Source, s.Staged, s.All)
		if s.Staged == 0 {
			line += ". To try it, check more cases with --last"
		}
		lines = append(lines, line)
	}
	return lines
}

func stripeLines(objects map[string]int) (lines []string) {
	if len(objects) == 0 {
		return []string{"none. If the agent calls Stripe, add a query under stripe.charges"}
	}
	for _, resource := range slices.Sorted(maps.Keys(objects)) {
		lines = append(lines, fmt.Sprintf("%s: %d", resource, objects[resource]))
	}
	return lines
}

func grantLines(grants map[string][]string) (lines []string) {
	for _, privilege := range []string{"select", "insert", "update", "delete", "execute", "member_of"} {
		if len(grants[privilege]) > 0 {
			lines = append(lines, privilege+": "+strings.Join(grants[privilege], ", "))
		}
	}
	if len(lines) == 0 {
		return []string{"none. If the agent uses the database, list its tables under role"}
	}
	return lines
}

func coverageLines(coverage []recorder.Coverage) (lines []string) {
	const own = "the agent's own"
	tables := map[recorder.Rewind][]string{}
	for _, c := range coverage {
		if c.Setup {
			c.Rewind = own
		}
		tables[c.Rewind] = append(tables[c.Rewind], c.Table)
	}
	advice := map[recorder.Rewind]string{
		recorder.FromBackups: ". A row that changed between two of them may not be as it was",
		recorder.Trimmed:     ". Later updates and deletes may show, unless rewind.changes or rewind.sql takes them all back",
		recorder.AsToday:     ". If these change over time, add them under rewind",
	}
	for _, grade := range []recorder.Rewind{recorder.Exact, recorder.FromBackups, recorder.Trimmed, recorder.AsToday, own} {
		if len(tables[grade]) > 0 {
			lines = append(lines, string(grade)+": "+strings.Join(tables[grade], ", ")+advice[grade])
		}
	}
	return lines
}

func uncheckedLines(sources []recorder.Unchecked) (lines []string) {
	for _, s := range sources {
		lines = append(lines, s.Source+": "+s.Reason)
	}
	return lines
}

// doubtLines gives each table once, with its newest doubt and its newest cases.
func doubtLines(c replay.Checkup) (lines []string) {
	why, cases := map[string]string{}, map[string][]string{}
	for _, id := range c.Manifest.Cases {
		for _, d := range c.Doubtful[id] {
			ids := cases[d.Table]
			if len(ids) == 0 {
				why[d.Table] = d.Why
			}
			if len(ids) == 0 || ids[len(ids)-1] != id {
				cases[d.Table] = append(ids, id)
			}
		}
	}
	for _, table := range slices.Sorted(maps.Keys(cases)) {
		lines = append(lines, fmt.Sprintf("%s in %s: %s", table, text.List(cases[table], 5), why[table]))
	}
	return lines
}

// invalidLines gives each cause once, with its newest message and its newest cases.
func invalidLines(c replay.Checkup) (lines []string) {
	const shown = 5
	var causes []recorder.Problem
	messages, cases := map[recorder.Problem]string{}, map[recorder.Problem][]string{}
	for _, id := range c.Manifest.Cases {
		for _, problem := range c.Invalid[id] {
			cause := recorder.Problem{Code: problem.Code, Kind: problem.Kind, Subject: problem.Subject}
			ids := cases[cause]
			if len(ids) == 0 {
				causes, messages[cause] = append(causes, cause), problem.Message
			}
			if len(ids) == 0 || ids[len(ids)-1] != id {
				cases[cause] = append(ids, id)
			}
		}
	}
	for _, cause := range causes {
		lines = append(lines, fmt.Sprintf("%s in %s: %s", cause.Code, text.List(cases[cause], shown), messages[cause]))
	}
	return lines
}
