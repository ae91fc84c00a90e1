package differ

import (
	"maps"
	"slices"
	"strings"

	"github.com/replaydiff/replaydiff/differ/internal/value"
)

// maxLookahead bounds the pairs, and the acts that refer to one, for which pairing looks at the references.
const maxLookahead = 64

// pairNewRows pairs the kinds whose acts made ids, so that a reference to one can be followed to its partner.
// New rows may refer to each other, so the second round sees the partners that the first one found.
func (j *judgement) pairNewRows() {
	if len(j.scene.ids) == 0 {
		return
	}
	referring := referrers(j.agent)
	if len(referring) == 0 {
		return
	}
	for range 2 {
		for _, name := range slices.Sorted(maps.Keys(j.agentBy)) {
			j.pairMakers(j.kinds[name], referring)
		}
	}
}

func (j *judgement) pairMakers(k *kind, referring map[*act][]*act) {
	human, _ := split(j.humanBy[k.name], (*act).applied)
	agent, _ := split(j.agentBy[k.name], func(a *act) bool { return a.applied() && !a.echo })
	if k.ignored || len(human) == 0 || !slices.ContainsFunc(agent, func(a *act) bool { return len(referring[a]) > 0 }) {
		return
	}
	for _, a := range agent {
		a.partner, a.paired = nil, false
	}
	p := pair(human, agent, func(h, a *act) int64 {
		cost := compare(h, a).cost() << 8
		if n := len(human) * len(agent); n > 1 && n <= maxLookahead {
			cost += j.strayReferences(h, a, referring[a])
		}
		return cost
	})
	for _, a := range agent {
		a.paired = true
	}
	for _, c := range p.couples {
		c.right.partner = c.left
	}
	j.pairings[k.name] = p
}

// strayReferences counts the acts that would agree with none of the person's if these two were partners.
// It tells apart new rows that differ only in what refers to them.
func (j *judgement) strayReferences(human, agent *act, referring []*act) (stray int64) {
	agent.partner, agent.paired = human, true
	defer func() { agent.partner, agent.paired = nil, false }()
	for _, a := range referring[:min(len(referring), maxLookahead)] {
		others := j.humanBy[a.Kind]
		if !slices.ContainsFunc(others[:min(len(others), maxLookahead)], func(h *act) bool { return compare(h, a).agrees() }) {
			stray++
		}
	}
	return stray
}

// sameReference compares a value that may name something new with the person's.
func (m *matcher) sameReference(path string, r reference, want any, same bool) bool {
	if same && !r.sure {
		return true
	}
	return slices.ContainsFunc(r.to, func(id *newID) bool {
		return m.leadsToPartner(path, id, asText(want), r.sure || r.vague)
	})
}

// leadsToPartner reports whether want is the id that the person's side has in the place of a new one.
func (m *matcher) leadsToPartner(path string, id *newID, want string, mayGuess bool) bool {
	if owner := id.owner; owner != nil && owner.paired {
		if owner.partner == nil {
			return false
		}
		if given := owner.partner.state[id.field]; given != nil {
			return asText(given) == want
		}
	}
	if !mayGuess || !m.mayStandFor(id, want) {
		return false
	}
	if m.guesses == nil {
		m.guesses = map[*newID]string{}
	}
	m.guesses[id] = want
	m.leave(unknownID, path)
	return true
}

// mayStandFor reports whether want could be the partner's id, which the history does not give:
// it is of the same sort, names nothing that was there before, and stands for no other new id.
func (m *matcher) mayStandFor(id *newID, want string) bool {
	for _, taken := range []string{id.taken, m.guesses[id]} {
		if taken != "" {
			return taken == want
		}
	}
	if idSort(id.value) != idSort(want) || isDistinct(want) && strings.Contains(m.agent.scene.input(), want) {
		return false
	}
	if id.owner == nil {
		return true
	}
	if id.owner.Row != nil && slices.Contains(id.owner.Row.Existing, want) {
		return false
	}
	for other, guess := range m.guesses {
		if guess == want && other.owner != nil && other.owner.Kind == id.owner.Kind {
			return false
		}
	}
	return !m.agent.scene.taken[[2]string{id.owner.Kind, want}]
}

// idSort tells numbers from other ids, and those by a prefix such as "re_".
func idSort(id string) string {
	if _, isNumber := value.Number(id); isNumber {
		return "number"
	}
	return id[:strings.Index(id, "_")+1]
}

// sameMentions compares two texts that may differ only in the new ids that they mention.
func (m *matcher) sameMentions(path string, want, got any) bool {
	words, mentioned := m.agent.mentions(got)
	written, _ := want.(string)
	if len(mentioned) == 0 || !slices.Equal(idToken().Split(written, -1), idToken().Split(asText(got), -1)) {
		return false
	}
	wanted := idToken().FindAllString(written, -1)
	for i, word := range words {
		if i >= len(wanted) || wanted[i] != word && !m.sameReference(path, reference{to: mentioned[i], sure: true}, wanted[i], false) {
			return false
		}
	}
	return len(wanted) == len(words)
}

// keepGuesses holds later references to what those of a judged pair stood for.
func (s *scene) keepGuesses(guesses map[*newID]string) {
	for id, want := range guesses {
		if id.taken = want; id.owner != nil {
			s.taken[[2]string{id.owner.Kind, want}] = true
		}
	}
}

// steadyID spells a reference by what it leads to.
func steadyID(to []*newID) string {
	switch owner := to[0].owner; {
	case owner == nil:
		return generated
	case owner.partner != nil:
		return "(new " + owner.Kind + " like " + value.Canonical(owner.partner.fields) + ")"
	default:
		return "(new " + owner.Kind + ")"
	}
}
