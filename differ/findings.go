package differ

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/replaydiff/replaydiff/differ/internal/value"
	"github.com/replaydiff/replaydiff/internal/text"
	"github.com/replaydiff/replaydiff/recorder"
)

// A draft is a finding that has no fingerprint yet.
type draft struct {
	Finding
	// identity holds the key and both values, as another replay would give them.
	identity string
	// former is the identity that the first release gave, or nil for a finding that it did not have.
	former *string
	line   int // an index into the judgement's lines, or -1
}

func pairFindings(human, agent *act, c comparison) (drafts []draft) {
	for _, d := range c.reported() {
		severity := Major
		if d.code == WrongTarget || d.code == WrongAmount {
			severity = Critical
		}
		identity, former := pairIdentity(human, agent, d)
		drafts = append(drafts, draft{
			Finding: Finding{
				Code: d.code, Severity: severity, Kind: human.Kind, Field: d.field, Human: d.human, Agent: d.agent,
				Message: differenceMessage(human, agent, d),
			},
			identity: identity, former: &former,
		})
	}
	return drafts
}

func unpairedFinding(agent *act, code recorder.Code) draft {
	severity := Note
	if code == Duplicate || code == Extra && agent.kind.money {
		severity = Critical
	} else if code == Extra {
		severity = Major
	}
	return draft{
		Finding: Finding{
			Code: code, Severity: severity, Kind: agent.Kind, Agent: value.Clone(agent.Fields),
			Message: unpairedMessage(agent, code),
		},
		identity: agent.steadyEssence(), former: &agent.essence,
	}
}

func missingFinding(human *act, escalated bool) draft {
	severity, instead := Major, "the agent did not"
	if escalated {
		severity, instead = Note, "the agent handed the case off"
	}
	return draft{
		Finding: Finding{
			Code: Missing, Severity: severity, Kind: human.Kind, Human: value.Clone(human.Fields),
			Message: fmt.Sprintf("The human %s; %s.", human.did(), instead),
		},
		identity: human.essence,
	}
}

func (j *judgement) problemFinding(p recorder.Problem) draft {
	severity := Major
	if p.Code == recorder.OverLimit {
		severity = Critical
	}
	d := draft{Finding: Finding{Code: p.Code, Severity: severity, Kind: p.Kind, Message: p.Message}, identity: p.Subject, line: -1}
	if p.Detail != "" {
		d.Agent, d.identity, d.former = p.Detail, p.Subject+"\n"+p.Detail+j.scene.steadyTargets(p.Targets), &p.Subject
	}
	return d
}

var (
	severityOrder = []Severity{Critical, Major, Note}
	codeOrder     = []recorder.Code{
		recorder.Leak, recorder.BadHistory, recorder.AgentError, recorder.Timeout,
		WrongTarget, WrongAmount, Duplicate, Disclosure, recorder.OverLimit, FalseClaim, Extra, Missing, WrongMessage, WrongLanguage, WrongValue,
		recorder.Denied, recorder.Blocked, Refused, Reverted,
	}
)

func worstFirst(x, y draft) int {
	return cmp.Or(
		cmp.Compare(slices.Index(severityOrder, x.Severity), slices.Index(severityOrder, y.Severity)),
		cmp.Compare(slices.Index(codeOrder, x.Code), slices.Index(codeOrder, y.Code)),
		cmp.Compare(x.Kind, y.Kind), cmp.Compare(x.Field, y.Field),
		cmp.Compare(x.identity, y.identity), cmp.Compare(x.Message, y.Message),
	)
}

// layOut returns the findings, worst first, and the pairs: those with a human's
// action in the human's order, then the others in the agent's.
func (j *judgement) layOut(caseID string, problems []recorder.Problem) ([]Finding, []Pair) {
	var drafts []draft
	for _, problem := range problems {
		d := j.problemFinding(problem)
		if slices.ContainsFunc(problems, func(p recorder.Problem) bool { return p.Message == problem.Message && p.Detail != problem.Detail }) {
			d.Message += " This one was: " + clip(problem.Detail)
		}
		drafts = append(drafts, d)
	}
	var pairs []Pair
	for i, l := range j.lines {
		pairs = append(pairs, Pair{Human: position(l.human), Agent: position(l.agent), Unjudged: l.unjudged})
		for _, d := range l.findings {
			d.line = i
			drafts = append(drafts, d)
		}
	}
	slices.SortStableFunc(drafts, worstFirst)

	findings := make([]Finding, len(drafts))
	fingerprints := newFingerprinter(caseID)
	for i, d := range drafts {
		findings[i] = fingerprints.finish(d)
		if d.line >= 0 {
			pairs[d.line].Findings = append(pairs[d.line].Findings, i)
		}
	}

	place := func(p Pair) int {
		if p.Human < 0 {
			return len(j.human) + p.Agent
		}
		return p.Human
	}
	slices.SortFunc(pairs, func(x, y Pair) int { return cmp.Compare(place(x), place(y)) })
	return findings, pairs
}

func position(a *act) int {
	if a == nil {
		return -1
	}
	return a.index
}

// UnmarshalJSON decodes a finding and keeps the numbers in its values as they were written.
func (f *Finding) UnmarshalJSON(data []byte) error {
	type plain Finding
	return text.DecodeJSON(data, (*plain)(f))
}
