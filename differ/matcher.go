package differ

import (
	"sync"

	"github.com/replaydiff/replaydiff/differ/internal/value"
)

// A scene is what all acts of one trial share.
type scene struct {
	clock clock
	// input is the case's, as JSON.
	input func() string
	// names are the ids and other words that the case itself gives.
	names func() map[string]bool
	// ids are those made during the replay, by value.
	ids map[string][]*newID
	// taken holds, by kind, the person's ids that already stand for a new one.
	taken map[[2]string]bool
}

func newScene(r Result) *scene {
	return &scene{
		clock: newClock(r), taken: map[[2]string]bool{},
		input: sync.OnceValue(func() string { return asText(r.Input) }), names: sync.OnceValue(func() map[string]bool { return namesIn(r) }),
	}
}

// A matcher compares the values of one pair. No history could hold the agent's
// new ids and clock times, so those are compared by what they stand for.
type matcher struct {
	human, agent *act
	gaps         []gap
	guesses      map[*newID]string
}

func (m *matcher) leave(reason, path string) {
	m.gaps = append(m.gaps, gap{reason, path})
}

func (m *matcher) comparison() value.Comparison {
	return value.Comparison{
		Unordered: m.human.kind.anyOrder, Cleared: m.human.Cleared, Further: m.further, Scalars: m.scalars,
		Unrecorded: func(path string) { m.leave(NotRecorded, path) },
	}
}

// further reports whether a key inside JSON that the person's value lacks is the agent's doing.
func (m *matcher) further(path string) bool {
	was := value.At(m.agent.before, path)
	if was == nil || value.Covers(m.human.Cleared, path) || value.Canonical(was) != value.Canonical(value.At(m.agent.state, path)) {
		return true
	}
	m.leave(NotRecorded, path) // the person took it out, or the history gives only a part
	return false
}

func (m *matcher) scalars(path string, want, got any, same bool) bool {
	if m.agent.owns(path) {
		return true
	}
	if r := m.agent.reference(path, got); len(r.to) > 0 {
		return m.sameReference(path, r, want, same)
	}
	if same && want == got {
		return true
	}
	if y, ok := m.agent.instant(path, got); ok {
		if x, ok := m.human.instant(path, want); ok {
			return m.sameTime(path, x, y)
		}
		if x, ok := value.Epoch(want); ok && !timeName().MatchString(path) {
			return same || m.sameTime(path, x, y)
		}
	}
	if y, ok := value.Date(got); ok {
		x, ok := value.Date(want)
		return ok && m.sameDate(path, x, y)
	}
	if !same && m.agent.isNonce(path, got) {
		m.leave(unknownID, path)
		return true
	}
	return same || m.sameMentions(path, want, got)
}

// steady returns the agent's value at a path as any replay of the same behaviour would give it.
func (a *act) steady(path string, v any) any {
	return value.Map(path, v, func(path string, v any) any {
		if a.owns(path) || a.isNonce(path, v) {
			return generated
		}
		if r := a.reference(path, v); r.sure || r.vague {
			return steadyID(r.to)
		}
		if t, ok := a.instant(path, v); ok {
			return a.steadyTime(path, t)
		}
		words, mentioned := a.mentions(v)
		if len(mentioned) == 0 {
			return v
		}
		spelled := make([]any, len(words))
		for i, word := range words {
			if spelled[i] = word; mentioned[i] != nil {
				spelled[i] = steadyID(mentioned[i])
			}
		}
		return spelled
	})
}
