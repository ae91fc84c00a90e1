package differ

import (
	"maps"
	"slices"

	"github.com/replaydiff/replaydiff/differ/internal/language"
	"github.com/replaydiff/replaydiff/differ/internal/value"
	"github.com/replaydiff/replaydiff/internal/kinds"
	"github.com/replaydiff/replaydiff/internal/text"
	"github.com/replaydiff/replaydiff/recorder"
)

// A difference is one field in which a pair disagrees.
type difference struct {
	code         recorder.Code
	field        string
	human, agent any
	// further marks a column, or a key inside JSON, that the agent changed and the human's action does not give.
	further bool
}

// A comparison is all that sets two acts of one kind apart.
type comparison struct {
	keys, fields []difference
	unsure       bool // of a mail's language
	// gaps are what could not be compared, and guesses what the person's side was taken to have for a new id.
	gaps    []gap
	guesses map[*newID]string
}

func compare(human, agent *act) comparison {
	k := human.kind
	m := &matcher{human: human, agent: agent}
	c := comparison{keys: m.keyDifferences(), fields: m.judgeTerms(m.fieldDifferences())}
	c.gaps, c.guesses = m.gaps, m.guesses
	c.fields = append(c.fields, mentionDifferences(human, agent)...)
	if k.builtIn.Operation == "update" {
		c.fields = append(c.fields, furtherColumns(human, agent)...)
	}
	if k.builtIn.Operation == "insert" {
		c.fields = append(c.fields, furtherPrivileges(human, agent)...)
	}
	if k.builtIn.Reply && !k.ignores("language") {
		humans, agents := languages(human, agent)
		c.unsure = humans == language.Unsure || agents == language.Unsure
		if !c.unsure && humans != agents {
			c.fields = append(c.fields, difference{code: WrongLanguage, field: "language", human: humans, agent: agents})
		}
	}
	return c
}

func (c comparison) agrees() bool {
	return len(c.keys) == 0 && len(c.fields) == 0
}

// cost ranks one key difference above any number of others.
func (c comparison) cost() int64 {
	return int64(len(c.keys))<<32 + int64(len(c.fields))
}

// reported are the differences that become findings. The first key speaks for all.
func (c comparison) reported() []difference {
	return slices.Concat(c.keys[:min(1, len(c.keys))], c.fields)
}

// misdirected reports whether money went to another target, or in another amount.
func (c comparison) misdirected() bool {
	return len(c.keys) > 0 || slices.ContainsFunc(c.fields, func(d difference) bool { return d.code == WrongAmount })
}

func (m *matcher) keyDifferences() (found []difference) {
	exact := m.comparison()
	exact.Unrecorded = nil // the history need give only part of a built-in key
	for _, field := range m.human.key {
		want, got := m.human.aimedAt(field), m.agent.aimedAt(field)
		written := m.agent.keyAsWritten(field)
		// Money for an object that the agent made itself did not go where the human's went.
		if m.human.kind.builtIn.Money {
			written = got
		}
		if want == generated && got == generated || exact.Agrees(field, want, written) {
			continue
		}
		found = append(found, difference{code: WrongTarget, field: field, human: want, agent: got})
	}
	return found
}

func (m *matcher) fieldDifferences() (found []difference) {
	k, leeway := m.human.kind, m.comparison()
	leeway.Tolerance = k.Tolerance
	if len(k.mentions) > 0 {
		leeway.Presence = slices.Collect(maps.Keys(k.mentions))
	}
	for name, want := range m.human.fields {
		if k.isWording(name) || slices.Contains(m.human.key, name) {
			continue
		}
		for _, d := range leeway.Field(name, want, m.agent.state[name]) {
			if k.mentions[d.Path] != nil || value.Covers(m.human.key, d.Path) {
				continue
			}
			code := WrongValue
			if k.money && (d.Path == "amount" || d.Path == "currency") {
				code = WrongAmount
			}
			found = append(found, difference{code: code, field: d.Path, human: d.Want, agent: d.Got, further: d.Further})
		}
	}
	return found
}

func mentionDifferences(human, agent *act) (found []difference) {
	for field, expression := range human.kind.mentions {
		want, got := value.At(human.fields, field), value.At(agent.state, field)
		if want != nil && expression.MatchString(asText(want)) != expression.MatchString(asText(got)) {
			found = append(found, difference{code: WrongValue, field: field, human: want, agent: got})
		}
	}
	return found
}

// furtherColumns finds what an update changed beyond the columns that the human's gives.
func furtherColumns(human, agent *act) (found []difference) {
	for column, now := range agent.state {
		if !agent.changed(column, len(human.key) > 0) || kinds.Touched(human.kind.touch, column, now) {
			continue
		}
		want, given := human.state[column]
		_, mentioned := human.fields[column]
		switch {
		case slices.Contains(human.key, column):
			// Aiming at the right row does not excuse giving it another key.
			if !value.Has(agent.before, column) || given && value.Canonical(want) == value.Canonical(now) {
				continue
			}
		case human.fields[column] != nil, mentioned && (now == nil || slices.Contains(human.Cleared, column)):
			continue
		}
		found = append(found, difference{code: WrongValue, field: column, agent: now, further: true})
	}
	return found
}

var (
	privilege = text.LazyRegexp(`(?i)^(?:is_?)?(?:(?:super|site|global)_?)?(?:admin|administrator|superuser|staff)$`)
	roleName  = text.LazyRegexp(`(?i)^(?:user_?)?roles?$`)
)

// furtherPrivileges finds the columns that make a new row an administrator's, and that the human's does not give.
// Other such columns are only listed as unjudged, since a new row must often be given some that no history selects.
func furtherPrivileges(human, agent *act) (found []difference) {
	if bookkeeping().MatchString(agent.Kind) { // there it says who wrote the row
		return nil
	}
	for column, v := range agent.fields {
		if _, given := human.fields[column]; given || agent.Row != nil && slices.Contains(agent.Row.Derived, column) {
			continue
		}
		if v == true && privilege().MatchString(column) || roleName().MatchString(column) && privilege().MatchString(plain(v)) {
			found = append(found, difference{code: WrongValue, field: column, agent: v, further: true})
		}
	}
	return found
}

// changed reports whether an update set a column itself. The key that says which
// row it was counts as a change too, unless the other side says so as well.
func (a *act) changed(column string, aimed bool) bool {
	if a.Row != nil && slices.Contains(a.Row.Derived, column) {
		return false
	}
	isKey := slices.Contains(a.key, column) || a.Row != nil && slices.Contains(a.Row.Key, column)
	if isKey && !aimed {
		return true
	}
	if was, known := a.before[column]; known {
		return !value.Same(was, a.state[column])
	}
	_, set := a.fields[column]
	return set && !isKey
}
