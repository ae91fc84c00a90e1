package differ

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"

	"github.com/replaydiff/replaydiff/differ/internal/value"
)

// Fingerprints are stored in baselines: any change to what goes into one voids their decisions.
// The first release left out every time and new id. Its identities are still made, so that its baselines hold.

// pairIdentity holds the keys and the values of a difference, as another replay would give them.
func pairIdentity(human, agent *act, d difference) (identity, former string) {
	keys, humans := human.keyValues(), human.lasting(d.field, d.human)
	lasting := agent.lasting(d.field, d.agent)
	agents := agent.steady(d.field, d.agent)
	if agent.kind.mentions[d.field] != nil {
		agents = lasting
	}
	return value.Timeless([]any{keys, agent.steadyKey(), humans, agents}), value.Timeless([]any{keys, agent.keyValues(), humans, lasting})
}

// steadyEssence is the identity of an act that only the agent did.
func (a *act) steadyEssence() string {
	fields := a.kind.withoutWording(a.withoutDerived(value.Clone(a.fields)))
	return value.Timeless([]any{a.steadyKey(), a.steady("", fields)})
}

func (a *act) steadyKey() (values []any) {
	for _, field := range a.key {
		values = append(values, a.steady(field, a.keyAsWritten(field)))
	}
	return values
}

// lasting returns a field's value without what is generated, or only whether it has the mentions.
func (a *act) lasting(field string, v any) any {
	if expression := a.kind.mentions[field]; expression != nil {
		return expression.MatchString(asText(v))
	}
	holder := value.Clone(map[string]any{field: v})
	for _, path := range a.Generated {
		value.Visit(holder, path, func(object map[string]any, name string) { object[name] = generated })
	}
	return holder[field]
}

// A fingerprinter numbers the findings of one case that are alike, so that one decision covers one of them.
type fingerprinter struct {
	caseID           string
	current, formers map[string]int
}

func newFingerprinter(caseID string) fingerprinter {
	return fingerprinter{caseID, map[string]int{}, map[string]int{}}
}

func (p fingerprinter) finish(d draft) Finding {
	f := d.Finding
	f.Fingerprint = p.next(p.current, d, d.identity)
	if d.former == nil {
		return f
	}
	seen := p.formers
	if d.line < 0 {
		seen = map[string]int{} // all problems about one subject share one former fingerprint
	}
	if former := p.next(seen, d, *d.former); former != f.Fingerprint {
		f.Former = former
	}
	return f
}

func (p fingerprinter) next(seen map[string]int, d draft, identity string) string {
	// Severity is part of it, so that an accepted note cannot cover a major finding.
	subject := fmt.Sprintf("%q", []string{p.caseID, string(d.Code), string(d.Severity), d.Kind, d.Field, identity})
	seen[subject]++
	sum := sha256.Sum256(fmt.Appendf(nil, "%s#%d", subject, seen[subject]))
	return hex.EncodeToString(sum[:8])
}
