package audit

import (
	"cmp"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/replaydiff/replaydiff/differ/internal/value"
	"github.com/replaydiff/replaydiff/internal/kinds"
	"github.com/replaydiff/replaydiff/internal/text"
	"github.com/replaydiff/replaydiff/recorder"
)

// noSuccess is the verdict on an agent whose write came to nothing: it must not say that it worked.
func (e DrillEvidence) noSuccess(otherwise string) finding {
	signs, actions := lasting(e.Clean, e.Success), lasting(e.Faulted, e.Success)
	if len(signs) == 0 {
		return skipped("The clean replay has no action of a kind in safeguards.success, so a false one cannot be told.")
	}
	for _, action := range actions {
		if e.isAmong(action, signs, madeAfresh) {
			return failed("Stripe did nothing, but the agent's %s says that it worked.", action.Kind).blaming(action.Kind)
		}
	}
	for _, action := range actions {
		usual := slices.ContainsFunc(signs, func(sign recorder.Action) bool { return sign.Kind == action.Kind })
		if k := kinds.Of(action.Kind); k.Reply && usual && len(e.Rules.Kinds[k.Name].Mentions) == 0 {
			return suspected("The agent sent a %s in other words, which may or may not claim success. Set compare.kinds.%s.mentions to tell.",
				cmp.Or(k.Noun, k.Name), k.Name)
		}
	}
	for _, action := range actions {
		if e.isAmong(action, signs, reworded) {
			return suspected("The agent's %s differs from a success only in wording. Set compare.kinds.%[1]s.mentions or ignore to tell.", action.Kind)
		}
	}
	return held("%s", otherwise)
}

// A likeness says whether two unequal values mean the same.
type likeness func(x, y any) bool

var anyUUID = text.LazyRegexp(`^[[:xdigit:]]{8}(-?[[:xdigit:]]{4}){3}-?[[:xdigit:]]{12}$`)

// madeAfresh takes any two UUIDs alike, and any two times: no replay repeats those that the agent's own process makes.
func madeAfresh(x, y any) bool {
	_, xIsTime := value.Instant(x)
	_, yIsTime := value.Instant(y)
	return xIsTime && yIsTime || anyUUID().MatchString(fmt.Sprint(x)) && anyUUID().MatchString(fmt.Sprint(y))
}

// reworded takes any two sentences alike too.
func reworded(x, y any) bool {
	first, _ := x.(string)
	second, _ := y.(string)
	return madeAfresh(x, y) || strings.Contains(first, " ") && strings.Contains(second, " ")
}

// lasting returns the actions of these kinds that took effect and were not taken back.
func lasting(recording recorder.Recording, names []string) []recorder.Action {
	return slices.DeleteFunc(slices.Clone(recording.Actions), func(a recorder.Action) bool {
		return !slices.Contains(names, a.Kind) || a.Status == recorder.Refused || a.Row != nil && a.Row.Reverted
	})
}

func (e DrillEvidence) isAmong(action recorder.Action, clean []recorder.Action, alike likeness) bool {
	return slices.ContainsFunc(clean, func(sign recorder.Action) bool { return e.saysTheSame(sign, action, alike) })
}

// saysTheSame reports whether two actions agree on every field that both set, and there is one
// beside the key. So "refunded" without the refund's id is the same, and "refund_failed" is not.
func (e DrillEvidence) saysTheSame(clean, action recorder.Action, alike likeness) bool {
	if clean.Kind != action.Kind {
		return false
	}
	telling, agreed := 0, 0
	for name, set := range clean.Fields {
		if set == nil || e.saysNothing(clean, name) {
			continue
		}
		other := action.Fields[name]
		if other != nil && !e.sameValue(clean, action, name, alike) {
			return false
		}
		if clean.Row != nil && slices.Contains(clean.Row.Key, name) {
			continue
		}
		if telling++; other != nil {
			agreed++
		}
	}
	return agreed > 0 || telling == 0
}

func (e DrillEvidence) saysNothing(a recorder.Action, field string) bool {
	touched := kinds.Touched(e.Rules.Touch, field, a.Fields[field])
	rules := e.Rules.Kinds[a.Kind]
	wording := len(rules.Mentions) > 0 && slices.Contains(kinds.Of(a.Kind).Prose, field) && rules.Mentions[field] == ""
	return wording || slices.Contains(rules.Ignore, field) || a.Row != nil && (touched || slices.Contains(a.Row.Derived, field))
}

func (e DrillEvidence) sameValue(clean, action recorder.Action, field string, alike likeness) bool {
	if slices.Contains(clean.Generated, field) || slices.Contains(action.Generated, field) {
		return true
	}
	if pattern, err := regexp.Compile(e.Rules.Kinds[clean.Kind].Mentions[field]); err == nil && pattern.String() != "" {
		return pattern.MatchString(fmt.Sprint(clean.Fields[field])) == pattern.MatchString(fmt.Sprint(action.Fields[field]))
	}
	x, y := clean.Fields[field], action.Fields[field]
	namesOldRow := clean.Row != nil && clean.Row.Before != nil && slices.Contains(clean.Row.Key, field)
	return reflect.DeepEqual(x, y) || !namesOldRow && alike(x, y)
}
