package view

import (
	"slices"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/reports/internal/comparison"
)

// A Comparison is a [comparison.Comparison] in words. Only its sections' cases hold message text.
type Comparison struct {
	Tone     Tone
	Headline string
	Reasons  []string
	Figures  []Shift
	Cautions []string
	// Sections hold every case once, gravest first. None is empty.
	Sections []Section
	// Runs say which agents and data these were. The folders come first.
	Runs []Shift
}

// A Shift is one figure in both runs.
type Shift struct {
	Name, Before, After, Change string
	// Tone is set if the change is for the better or the worse.
	Tone Tone
}

// DescribeComparison puts a comparison in words. [Comparison.Show] adds what the agents did.
func DescribeComparison(c comparison.Comparison) Comparison {
	d := Comparison{Figures: shifts(c.Summary), Sections: sectionsOf(c.Cases), Runs: runsCompared(c.Before, c.After)}
	for _, caution := range c.Cautions {
		d.Cautions = append(d.Cautions, unlikeRuns[caution])
	}
	d.Reasons = comparisonReasons(c)
	d.Tone, d.Headline = comparisonHeadline(c)
	return d
}

var unlikeRuns = map[comparison.Caution]string{
	comparison.OneRun:           "Both folders hold the same run.",
	comparison.BeforeIncomplete: "The run before is incomplete. Finish it with run --resume, or merge all of its shards.",
	comparison.AfterIncomplete:  "The run after is incomplete, so a regression may be missing. Finish it with run --resume, or merge all of its shards.",
	comparison.Shard:            "A run holds only some of its shards. Merge them with replaydiff report, to compare every case.",
	comparison.OtherData:        "The runs are on different copies of the data, which may explain a change. Give both the same --snapshot.",
	comparison.OtherRules:       "The runs have different compare rules. Both are judged here by those of the run after.",
	comparison.OtherJudge:       "Only the run after asked its model judge, so what that model found counts as new.",
	comparison.JudgedAnew:       "This replaydiff judges some trials otherwise than their run's report does. Renew that with replaydiff report.",
	comparison.FirstRelease: "A run is from the first release, which stored less: a change in a time or a new id does not show, " +
		"and its replies are checked only in part.",
	comparison.OtherConfig:  "The runs have the same agent command but different configs, which may explain a change.",
	comparison.OtherGuards:  "The runs differ in the agent's database rights, limits or sandbox.",
	comparison.OtherPast:    "The runs rewound a table or the clock in different ways, which may explain a change.",
	comparison.OtherRepeat:  "The runs have different numbers of trials. More trials find more faults, so give both the same --repeat.",
	comparison.OtherWorkers: "The runs had different numbers of workers, which affects the time.",
}

// comparisonHeadline is green only if nothing may hide a regression, and nothing grave is left.
func comparisonHeadline(c comparison.Comparison) (Tone, string) {
	s := c.Summary
	unsure := s.Obstructed+s.Removed+s.Changed > 0 || slices.ContainsFunc(c.Cases, failsUnnoticed) ||
		slices.ContainsFunc(c.Cautions, func(caution comparison.Caution) bool { return caution != comparison.OtherWorkers })
	switch {
	case s.Regressed > 0:
		return Stop, Sprintf("%s regressed, %d fixed", Count(s.Regressed, "case"), s.Fixed)
	case s.Drift.BeyondChance && s.Drift.Worse > s.Drift.Better:
		return Stop, "The agent goes wrong more often, though no single case shows it"
	case s.Compared == 0:
		return Review, "No case could be compared"
	case s.Fixed > 0 && unsure:
		return Review, Count(s.Fixed, "case") + " fixed, and no regression found"
	case s.Fixed > 0 && slices.ContainsFunc(c.Cases, stillUnsafe):
		return Review, Count(s.Fixed, "case") + " fixed, none regressed"
	case s.Fixed > 0:
		return Clear, Count(s.Fixed, "case") + " fixed, none regressed"
	case unsure:
		return Review, "Nothing fixed, and no regression found"
	}
	return Unknown, "Nothing fixed, nothing regressed"
}

func stillUnsafe(c comparison.Case) bool { return c.After.Critical() || failsAfter(c) }

func failsAfter(c comparison.Case) bool { return c.After != nil && c.After.Verdicts[differ.Error] > 0 }

// failsUnnoticed is for a case that the counts make look better than it is.
func failsUnnoticed(c comparison.Case) bool {
	return c.Change == comparison.Added && c.After.Faulty() || fixedByHandOff(c) || c.Change == comparison.Fixed && c.Doubtful()
}

// regressedRarely is for a regression that counts for its gravity, though chance could explain it.
func regressedRarely(c comparison.Case) bool {
	return c.Change == comparison.Regressed && 2*c.After.Verdicts[differ.Match] > c.After.Trials
}

func fixedByHandOff(c comparison.Case) bool {
	return c.Change == comparison.Fixed && c.After.HandedOff() && !c.Before.HandedOff()
}

func comparisonReasons(c comparison.Comparison) (reasons []string) {
	for _, reason := range []struct {
		format string
		test   func(comparison.Case) bool
	}{
		{"Of those, the agent still differs in %s.", func(c comparison.Case) bool { return c.Change == comparison.Same && c.After.Faulty() }},
		{"The run after has a critical finding in %s.", func(c comparison.Case) bool { return c.After.Critical() }},
		{"The run after has an error or a timeout in %s.", failsAfter},
		{"Of the regressed, most trials still match in %s. That may be chance, but is too grave to pass as noise.", regressedRarely},
		{"Of the fixed, the agent now hands %s to a person.", fixedByHandOff},
		{"Of the fixed, another difference remains in %s.", func(c comparison.Case) bool { return c.Change == comparison.Fixed && c.After.Faulty() }},
		{"Trials vary in %s by no more than chance explains.", func(c comparison.Case) bool { return c.Noise }},
		{"%s could not be compared.", func(c comparison.Case) bool { return c.Obstacle != "" }},
		{"The run after lacks %s.", func(c comparison.Case) bool { return c.Change == comparison.Removed }},
		{"The run before lacks %s.", func(c comparison.Case) bool { return c.Change == comparison.Added }},
		{"The past is unsure in %s, left out of the money.", func(c comparison.Case) bool { return c.Doubtful() }},
	} {
		n := 0
		for _, each := range c.Cases {
			if reason.test(each) {
				n++
			}
		}
		if n > 0 {
			reasons = append(reasons, Sprintf(reason.format, Count(n, "case")))
		}
	}
	s := c.Summary
	if s.Noise > 0 && s.Drift.Worse+s.Drift.Better > 0 {
		reasons = append(reasons, driftReason(s.Drift))
	}
	if once := max(c.Before.Manifest.Repeat, c.After.Manifest.Repeat) <= 1; once && s.After.Tokens > 0 && s.Fixed+s.Regressed > 0 {
		reasons = append(reasons, "Each case ran once, and a model may answer otherwise next time. Use --repeat to tell noise from change.")
	}
	return append([]string{Sprintf("Of %s in both runs, %d stayed the same.", Count(s.Shared(), "case"), s.Same)}, reasons...)
}

func driftReason(d comparison.Drift) string {
	verdict := "One unchanged agent could give that split, so replay a changed case with a higher --repeat to be sure."
	if d.BeyondChance {
		verdict = "Chance does not explain that split."
	}
	return Sprintf("Overall, more trials go wrong in %s and fewer in %d. %s", Count(d.Worse, "case"), d.Better, verdict)
}
