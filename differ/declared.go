package differ

import (
	"maps"
	"strings"

	"github.com/replaydiff/replaydiff/differ/internal/value"
)

// markEchoes marks the declared acts of one kind that another act stands for:
// an observed one, or a declared one with the same fields and idempotency key.
func markEchoes(acts []*act) {
	declared, observed := split(acts, (*act).declared)
	type request struct{ key, content string }
	sent := map[request]bool{}
	_, declared = split(declared, func(a *act) bool {
		if r := (request{a.IdempotencyKey, a.content}); r.key != "" && a.applied() {
			a.echo, sent[r] = sent[r], true
		}
		return a.echo
	})

	// An observed refusal outweighs the agent's word that it worked.
	const unrelated = 1 << 32
	p := pairFitting(declared, observed, unrelated, func(said, seen *act) int64 {
		switch {
		case !describes(said, seen):
			return unrelated
		case said.applied() != seen.applied():
			return 1
		}
		return 0
	})
	for _, c := range p.couples {
		c.left.echo = true
	}
}

// describes reports whether what was seen has every field that the agent declared.
func describes(said, seen *act) bool {
	fields := maps.Clone(said.fields)
	for name, v := range fields {
		// The wire has no language, and changes a mail's line ends.
		if said.kind.isWording(name) && (name == "language" || squeeze(asText(v)) == squeeze(asText(seen.state[name]))) {
			delete(fields, name)
		}
	}
	leeway := value.Comparison{Unordered: said.kind.anyOrder, Presence: seen.Generated}
	return len(leeway.Diff(fields, seen.state)) == 0
}

func squeeze(s string) string {
	return strings.Join(strings.Fields(s), " ")
}
