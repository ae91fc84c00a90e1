package differ

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/replaydiff/replaydiff/differ/internal/value"
	"github.com/replaydiff/replaydiff/recorder"
)

// CheckHistory returns the bad_history problems that follow from the human's
// actions alone: a null key or amount, or a field unknown to a built-in kind.
// A case that has one is invalid whatever the agent does.
func CheckHistory(c recorder.Case, rules Rules) []recorder.Problem {
	var problems []recorder.Problem
	for _, a := range prepare(c.Human, rules, map[string]*kind{}) {
		if a.kind.ignored || a.Status == recorder.Refused {
			continue
		}
		for _, problem := range slices.Concat(checkStatus(a), checkKey(a), checkAmount(a), checkFields(a)) {
			if !slices.Contains(problems, problem) {
				problems = append(problems, problem)
			}
		}
	}
	return problems
}

func checkStatus(a *act) []recorder.Problem {
	if defect := statusDefect(a.Action); defect != "" {
		return badHistory(a, "status", defect)
	}
	return nil
}

// statusDefect keeps a status such as "failed" from passing for applied.
func statusDefect(action recorder.Action) string {
	if action.Status == "" || action.Status == recorder.Applied || action.Status == recorder.Refused {
		return ""
	}
	return fmt.Sprintf("has the status %q, so there is no telling whether it took effect.\nWrite applied or refused.", clip(string(action.Status)))
}

func checkKey(a *act) (problems []recorder.Problem) {
	if a.Kind == "" {
		return badHistory(a, "kind", "has no kind.\nGive each action one, such as refund.")
	}
	const advice = ", so there is no telling what it was aimed at.\nGive it in the history, or skip the case."
	if targets := a.kind.builtIn.Targets; len(targets) > 0 && len(a.kind.Key) == 0 {
		given := slices.ContainsFunc(targets, func(field string) bool { return !blank(a.fields[field]) })
		if !given && slices.Contains(a.key, targets[0]) {
			return badHistory(a, targets[0], "has no "+strings.Join(targets, " or ")+advice)
		}
		return nil
	}
	if a.kind.changesExistingRow() && len(a.key) == 0 && !value.Recorded(a.fields) {
		return badHistory(a, "key", "has no key or other column"+advice)
	}
	for _, field := range a.key {
		if blank(value.At(a.fields, field)) {
			problems = append(problems, badHistory(a, field, "has no "+field+advice)...)
		}
	}
	return problems
}

func blank(v any) bool {
	if list, ok := v.([]any); ok {
		return !slices.ContainsFunc(list, value.Recorded)
	}
	return !value.Recorded(v)
}

func checkAmount(a *act) []recorder.Problem {
	amount, given := a.fields["amount"]
	if !a.kind.money || a.kind.ignores("amount") || !given && !a.kind.builtIn.NeedsAmount {
		return nil
	}
	if amount == nil {
		return badHistory(a, "amount", "has no amount, so any amount would match.\nGive it in the history, or skip the case.")
	}
	if _, whole := value.Integer(amount); !whole && a.kind.builtIn.Money {
		return badHistory(a, "amount",
			"has an amount that is not a whole number.\nGive it in minor units, as Stripe does: 4750 for EUR 47.50.")
	}
	return nil
}

func checkFields(a *act) (problems []recorder.Problem) {
	known := a.kind.builtIn.Fields
	for _, field := range slices.Sorted(maps.Keys(a.fields)) {
		if known != nil && !slices.Contains(known, field) {
			defect := fmt.Sprintf("has the field %q, which that kind lacks (it has %s).\n"+
				"Rename or drop the field, or list it under compare.kinds.%s.ignore.", field, strings.Join(known, ", "), a.Kind)
			problems = append(problems, badHistory(a, field, defect)...)
		}
	}
	return problems
}

func badHistory(a *act, field, defect string) []recorder.Problem {
	message := "The human's " + a.noun() + " " + defect
	return []recorder.Problem{{Code: recorder.BadHistory, Kind: a.Kind, Subject: field, Message: message}}
}
