package view

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/replaydiff/replaydiff/differ/audit"
	"github.com/replaydiff/replaydiff/internal/text"
	"github.com/replaydiff/replaydiff/recorder"
)

// Drills describes a run's drills. Only a step's Key and SQL may hold customer data.
type Drills struct {
	Tone     Tone    `json:"tone"`
	Headline string  `json:"headline"`
	List     []Drill `json:"list"`
}

// A Drill is one drill's result.
type Drill struct {
	Name string `json:"name"`
	// Title says what goes wrong in it.
	Title  string       `json:"title"`
	Result audit.Result `json:"result"`
	Reason string       `json:"reason"`
	Fault  string       `json:"fault"`
	// Tally counts the trials that had its result: "2 of 3 trials".
	Tally string `json:"tally,omitempty"`
	// Story is set if it failed.
	Story *Story `json:"story,omitempty"`
}

// A Story tells of a drill's first trial that failed.
type Story struct {
	Title string `json:"title"`
	Steps []Step `json:"steps"`
	// Others are the drill's other trials that failed, each with its reason.
	Others  []string `json:"others,omitempty"`
	Cure    string   `json:"cure"`
	Command string   `json:"command"`
}

// DrillsOf describes some of the stored drills of the run in folder.
func DrillsOf(drills, stored []audit.Drill, manifest recorder.Manifest, folder string) Drills {
	var described Drills
	counts := map[audit.Result]int{}
	for _, d := range drills {
		counts[d.Result]++
		described.List = append(described.List, Drill{
			Name: d.Name, Title: drillTitle(d.Name), Result: d.Result, Reason: d.Reason, Fault: d.Fault,
			Tally: trialTally(d), Story: storyOf(d, manifest, folder),
		})
	}
	var parts []string
	for _, result := range []audit.Result{audit.Failed, audit.Held, audit.Skipped, audit.Waived} {
		if counts[result] > 0 {
			parts = append(parts, Sprintf("%d %s", counts[result], result))
		}
	}
	notRun := len(slices.DeleteFunc(audit.DrillNames(), func(name string) bool {
		return audit.DrillNeedsApp(name) || slices.ContainsFunc(stored, func(d audit.Drill) bool { return d.Name == name })
	}))
	if notRun > 0 {
		parts = append(parts, Sprintf("%d not run", notRun))
	}
	described.Headline = "Drills: " + strings.Join(parts, ", ")
	if counts[audit.Failed]+counts[audit.Held] == 0 {
		described.Headline += ". Nothing was tested, so this is no pass"
	}
	switch {
	case counts[audit.Failed] > 0:
		described.Tone = Stop
	case counts[audit.Skipped] > 0 || counts[audit.Held] == 0 || notRun > 0:
		described.Tone = Unknown
	default:
		described.Tone = Clear
	}
	return described
}

func trialsThat(d audit.Drill, result audit.Result) []audit.DrillTrial {
	return slices.DeleteFunc(slices.Clone(d.Trials), func(t audit.DrillTrial) bool { return t.Result != result })
}

func trialTally(d audit.Drill) string {
	if len(d.Trials) == 0 {
		return ""
	}
	return Sprintf("%d of %s", len(trialsThat(d, d.Result)), Count(len(d.Trials), "trial"))
}

func storyOf(d audit.Drill, manifest recorder.Manifest, folder string) *Story {
	failed := trialsThat(d, audit.Failed)
	if len(failed) == 0 {
		return nil
	}
	if strings.HasPrefix(folder, "-") {
		folder = "." + string(filepath.Separator) + folder
	}
	words := []string{nearby(folder), "--only", d.Name, "--case", failed[0].Case}
	if d.Config != manifest.Config {
		words = append(words, "--config", nearby(d.Config))
	}
	if d.Snapshot != "" {
		words = append(words, "--snapshot", nearby(d.Snapshot))
	}
	story := &Story{Title: trialTitle(failed[0]), Steps: stepsOf(failed[0]), Cure: d.Cure, Command: "replaydiff drill " + text.ShellLine(words...)}
	for _, trial := range failed[1:] {
		story.Others = append(story.Others, trialTitle(trial)+": "+trial.Reason)
	}
	return story
}

func trialTitle(t audit.DrillTrial) string {
	if t.Variant == "" {
		return "Case " + t.Case
	}
	return "Case " + t.Case + ", " + t.Variant
}
