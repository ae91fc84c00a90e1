package differ

import (
	"maps"
	"slices"

	"github.com/replaydiff/replaydiff/differ/internal/value"
	"github.com/replaydiff/replaydiff/internal/kinds"
)

const prorations = "proration_behavior"

// judgeTerms judges a Stripe write by its effect. A term (see [kinds.Kind.Term]) that one side leaves out
// has its default there, so it takes back the differences that are only spelling, and adds those that rode along.
func (m *matcher) judgeTerms(found []difference) []difference {
	k := m.human.kind
	if k.builtIn.Service == "" {
		return found
	}
	human, agent := m.human.respelled(), m.agent.respelled()
	found = slices.DeleteFunc(found, func(d difference) bool {
		name, want := k.builtIn.Respell(d.field, d.human)
		usual, _ := k.builtIn.Term(name)
		if implied := m.agent.Implied[name]; implied != nil {
			usual = implied
		}
		if got := agent[name]; got != nil {
			usual = got
		}
		if d.agent == nil && m.human.Implied[d.field] != nil { // the person had to give it, and the agent need not
			return true
		}
		return k.isEnding(d.field) || m.agent.isTerm(name) && usual != nil && sameValue(want, usual)
	})
	for _, name := range slices.Sorted(maps.Keys(agent)) {
		if got := agent[name]; m.agent.isTerm(name) && !k.isEnding(name) && human[name] == nil && !m.agent.changesNothing(name, got) {
			found = append(found, difference{code: WrongValue, field: name, agent: got, further: true})
		}
	}
	if agent["items"] != nil && human[prorations] == nil && m.agent.changesNothing(prorations, agent[prorations]) {
		m.leave(NotRecorded, prorations)
	}
	if k.name == kinds.Cancel {
		found = append(found, m.endingDifferences(human, agent)...)
	}
	return found
}

func (a *act) isTerm(name string) bool {
	_, ok := a.kind.builtIn.Term(name)
	return ok && !slices.Contains(a.key, name)
}

// changesNothing reports whether a term has the value that it would have had anyway.
func (a *act) changesNothing(name string, v any) bool {
	usual, _ := a.kind.builtIn.Term(name)
	if implied := a.Implied[name]; implied != nil {
		usual = implied
	}
	return !value.Recorded(v) || usual != nil && sameValue(usual, v)
}

func sameValue(x, y any) bool { return value.Canonical(x) == value.Canonical(y) }

func (a *act) respelled() map[string]any {
	fields := maps.Clone(a.fields)
	for name, v := range a.fields {
		if usual, meant := a.kind.builtIn.Respell(name, v); usual != name || !sameValue(v, meant) {
			delete(fields, name)
			if fields[usual] != true { // a cancellation has cancel_at_period_end false unless it says otherwise
				fields[usual] = meant
			}
		}
	}
	return fields
}
