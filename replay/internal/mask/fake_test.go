package mask

import (
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestEachMaskGivesItsShape(t *testing.T) {
	for _, c := range []struct {
		as          kind
		text, shape string
	}{
		{email, "ann@post.test", `[a-z]{18}@example\.com`},
		{email, "Ann <a@post.test>; b@post.test", `[A-Z][a-z]{11} <[a-z]{18}@example\.com>; [a-z]{18}@example\.com`},
		{name, "Jean-Luc de VRIES", `[A-Z][a-z]{11}-[A-Z][a-z]{11} [a-z]{12} [A-Z]{12}`},
		{name, "王小明", `[a-z]{12}`},
		{phone, "+1 (415) 555-0199", `\+1 \(415\) \d{3}-\d{4}`},
		{phone, "0612345678 +31687654321", `061\d{7} \+3168\d{7}`},
		{phone, "112", `\d{3}`},
		{redact, " (secret) ", ` \(redacted-[a-z]{15}\) `},
		{prose, "Card 4242 4242 4242 4242, order 12345678", `Card (\d{4} ){3}\d{4}, order 12345678`},
		{prose, "IBAN NL91ABNA0417164300 please", `IBAN NL\d\d[A-Z]{4}\d{10} please`},
		{prose, "Account no. 12345678", `Account no\. \d{8}`},
		{prose, "Call +44 20 7946 0958", `Call \+44 20 7\d{3} \d{4}`},
	} {
		k := newKnown(newFaker(testSecret))
		k.learn(c.text, c.as)
		if got := k.mask(c.text, c.as); got == c.text || !regexp.MustCompile("^"+c.shape+"$").MatchString(got) {
			t.Errorf("%q became %q, want %s", c.text, got, c.shape)
		}
	}
}

func TestMasksAreEqualWhereValuesAre(t *testing.T) {
	k := newKnown(newFaker(testSecret))
	rapid.Check(t, func(t *rapid.T) {
		word, as := rapid.StringMatching(`[abAB]{2}`), rapid.SampledFrom([]kind{email, name, redact}).Draw(t, "kind")
		a, b := word.Draw(t, "a")+"@post.test", word.Draw(t, "b")+"@post.test"
		x, y := k.mask(a, as), k.mask(b, as)
		if (a == b) != (x == y) || strings.EqualFold(a, b) != strings.EqualFold(x, y) {
			t.Fatalf("%s and %s became %s and %s", a, b, x, y)
		}
	})
}
