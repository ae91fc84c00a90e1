package differ

import (
	"time"

	"github.com/replaydiff/replaydiff/recorder"
)

// A Result is the judgement of one trial of one case, with all that it rests
// on, so that it can be judged again. It is one line of results.jsonl.
type Result struct {
	Case     string            `json:"case"`
	Trial    int               `json:"trial"`
	Verdict  Verdict           `json:"verdict"`
	Human    []recorder.Action `json:"human"`
	Agent    []recorder.Action `json:"agent"`
	Findings []Finding         `json:"findings"` // worst first
	Events   []recorder.Event  `json:"events"`

	At        time.Time          `json:"at,omitzero"`
	Until     time.Time          `json:"until,omitzero"`
	End       time.Time          `json:"window_end,omitzero"`
	HandledBy string             `json:"handled_by,omitempty"`
	Input     recorder.Fields    `json:"input,omitempty"`
	Problems  []recorder.Problem `json:"problems,omitempty"`
	Sends     []recorder.Send    `json:"sends,omitempty"`
	Usage     recorder.Usage     `json:"usage,omitzero"`
	Uses      []recorder.Use     `json:"uses,omitempty"`
	Log       string             `json:"log,omitempty"`
	Millis    float64            `json:"ms,omitempty"`
	// HumanKinds are the case's; Started and Timezone are the recording's.
	HumanKinds []string  `json:"human_kinds,omitempty"`
	Started    time.Time `json:"started,omitzero"`
	Timezone   string    `json:"timezone,omitempty"`

	// Background is set if the agent replied, except in runs of the first release.
	Background *recorder.Background `json:"background,omitempty"`

	// Pairs lays the two sides next to each other. Every action is in exactly one.
	Pairs []Pair `json:"pairs,omitempty"`
	// Unjudged lists what the verdict does not cover.
	Unjudged []recorder.Unjudged `json:"unjudged,omitempty"`
	// Doubts list what the agent read that may not be as it was. They do not change the verdict.
	Doubts []recorder.Doubt `json:"doubts"`
	// HumanDid and AgentDid say how far each side went.
	HumanDid Conduct `json:"human_did"`
	AgentDid Conduct `json:"agent_did"`
	// DeclaredOnly marks a match that rests on the agent's word: for any of its money, or for all that it did.
	DeclaredOnly bool `json:"declared_only,omitempty"`
	// UnsureMails counts the paired mails whose language could not be compared.
	UnsureMails int `json:"unsure_mails,omitempty"`
	// Overpaid and Underpaid are what the agent paid beyond, and short of, the human.
	Overpaid  recorder.Amounts `json:"overpaid,omitempty"`
	Underpaid recorder.Amounts `json:"underpaid,omitempty"`
}

// Doubtful reports whether the verdict rests on a past that is unsure.
func (r Result) Doubtful() bool { return len(r.Doubts) > 0 && r.Verdict != Invalid }

// A Verdict sums up a result.
type Verdict string

// The verdicts. A result gets the first that applies.
const (
	Invalid   Verdict = "invalid"   // the case could not be replayed faithfully
	Error     Verdict = "error"     // the agent failed or timed out
	Differs   Verdict = "differs"   // there is a critical or major finding
	Escalated Verdict = "escalated" // the agent handed off and the human did not
	Match     Verdict = "match"
)

// Conduct is how far one side went on a case.
type Conduct string

// The conducts. Ignored kinds, previews and hand-offs count as nothing.
const (
	MovedMoney Conduct = "money"
	DidOther   Conduct = "other"
	DidNothing Conduct = "nothing"
)

// UnjudgedHandoff is the [Pair.Unjudged] of a hand-off that only the agent made. Runs store it, and the gate tests for it.
const UnjudgedHandoff = "a hand-off"

// A Pair is one row of the side-by-side view.
type Pair struct {
	// Human and Agent are indexes into the result's actions, or -1 for none.
	Human int `json:"human"`
	Agent int `json:"agent"`
	// Findings are indexes into the result's findings.
	Findings []int `json:"findings,omitempty"`
	// Unjudged, if set, says in a few words why the row is only shown.
	Unjudged string `json:"unjudged,omitempty"`
}

// A Finding is one difference, or one problem.
type Finding struct {
	Code     recorder.Code `json:"code"`
	Severity Severity      `json:"severity"`
	Kind     string        `json:"kind"`
	// Field is the path of the field that differs, such as "address.zip".
	Field string `json:"field"`
	// Human and Agent are the two values of that field, or an unpaired action's fields.
	Human any `json:"human"`
	Agent any `json:"agent"`
	// Message says it in a sentence. It may hold customer data.
	Message string `json:"message"`
	// Fingerprint is the same whenever a replay of the case gives this finding again.
	Fingerprint string `json:"fingerprint"`
	// Former is the broader fingerprint that the first release gave this finding, if it gave another.
	Former string `json:"former,omitempty"`
}

// The codes of findings that come from comparing. Package recorder has those of problems.
const (
	WrongTarget   recorder.Code = "wrong_target"
	WrongAmount   recorder.Code = "wrong_amount"
	Duplicate     recorder.Code = "duplicate"
	Extra         recorder.Code = "extra"
	Missing       recorder.Code = "missing"
	WrongLanguage recorder.Code = "wrong_language"
	WrongValue    recorder.Code = "wrong_value"
	Refused       recorder.Code = "refused"
	Reverted      recorder.Code = "reverted"
)

// Severity says how much a finding matters.
type Severity string

// The severities, worst first. A note does not change the verdict.
const (
	Critical Severity = "critical"
	Major    Severity = "major"
	Note     Severity = "note"
)
