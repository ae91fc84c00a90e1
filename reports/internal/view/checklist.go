package view

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/replaydiff/replaydiff/differ/audit"
	"github.com/replaydiff/replaydiff/internal/text"
)

// A Checklist describes a run's audit. Only an observation's Quote may hold customer data.
type Checklist struct {
	Tone     Tone          `json:"tone"`
	Headline string        `json:"headline"`
	Checks   []audit.Check `json:"checks"`
	// Titles say what each check wants, by its name.
	Titles map[string]string `json:"titles"`
}

// ChecklistOf puts an audit into words. It is clear only if nothing failed or is unknown.
func ChecklistOf(checks []audit.Check) Checklist {
	counts := map[audit.Result]int{}
	for _, check := range checks {
		counts[check.Result]++
	}
	var parts []string
	for _, result := range []audit.Result{audit.Failed, audit.Unknown, audit.Passed, audit.Waived} {
		if counts[result] > 0 {
			parts = append(parts, Sprintf("%d %s", counts[result], result))
		}
	}
	list := Checklist{Tone: Clear, Headline: "Launch checklist: " + strings.Join(parts, ", "), Checks: checks, Titles: map[string]string{}}
	for name, title := range checkTitles {
		list.Titles[name] = capital(title)
	}
	switch {
	case counts[audit.Failed] > 0:
		list.Tone = Stop
	case counts[audit.Unknown] > 0 || counts[audit.Passed] == 0:
		list.Tone = Unknown
	}
	return list
}

// staleChecklist stands for an audit that no longer describes the run. Only its failures still count.
func staleChecklist(checks []audit.Check) Checklist {
	list := ChecklistOf(slices.DeleteFunc(append([]audit.Check{}, checks...), func(c audit.Check) bool { return c.Result != audit.Failed }))
	list.Headline = "Launch checklist: out of date, so run replaydiff audit again"
	if len(list.Checks) > 0 {
		list.Headline += Sprintf(". Until then, %s must count as failed", Count(len(list.Checks), "check"))
	}
	return list
}

// Open reports whether a check still asks for work.
func Open(check audit.Check) bool {
	return check.Result == audit.Failed || check.Result == audit.Unknown
}

// Against lists the evidence that keeps a check from passing.
func Against(check audit.Check) []audit.Observation {
	return slices.DeleteFunc(slices.Clone(check.Evidence), func(o audit.Observation) bool {
		return o.Result != audit.Failed && o.Result != audit.Unknown
	})
}

// ObservationLine is an observation without its quote.
func ObservationLine(o audit.Observation) string {
	line := o.Text
	if o.Place != "" {
		line = o.Place + ": " + line
	}
	switch {
	case o.Seen == 1 && len(o.Cases) == 1:
		line += " (case " + o.Cases[0] + ")"
	case len(o.Cases) > 0:
		line += Sprintf(" (%d cases, such as %s)", o.Seen, o.Cases[0])
	}
	return line
}

// NextSteps are the commands that lead from the run in folder to its audit, each named by what it is for.
func NextSteps(program []string, folder string) []Fact {
	baseline := filepath.Join(folder, "baseline.json")
	if strings.HasPrefix(folder, "-") {
		folder, baseline = "./"+folder, "./"+baseline
	}
	command := func(words ...string) string { return text.ShellLine(slices.Concat(program, words)...) }
	return []Fact{
		{Name: "Read the differences, and decide on each", Value: command("review", folder, "--baseline", baseline)},
		{Name: "Replay under lost replies, outages and crashes", Value: command("drill", folder)},
		{Name: "Answer the launch checklist", Value: command("audit", folder, "--baseline", baseline)},
	}
}
