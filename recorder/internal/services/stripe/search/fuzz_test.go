package search

import (
	"slices"
	"testing"
)

func FuzzAQueryAndItsNegationDisagree(f *testing.F) {
	for _, seed := range []string{`amount>=500`, `name:"ann \"o'neil\""`, `-name~'NEIL' or email:null`, `metadata['a b']:'88' AND amount<1`} {
		f.Add(seed, "500")
	}
	f.Fuzz(func(t *testing.T, text, value string) {
		query, err := Parse(text)
		if err != nil {
			return
		}
		if len(query.Clauses) == 0 || len(query.Clauses) > maxClauses {
			t.Fatalf("%q has %d clauses", text, len(query.Clauses))
		}
		negation := Query{Any: !query.Any, Clauses: slices.Clone(query.Clauses)}
		for i := range negation.Clauses {
			negation.Clauses[i].Negated = !negation.Clauses[i].Negated
		}
		field := func(Clause) string { return value }
		if query.Matches(field) == negation.Matches(field) {
			t.Errorf("%q and its negation agree on %q", text, value)
		}
	})
}
