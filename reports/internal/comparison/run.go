package comparison

import (
	"cmp"
	"iter"
	"slices"
	"time"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/differ/gate"
	"github.com/replaydiff/replaydiff/internal/kinds"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/reports/internal/groups"
)

// A Run is one of the two that are compared.
type Run struct {
	Dir       string    `json:"dir"`
	StartedAt time.Time `json:"started_at"`
	Complete  bool      `json:"complete"`

	Manifest recorder.Manifest               `json:"-"`
	Rules    differ.Rules                    `json:"-"`
	Results  iter.Seq2[differ.Result, error] `json:"-"`
}

// commonRules are the later run's, but know each agent's own names for a preview and a hand-off.
func commonRules(before, after differ.Rules) differ.Rules {
	handoffs := func(r differ.Rules) []string {
		if r.Handoff == nil {
			return []string{kinds.Escalate}
		}
		return r.Handoff
	}
	after.Handoff = append([]string{}, slices.Concat(handoffs(before), handoffs(after))...) // never nil, which means the default
	after.Previews = slices.Concat(before.Previews, after.Previews)
	return after
}

// A trial is what the rules need of a result.
type trial struct {
	number int
	// line is its place among the run's results.
	line     int
	verdict  differ.Verdict
	findings []differ.Finding
	// human is a hash of the person's actions.
	human               string
	doubtful            bool
	overpaid, underpaid recorder.Amounts
	tokens              int64
	millis              float64
	// firstRelease marks a replay that was stored without the ids that it made up and the time at which it began.
	firstRelease bool
	// exempt holds the kinds of the agent's actions that its own run only showed.
	exempt []string
	// judgedAnew says that its stored verdict is another.
	judgedAnew bool
}

// handOff stands among a trial's findings, so that one rule counts both.
var handOff = differ.Finding{
	Code: gate.Escalated, Severity: differ.Note, Fingerprint: "hand-off", Message: "The agent handed the case off, and the human did not.",
}

// trials judges each result again, and files it under its case.
func (r Run) trials(rules differ.Rules) (map[string][]trial, error) {
	cases, line := map[string][]trial{}, 0
	for stored, err := range r.Results {
		if err != nil {
			return nil, err
		}
		t := trialOf(differ.Rejudge(stored, rules))
		t.line, t.judgedAnew, t.exempt = line, t.verdict != stored.Verdict, exemptKinds(stored)
		t.firstRelease = r.Manifest.Postgres != "" && stored.Millis > 0 && stored.Started.IsZero()
		cases[stored.Case] = append(cases[stored.Case], t)
		line++
	}
	for _, all := range cases {
		slices.SortStableFunc(all, func(a, b trial) int { return cmp.Compare(a.number, b.number) })
	}
	return cases, nil
}

func trialOf(result differ.Result) trial {
	entry := gate.NewEntry(result)
	t := trial{
		number: result.Trial, verdict: result.Verdict, human: entry.HumanHash, doubtful: result.Doubtful(),
		overpaid: result.Overpaid, underpaid: result.Underpaid, tokens: result.Usage.Tokens, millis: result.Millis,
	}
	headline, _ := groups.Headline(result)
	for _, f := range result.Findings {
		f.Human, f.Agent = nil, nil                // which may be large
		if f.Fingerprint == headline.Fingerprint { // so that a case goes by the same title as in its run's report
			t.findings = slices.Insert(t.findings, 0, f)
		} else {
			t.findings = append(t.findings, f)
		}
	}
	if entry.Escalated {
		t.findings = append(t.findings, handOff)
	}
	return t
}

func exemptKinds(stored differ.Result) (names []string) {
	for _, p := range stored.Pairs {
		if p.Unjudged != "" && p.Agent >= 0 && p.Agent < len(stored.Agent) {
			names = append(names, stored.Agent[p.Agent].Kind)
		}
	}
	// A kind may be exempt in part, such as where it was both declared and observed.
	return slices.DeleteFunc(names, func(name string) bool {
		return slices.ContainsFunc(stored.Findings, func(f differ.Finding) bool { return f.Kind == name })
	})
}

func (t trial) invalid() bool { return t.verdict == differ.Invalid }
