package differ

import (
	"fmt"
	"maps"
	"slices"

	"github.com/replaydiff/replaydiff/differ/internal/value"
	"github.com/replaydiff/replaydiff/internal/kinds"
	"github.com/replaydiff/replaydiff/recorder"
)

// usage tracks which rules met an action. One that met none is most likely misspelled.
type usage struct {
	// expected are kinds that a rule may ignore though no action has them.
	expected []string
	rules    Rules
	kinds    map[string]bool
	// idle holds, by kind, the field rules that have met no action yet.
	idle map[string][]fieldRule
}

type fieldRule struct {
	setting, field string
	// humanOnly marks a rule that does nothing unless the human's action gives the field.
	humanOnly bool
}

func newUsage(rules Rules) *usage {
	u := &usage{rules: rules, kinds: map[string]bool{}, idle: map[string][]fieldRule{}}
	for name, k := range rules.Kinds {
		watch := func(setting string, fields []string, humanOnly bool) {
			for _, field := range fields {
				u.idle[name] = append(u.idle[name], fieldRule{setting, field, humanOnly})
			}
		}
		watch("key", k.Key, false)
		watch("ignore", k.Ignore, false)
		watch("unordered", slices.Concat(rules.kind(name).sortGroups...), false)
		watch("tolerance", slices.Sorted(maps.Keys(k.Tolerance)), true)
		watch("mentions", slices.Sorted(maps.Keys(k.Mentions)), true)
	}
	return u
}

func (u *usage) add(r Result) {
	for _, action := range r.Human {
		u.meet(action, true)
	}
	for _, action := range r.Agent {
		u.meet(action, false)
	}
}

func (u *usage) meet(action recorder.Action, human bool) {
	u.kinds[action.Kind] = true
	if len(u.idle[action.Kind]) == 0 {
		return
	}
	fields := value.Clone(action.Fields)
	u.idle[action.Kind] = slices.DeleteFunc(u.idle[action.Kind], func(rule fieldRule) bool {
		if rule.humanOnly {
			return human && value.At(fields, rule.field) != nil
		}
		return value.Has(fields, rule.field) || kinds.Of(action.Kind).Reply && rule.field == "language"
	})
}

func (u *usage) warnings() (warnings []string) {
	for _, pattern := range u.rules.Ignore {
		warnings = append(warnings, u.ignoreWarnings(pattern)...)
	}
	for _, name := range slices.Sorted(maps.Keys(u.rules.Kinds)) {
		if !u.kinds[name] {
			warnings = append(warnings, fmt.Sprintf("compare.kinds.%s: no action is of this kind.", name))
			continue
		}
		for _, rule := range u.idle[name] {
			whose := "action"
			if rule.humanOnly {
				whose = "human action"
			}
			warnings = append(warnings,
				fmt.Sprintf("compare.kinds.%s.%s: no %s of this kind has the field %q.", name, rule.setting, whose, rule.field))
		}
	}
	return warnings
}

func (u *usage) ignoreWarnings(pattern string) []string {
	if u.kinds[pattern] && u.rules.IsMoney(pattern) {
		return []string{fmt.Sprintf("compare.ignore: %q moves money, and was not judged.", pattern)}
	}
	for _, name := range slices.AppendSeq(slices.Clone(u.expected), maps.Keys(u.kinds)) {
		if u.rules.kind(name).ignoredBy(pattern) {
			return nil
		}
	}
	return []string{fmt.Sprintf("compare.ignore: %q applied to no action.", pattern)}
}
