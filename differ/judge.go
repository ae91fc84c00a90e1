// Package differ judges what an agent did on a case against what a person did.
// It does no I/O: the same case, recording and rules always give the same result.
//
// The rules, in the order in which they apply:
//
//  1. A case with a leak or a bad history (see [CheckHistory]) is invalid, and nothing is compared.
//  2. Some actions are shown and not judged: those of an ignored kind, declared actions that were also
//     observed, and rows that the application's triggers wrote, unless the history records their kind
//     (for an update, one of its columns). A pattern with a * never ignores money or a hand-off. So are
//     notes on a ticket, and the fields of its update that the history does not know for that turn.
//  3. Applied actions of one kind are paired one to one, in any order: fewest key differences, then
//     fewest field differences. Kinds that made new ids go first. A pair gives one wrong_target if its
//     keys differ, and one finding for every other field that does.
//  4. A pair is compared on the fields that the human's action gives; null means not recorded, except in
//     a cleared field. An update is aimed at the row as the agent found it and compared with the row as
//     the agent left it. A further column that it changed, unless listed under touch or ignore, is a
//     wrong_value. So is a further key inside JSON, in any kind and at any depth.
//  5. Numbers compare exactly by value, and two strings as strings. Addresses compare without case, order
//     or display name. Times compare by instant, in the source's zone if they have no offset. One that the
//     agent worked out from the clock may be off by as long as the human took to act, or 14 days if that is
//     unknown. A reference to something new must lead to its partner, and never matches an older row.
//  6. A mail's subject and body are compared by their language and by mentions. The agent's reply is also
//     checked for false claims, for other customers' details and, if there is one, by the model judge's
//     stored opinion. If the language of
//     either mail is unsure, the pair is counted and not flagged. What the agent wrote outweighs the
//     language that it claims.
//  7. An unpaired action of the agent is a duplicate if it repeats an applied one (for money the same
//     kind and key, otherwise the same fields too), and else extra. A hand-off or a preview is neither.
//  8. An unpaired action of the human is missing. That is only a note if the agent alone handed off.
//  9. A refused attempt to move money counts as if it had gone through, unless it equals an action that
//     was applied later. It is a duplicate of another payment, or else wrong_target, wrong_amount or
//     extra against the human's. It never stands in for the human's action: if it was right, that is missing.
//     A malformed request is aimed at nobody: it is only a duplicate, or extra if the human paid nothing.
//     Any other refused attempt, and a row that was changed back, is a note.
//  10. Each problem of the recording is a finding, as is an action with an unknown status.
//     The result gets the first [Verdict] that applies, and lists what that does not cover in [Result.Unjudged].
package differ

import (
	"cmp"
	"maps"
	"slices"

	"github.com/replaydiff/replaydiff/internal/large"
	"github.com/replaydiff/replaydiff/recorder"
)

// Judge compares one recording of a case with what the human did.
// The rules should have passed [Rules.Validate].
func Judge(c recorder.Case, rec recorder.Recording, rules Rules) Result {
	c.Human, rec.Actions = large.Actions(c.Human), large.Actions(rec.Actions)
	problems := rec.Problems
	if len(rec.Actions) == 0 {
		// A bad history may be why the agent never ran. Other rules must not take that for an idle agent.
		problems = withHistory(problems, c.Human, rules)
	}
	return Rejudge(Result{
		Case: c.ID, At: c.At, Until: c.Until, End: c.End, HandledBy: c.HandledBy, Input: c.Input, Human: c.Human,
		Trial: rec.Trial, Agent: rec.Actions, Events: rec.Events, Problems: problems, Log: rec.Log, Millis: rec.Millis,
		Sends: rec.Sends, Usage: rec.Usage, Uses: rec.Uses, Unjudged: asObserved(rec.Unjudged),
		Doubts: rec.Doubts, Background: backgroundOf(rec),
		HumanKinds: c.HumanKinds, Started: rec.Started, Timezone: rec.Timezone,
	}, rules)
}

