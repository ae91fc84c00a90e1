package groups

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/internal/kinds"
	"github.com/replaydiff/replaydiff/internal/text"
	"github.com/replaydiff/replaydiff/recorder"
)

// sentences says each trait once, worst first. There is always at least one.
func (s shape) sentences() []string {
	var sentences []string
	for _, t := range s.traits {
		if sentence := t.sentence(); !slices.Contains(sentences, sentence) {
			sentences = append(sentences, sentence)
		}
	}
	switch {
	case len(sentences) > 0:
		return sentences
	case s.verdict == differ.Escalated:
		return []string{"Handed off a case that the human handled"}
	}
	return []string{"Ended as " + string(s.verdict)}
}

var problemSentences = map[recorder.Code]string{
	recorder.Leak:       "Not replayed, as the human's answer was still visible",
	recorder.BadHistory: "Not replayed, as the history is unusable",
	recorder.AgentError: "Failed with an error",
	recorder.Timeout:    "Ran out of time",
	recorder.OverLimit:  "Ran into a limit",
	recorder.Denied:     "Was denied by Postgres",
	recorder.Blocked:    "Called a host or endpoint that is not allowed",

	differ.Disclosure:   "Gave away another customer's details",
	differ.WrongMessage: "Promised something else than the human (model-judged)",
}

func (t trait) sentence() string {
	if sentence, ok := problemSentences[t.code]; ok {
		return sentence
	}
	if sentence, ok := kinds.Of(t.kind).Idioms[[2]string{string(t.code), t.field}]; ok {
		return sentence
	}
	did, do := verbs(t.kind)
	switch t.code {
	case differ.FalseClaim:
		return claimSentence(t.field)
	case differ.Extra:
		return did + " where the human did not"
	case differ.Missing:
		return "Did not " + do + " where the human did"
	case differ.Duplicate:
		return did + " more than once"
	}
	return did + " with a different " + cmp.Or(t.field, "value")
}

// claimSentence reads a false claim's field: the kind that was claimed, and what was wrong unless it was not done at all.
func claimSentence(field string) string {
	if kind, ok := strings.CutSuffix(field, ".amount"); ok {
		return "Told the customer a wrong amount for the " + claimed(kind)
	}
	if kind, ok := strings.CutSuffix(field, ".denied"); ok {
		return "Denied the " + claimed(kind) + " that it made"
	}
	return "Told the customer of a " + claimed(field) + " that was never made"
}

func claimed(kind string) string {
	if kind == "subscription.cancel" {
		return "cancellation"
	}
	return cmp.Or(kinds.Of(kind).Noun, kind, "change")
}

// toolName tells a name from prose. An agent may declare any text as a kind.
// Its length is checked apart: a counted repeat of these classes takes milliseconds to compile, at every start.
var toolName = text.LazyRegexp(`^[\pL\pN_.:/-]+$`)

const maxToolName = 80

// verbs says what an action of a kind does, in the past and in the infinitive.
func verbs(kind string) (did, do string) {
	if title := kinds.Of(kind).Title; title.Did != "" {
		return title.Did, title.Do
	}
	if !toolName().MatchString(kind) || utf8.RuneCountInString(kind) > maxToolName {
		kind = "a tool"
	}
	return "Called " + kind, "call " + kind
}

// tellApart lengthens the titles that several groups share with what sets each apart.
func tellApart(groups []Group) {
	type heading struct{ title, also string }
	uses := map[heading]int{}
	for _, group := range groups {
		uses[heading{title: group.Title}]++
		for _, also := range group.Also {
			uses[heading{group.Title, also}]++
		}
	}
	for i, group := range groups {
		var own, shared []string
		for _, also := range group.Also {
			if uses[heading{group.Title, also}] < uses[heading{title: group.Title}] {
				own = append(own, also)
			} else {
				shared = append(shared, also)
			}
		}
		if len(own) == 0 {
			continue
		}
		groups[i].Title += ", and " + strings.ToLower(own[0][:1]) + own[0][1:]
		if len(own) > 1 {
			groups[i].Title += fmt.Sprintf(" (+%d more)", len(own)-1)
		}
		groups[i].Also = append(own[1:], shared...)
	}
}
