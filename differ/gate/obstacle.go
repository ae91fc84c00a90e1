package gate

import (
	"slices"

	"github.com/replaydiff/replaydiff/internal/text"
)

// A Reason names a sort of obstacle.
type Reason string

// The reasons.
const (
	NoBaseline   Reason = "no_baseline"
	NoCases      Reason = "no_cases"
	Incomplete   Reason = "incomplete"
	InvalidCase  Reason = "invalid_case"
	SkippedCase  Reason = "skipped_case"
	MissingCase  Reason = "missing_case"
	RulesChanged Reason = "rules_changed"
	HumanChanged Reason = "human_changed"
)

var explanations = map[Reason]struct{ cause, remedy string }{
	NoBaseline:   {"The baseline holds no case", "Review a run, and take its cases in with replaydiff accept"},
	NoCases:      {"The run holds no result", "Replay at least one case"},
	Incomplete:   {"The run is incomplete", "Finish it with run --resume, or replay the cases again"},
	InvalidCase:  {"Invalid cases could not be put back as they were", "The report says why: mend the config's rewind or human section"},
	SkippedCase:  {"The config skips cases of the baseline", "Take them out of cases.skip, or out of the baseline with accept --forget ID"},
	MissingCase:  {"The run lacks cases of the baseline", "Replay with run --baseline; if a case is gone for good, use accept --forget ID"},
	RulesChanged: {"The compare rules changed since the baseline was made", "Read the report, then take the rules in with accept"},
	HumanChanged: {"The human's actions changed since the baseline was made", "Read these cases, then take them in with accept"},
}

// namedCases is how many cases a cause names.
const namedCases = 10

// obstruct notes an obstacle, or further cases for it.
func (o *Outcome) obstruct(reason Reason, cases ...string) {
	i := slices.IndexFunc(o.Obstacles, func(known Obstacle) bool { return known.Reason == reason })
	if i < 0 {
		i, o.Obstacles = len(o.Obstacles), append(o.Obstacles, Obstacle{Reason: reason, Remedy: explanations[reason].remedy})
	}
	obstacle := &o.Obstacles[i]
	obstacle.Cases = append(obstacle.Cases, cases...)
	obstacle.Cause = explanations[reason].cause
	if len(obstacle.Cases) > 0 {
		obstacle.Cause += ": " + text.List(obstacle.Cases, namedCases)
	}
}