func asObserved(unjudged []recorder.Unjudged) []recorder.Unjudged {
	marked := slices.Clone(unjudged)
	for i := range marked {
		marked[i].Observed = true
	}
	return marked
}

// Rejudge judges a stored result again, under rules that may have changed.
// It reads only the evidence in the result, and does not modify it.
func Rejudge(stored Result, rules Rules) Result {
	result := stored
	result.Human, result.Agent = withDefaults(stored.Human), withDefaults(stored.Agent)
	result.Events = append([]recorder.Event{}, stored.Events...)
	result.Doubts = append([]recorder.Doubt{}, stored.Doubts...)
	problems := append(withHistory(stored.Problems, stored.Human, rules), unreadable(stored.Agent)...)

	j := newJudgement(result, rules)
	if hasProblem(problems, recorder.Leak, recorder.BadHistory) {
		j.showOnly("the case is invalid")
	} else {
		j.pairNewRows()
		for _, name := range slices.Sorted(maps.Keys(j.kinds)) {
			j.judgeKind(j.kinds[name])
		}
		j.judgeReplies(result, rules)
	}

	result.Findings, result.Pairs = j.layOut(stored.Case, problems)
	explainMissing(result.Findings, stored.Unjudged)
	result.Verdict = verdict(problems, result.Findings, j.escalated)
	result.HumanDid, result.AgentDid = conduct(j.human), conduct(j.agent)
	result.Overpaid, result.Underpaid = j.balance()
	result.DeclaredOnly = result.Verdict == Match && j.restsOnDeclared()
	result.UnsureMails = j.unsureMails
	result.Unjudged = j.listUnjudged(stored.Unjudged)
	return result
}

func withDefaults(actions []recorder.Action) []recorder.Action {
	filled := append([]recorder.Action{}, actions...)
	for i := range filled {
		a := &filled[i]
		a.Status, a.Source = cmp.Or(a.Status, recorder.Applied), cmp.Or(a.Source, recorder.Observed)
		if a.Fields == nil {
			a.Fields = recorder.Fields{}
		}
	}
	return filled
}

// withHistory adds the history's problems that the caller has not passed in already.
func withHistory(problems []recorder.Problem, human []recorder.Action, rules Rules) []recorder.Problem {
	all := slices.Clone(problems)
	for _, problem := range CheckHistory(recorder.Case{Human: human}, rules) {
		if !slices.Contains(problems, problem) {
			all = append(all, problem)
		}
	}
	return all
}

// unreadable returns an error for each kind in which the agent's side has an unknown status.
func unreadable(agent []recorder.Action) (problems []recorder.Problem) {
	seen := map[string]bool{}
	for _, action := range agent {
		if defect := statusDefect(action); defect != "" && !seen[action.Kind] {
			seen[action.Kind] = true
			message := "The agent's " + action.Kind + " " + defect
			problems = append(problems, recorder.Problem{Code: recorder.AgentError, Kind: action.Kind, Subject: "status", Message: message})
		}
	}
	return problems
}

func hasProblem(problems []recorder.Problem, codes ...recorder.Code) bool {
	return slices.ContainsFunc(problems, func(p recorder.Problem) bool { return slices.Contains(codes, p.Code) })
}

func verdict(problems []recorder.Problem, findings []Finding, escalated bool) Verdict {
	switch {
	case hasProblem(problems, recorder.Leak, recorder.BadHistory):
		return Invalid
	case hasProblem(problems, recorder.AgentError, recorder.Timeout):
		return Error
	case slices.ContainsFunc(findings, func(f Finding) bool { return f.Severity != Note }):
		return Differs
	case escalated:
		return Escalated
	}
	return Match
}

func conduct(acts []*act) Conduct {
	did := DidNothing
	for _, a := range acts {
		if a.kind.ignored || a.kind.handoff || a.kind.preview || a.kind.builtIn.Shown || a.unrecorded() || a.echo || !a.applied() && !a.counted {
			continue
		}
		if a.kind.money {
			return MovedMoney
		}
		did = DidOther
	}
	return did
}
