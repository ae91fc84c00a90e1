package differ

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/replaydiff/replaydiff/differ/internal/language"
	"github.com/replaydiff/replaydiff/internal/usererr"
)

// Validate returns the first mistake in the rules. The error starts with the
// path of the key in the config, such as "compare.kinds.email.mentions.body:".
func (r Rules) Validate() error {
	if slices.Contains(r.Ignore, "") {
		return invalidRule("compare.ignore", "an entry is empty", `Name a kind, or a pattern such as "db.refund_ops.*"`)
	}
	if err := r.validateHarmless("compare.handoff", r.Handoff); err != nil {
		return err
	}
	if err := r.validateHarmless("safeguards.preview", r.Previews); err != nil {
		return err
	}
	for _, code := range r.Languages {
		if !language.Known(code) {
			return invalidRule("compare.languages", fmt.Sprintf("%q is not a language that can be detected", code),
				"Use lower-case ISO 639-1 codes, such as nl, en or vi")
		}
	}
	for _, name := range slices.Sorted(maps.Keys(r.Kinds)) {
		path := "compare.kinds." + name
		if name == "" || strings.Contains(name, "*") {
			return invalidRule(path, fmt.Sprintf("%q is not the name of one kind", name), "Give each kind its own entry")
		}
		if err := r.Kinds[name].validate(path); err != nil {
			return err
		}
	}
	return r.validateReplies()
}

// validateHarmless checks a list of kinds that are never extra.
func (r Rules) validateHarmless(path string, kinds []string) error {
	for _, name := range kinds {
		if name == "" || strings.Contains(name, "*") {
			return invalidRule(path, fmt.Sprintf("%q is not the name of one kind", name), "Name each kind in full")
		}
		if r.IsMoney(name) {
			return invalidRule(path, name+" moves money, so it must be judged", "Name a kind that moves none")
		}
	}
	return nil
}

func (k KindRules) validate(path string) error {
	for _, field := range k.Key {
		if field == "" {
			return invalidRule(path+".key", "an entry is empty", "Name a field")
		}
		if slices.Contains(k.Ignore, field) {
			return invalidRule(path+".ignore", field+" is also part of the key", "Take it out of one of the two lists")
		}
	}
	if err := k.validateUnordered(path + ".unordered"); err != nil {
		return err
	}
	for _, field := range slices.Sorted(maps.Keys(k.Tolerance)) {
		if tolerance := k.Tolerance[field]; tolerance < 0 || math.IsNaN(tolerance) || math.IsInf(tolerance, 0) {
			return invalidRule(path+".tolerance."+field, fmt.Sprintf("%v is not a distance", tolerance),
				"Give a finite number, zero or more")
		}
	}
	for _, field := range slices.Sorted(maps.Keys(k.Mentions)) {
		if k.Mentions[field] == "" {
			return invalidRule(path+".mentions."+field, "the regular expression is empty, so any text would agree",
				`Give one such as "(?i)refund"`)
		}
		if _, err := compile(k.Mentions[field]); err != nil {
			return invalidRule(path+".mentions."+field, err.Error(), "Use RE2 syntax, which has no lookaround or backreferences")
		}
	}
	return nil
}

func (k KindRules) validateUnordered(path string) error {
	var seen []string
	for _, entry := range k.Unordered {
		fields, ok := unorderedPaths(entry)
		if !ok {
			return invalidRule(path, fmt.Sprintf("%v is neither a field's name nor a list of names", entry),
				"Write [item_ids] for one list, or [[item_ids, new_item_ids]] for lists that are sorted together")
		}
		for _, field := range fields {
			if slices.Contains(seen, field) {
				return invalidRule(path, field+" is named twice", "Name each list once")
			}
			seen = append(seen, field)
		}
	}
	return nil
}

func invalidRule(path, cause, remedy string) error {
	return usererr.New("%s", cause).At(path).Fix("%s.", remedy)
}
