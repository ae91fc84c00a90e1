package differ

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/replaydiff/replaydiff/differ/internal/value"
	"github.com/replaydiff/replaydiff/internal/kinds"
	"github.com/replaydiff/replaydiff/recorder"
)

// An act is an action made ready for comparing.
type act struct {
	recorder.Action
	index int // the position on its side
	kind  *kind
	key   []string
	scene *scene

	// made are the ids that the act brought into being. Once paired is set, partner is the person's act for it, or nil.
	made    []*newID
	paired  bool
	partner *act

	// fields are the action's own, spelled one way and without the ignored ones.
	fields map[string]any
	// state is what the other side's fields are compared with. For a row it holds every column.
	state map[string]any
	// before is the row as the agent found it, if that is known.
	before map[string]any

	// essence is what a replay would give again: no wording, generated id or time.
	essence string
	// content is all but the generated values, and target is the key's part of it.
	content, target string

	language *string // once it is known
	// counted marks a refused attempt that counts as if it had gone through.
	counted bool
	// echo marks a declared action that another action already stands for.
	echo bool
	// adopted marks a trigger's row that is judged as the agent's own.
	adopted bool
}

// prepare sorts the acts by what they hold, so that their order cannot sway the pairing.
func prepare(actions []recorder.Action, rules Rules, byName map[string]*kind) []*act {
	acts := make([]*act, len(actions))
	for i, action := range actions {
		if byName[action.Kind] == nil {
			byName[action.Kind] = rules.kind(action.Kind)
		}
		acts[i] = newAct(action, i, byName[action.Kind])
	}
	slices.SortStableFunc(acts, func(x, y *act) int {
		return cmp.Or(
			cmp.Compare(x.Kind, y.Kind), cmp.Compare(x.essence, y.essence), cmp.Compare(x.content, y.content),
			cmp.Compare(y.Source, x.Source),
		)
	})
	return acts
}

func newAct(action recorder.Action, index int, k *kind) *act {
	a := &act{Action: action, index: index, kind: k, fields: k.normalize(action.Fields)}
	for _, path := range action.Unrecorded {
		delete(a.fields, path)
	}
	if k.builtIn.ByID && strings.HasSuffix(k.name, ".create") {
		a.Generated = append(slices.Clip(a.Generated), "id")
	}
	if k.money {
		// An amount may equal a new row's id by chance. It is still compared by value.
		a.Generated = slices.DeleteFunc(slices.Clone(a.Generated), func(field string) bool { return field == "amount" })
	}
	a.key = slices.DeleteFunc(slices.Clone(a.findKey()), k.ignores)
	a.state = a.fields
	if a.Row != nil {
		a.before, a.state = k.normalize(a.Row.Before), k.normalize(a.Row.Before)
		maps.Copy(a.state, a.fields)
		maps.Copy(a.state, k.normalize(a.Row.After))
	}

	content, target := a.withoutGenerated(), a.keyValues()
	a.target = value.Canonical(target)
	a.content = a.target + value.Canonical(content)
	if strings.HasPrefix(k.name, kinds.HTTP) {
		delete(content, "host") // the first release's fingerprints were made without it
	}
	a.essence = value.Timeless([]any{target, k.withoutWording(content)})
	return a
}

func (a *act) findKey() []string {
	k := a.kind
	switch {
	case len(k.Key) > 0:
		return k.Key
	case k.changesExistingRow() && a.Row != nil && len(a.Row.Key) > 0:
		return a.Row.Key
	case k.changesExistingRow() || k.builtIn.ByID && !slices.Contains(a.Generated, "id"):
		if value.Has(a.fields, "id") {
			return []string{"id"}
		}
	}
	return k.builtIn.Key
}

func (a *act) keyValues() (values []any) {
	for _, field := range a.key {
		values = append(values, a.aimedAt(field))
	}
	return values
}

// aimedAt returns the value of a key field. A row is aimed at as it was found.
func (a *act) aimedAt(field string) any {
	if !value.Has(a.before, field) && slices.Contains(a.Generated, field) && !a.kind.changesExistingRow() {
		return generated
	}
	return a.keyAsWritten(field)
}

func (a *act) keyAsWritten(field string) any {
	if value.Has(a.before, field) {
		return value.At(a.before, field)
	}
	return value.At(a.state, field)
}

// generated stands for a value that no other replay would give.
const generated = "(generated)"

func (a *act) withoutGenerated() map[string]any {
	fields := value.Clone(a.fields)
	for _, path := range a.Generated {
		value.Visit(fields, path, func(object map[string]any, name string) { object[name] = generated })
	}
	return a.withoutDerived(fields)
}

// withoutDerived keeps every column of a row that is all a trigger's work.
func (a *act) withoutDerived(fields map[string]any) map[string]any {
	if a.Row != nil && !a.Row.ByTrigger {
		for _, column := range a.Row.Derived {
			delete(fields, column)
		}
	}
	return fields
}

// withoutWording takes prose out of fields, and leaves only whether it has the mentions.
func (k *kind) withoutWording(fields map[string]any) map[string]any {
	for _, path := range slices.Sorted(maps.Keys(k.mentions)) {
		value.Visit(fields, path, func(object map[string]any, name string) {
			object[name] = k.mentions[path].MatchString(asText(object[name]))
		})
	}
	for name := range fields {
		if k.isWording(name) && k.mentions[name] == nil {
			delete(fields, name)
		}
	}
	return fields
}

// normalize returns a copy of fields without the spellings that make no difference.
func (k *kind) normalize(original recorder.Fields) map[string]any {
	fields := value.Clone(original)
	if k.builtIn.Addressed {
		k.normalizeMail(fields)
	}
	for _, path := range k.Ignore {
		value.Visit(fields, path, func(object map[string]any, name string) { delete(object, name) })
	}
	if currency, ok := fields["currency"].(string); ok && (k.money || k.builtIn.Service != "") {
		fields["currency"] = strings.ToLower(currency)
	}
	for _, paths := range k.sortGroups {
		value.SortTogether(fields, paths)
	}
	return fields
}

func (a *act) refused() bool   { return a.Status == recorder.Refused }
func (a *act) declared() bool  { return a.Source == recorder.Declared }
func (a *act) reverted() bool  { return a.Row != nil && a.Row.Reverted }
func (a *act) byTrigger() bool { return a.Row != nil && a.Row.ByTrigger && !a.adopted }

// applied reports whether the act is a lasting effect of its side's own doing.
func (a *act) applied() bool {
	return !a.refused() && !a.reverted() && !a.byTrigger()
}

// unrecorded reports whether the history can speak of nothing that the act changed.
func (a *act) unrecorded() bool { return len(a.Unrecorded) > 0 && len(a.fields) <= len(a.key) }

// repetition is the same for two acts of a kind if one is a duplicate of the other.
func (a *act) repetition() string {
	if a.kind.money && len(a.key) > 0 {
		return a.target
	}
	return a.content
}

// split parts the acts that pass a test from the rest.
func split(acts []*act, test func(*act) bool) (passed, rest []*act) {
	for _, a := range acts {
		if test(a) {
			passed = append(passed, a)
		} else {
			rest = append(rest, a)
		}
	}
	return passed, rest
}
