package differ

import (
	"cmp"
	"slices"
	"strings"

	"github.com/replaydiff/replaydiff/differ/internal/value"
	"github.com/replaydiff/replaydiff/recorder"
)

// NotRecorded is the reason of a [recorder.Unjudged] about a field that the history does not give.
const NotRecorded = "not_recorded"

// The other reasons for which the comparison leaves something unjudged. Runs store them.
const (
	wording        = "wording"
	unsureLanguage = "unsure_language"
	ignored        = "ignored"
	byTrigger      = "by_trigger"
	unknownTime    = "unknown_leeway"
	oddTime        = "odd_time"
	unknownID      = "unknown_id"
	unknownEnding  = "unknown_ending"
)

var gapMessages = map[string]string{
	wording:        "The wording of SUBJECT was not compared with the person's.",
	unsureLanguage: "The language of a reply (KIND) could not be told for sure, and was not compared.",
	NotRecorded:    "The history does not give FIELD of KIND, so the agent's value was not compared.",
	ignored:        "The compare rules ignore SUBJECT.",
	byTrigger:      "Triggers made KIND, and the history has nothing to compare it with.",
	unknownTime:    "FIELD of KIND differs, by no more than the person may have taken to act. Set cases.until or a tolerance to be sure.",
	oddTime:        "FIELD of KIND differs by no more than the person took to act, but it is not sure that it came from the clock.",
	unknownEnding: "The history does not say when the subscription was to end. " +
		"Give FIELD in the human query, and current_period_end in stripe.subscriptions.",
	unknownID: "FIELD of KIND holds a new id, and the history does not say which id the person's own got.",
}

// A gap is a reason for which a field, or else a whole kind, was not compared.
type gap struct{ reason, field string }

func (j *judgement) leave(k *kind, gaps ...gap) {
	for _, g := range gaps {
		if j.left[[3]string{g.reason, k.name, g.field}] {
			continue
		}
		j.left[[3]string{g.reason, k.name, g.field}] = true
		field, kind := clip(g.field), clip(k.name)
		words := strings.NewReplacer("FIELD", field, "KIND", kind, "SUBJECT", strings.TrimPrefix(field+" of "+kind, " of "))
		j.leaveUnjudged(recorder.Unjudged{Reason: g.reason, Kind: k.name, Field: g.field, Message: words.Replace(gapMessages[g.reason])})
	}
}

// pairGaps returns all that the comparison of a pair passed over.
func pairGaps(human, agent *act, c comparison) []gap {
	k, gaps := human.kind, c.gaps
	if k.builtIn.Reply {
		gaps = append(gaps, gap{reason: wording})
	}
	if c.unsure {
		gaps = append(gaps, gap{reason: unsureLanguage})
	}
	for _, path := range k.Ignore {
		if value.Has(agent.Fields, path) || value.Has(human.Fields, path) {
			gaps = append(gaps, gap{ignored, path})
		}
	}
	for name := range k.mentions {
		if !k.isWording(name) && value.Has(agent.fields, name) {
			gaps = append(gaps, gap{wording, name})
		}
	}
	for name := range agent.fields {
		if _, given := human.fields[name]; !given && agent.chose(name) {
			gaps = append(gaps, gap{NotRecorded, name})
		}
	}
	return slices.DeleteFunc(gaps, func(g gap) bool {
		return g.reason == NotRecorded && slices.ContainsFunc(c.fields, func(d difference) bool { return d.field == g.field })
	})
}

// chose reports whether a field of a new row or a call is the agent's own choice, and does not follow from the others.
func (a *act) chose(name string) bool {
	k := a.kind
	switch {
	case k.changesExistingRow(), a.fields[name] == nil, k.isWording(name), k.builtIn.Addressed && name == "from":
		return false
	case a.isTerm(name), k.isEnding(name), k.builtIn.Service != "" && (name == "currency" || slices.Contains(a.key, name)):
		return false
	case a.Row != nil && !a.Row.ByTrigger && slices.Contains(a.Row.Derived, name):
		return false
	}
	return a.steady(name, a.fields[name]) != generated
}

// leaveUnjudged notes something that the verdict does not cover. Repeats are dropped.
func (j *judgement) leaveUnjudged(gaps ...recorder.Unjudged) {
	j.unjudged = append(j.unjudged, gaps...)
}

// listUnjudged returns what the replay saw, then what the judgement left out: one entry per reason, kind and field.
func (j *judgement) listUnjudged(stored []recorder.Unjudged) []recorder.Unjudged {
	order := func(x, y recorder.Unjudged) int {
		return cmp.Or(cmp.Compare(x.Reason, y.Reason), cmp.Compare(x.Kind, y.Kind), cmp.Compare(x.Field, y.Field))
	}
	slices.SortStableFunc(j.unjudged, order)
	observed := slices.DeleteFunc(slices.Clone(stored), func(u recorder.Unjudged) bool { return !u.Observed })
	return append(observed, slices.CompactFunc(j.unjudged, func(x, y recorder.Unjudged) bool { return order(x, y) == 0 })...)
}

// explainMissing says beside each missing action that a job did not run, or failed.
func explainMissing(findings []Finding, unjudged []recorder.Unjudged) {
	i := slices.IndexFunc(unjudged, func(u recorder.Unjudged) bool { return u.Reason == recorder.JobDue || u.Reason == recorder.JobFailed })
	for n := range findings {
		if i >= 0 && findings[n].Code == Missing {
			findings[n].Message += " " + unjudged[i].Message
		}
	}
}
