package mask

import (
	"encoding/json"
	"html"
	"net/url"
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
	"pgregory.net/rapid"
)

const testSecret = "a secret for the tests"

func knownPeople() *known {
	k := newKnown(newFaker(testSecret))
	for value, as := range map[string]kind{
		"xq@corp.example": email, "ann+shop@corp.example": email, "tom@corp.example": email,
		"Xavier Quibble": name, "Zoë Müller": name, "Rene\u0301e Ce\u0301zanne": name, "Pat O'Brien": name, "Anna van Dijk": name,
		"Customer 7": name, "Ad Min": name, "+31 6 1234 5634": phone, "12 Mill Lane": redact, "98765432": redact,
	} {
		k.learn(value, as)
	}
	return k
}

func maskText(k *known, text string) string { return walker{change: k.mask}.text(text, none) }

func TestValuesAreFoundInEverySpelling(t *testing.T) {
	k := knownPeople()
	local := func(address string) string { return strings.TrimSuffix(k.fake.address(address), maskedDomain) }
	digits := k.fake.subscriber("2345634")
	pairs := []string{
		"{xq}", local("xq@corp.example"), "{ann}", local("ann+shop@corp.example"), "{tom}", local("tom@corp.example"),
		"{234}", digits[:3], "{5634}", digits[3:], "{street}", k.fake.redacted("12 Mill Lane"), "{number}", k.fake.redacted("98765432"),
	}
	for word := range strings.FieldsSeq("Xavier Quibble xavier quibble QUIBBLE XavierQuibble Zoë Müller Renée Cézanne Pat O Brien Anna van Dijk") {
		pairs = append(pairs, "{"+word+"}", k.fake.name(word))
	}
	masks := strings.NewReplacer(pairs...)
	for text, want := range map[string]string{
		"/unsub?e=xq%40corp.example&x=1":           "/unsub?e={xq}%40example.com&x=1",
		"?next=%2Fu%3Fe%3Dxq%2540corp%252eexample": "?next=%2Fu%3Fe%3D{xq}%2540example%252ecom",
		"?e=ann%2bshop%40corp.example":             "?e={ann}%40example.com",
		"ann+shop@corp.example":                    "{ann}@example.com",
		"?q=to+Xavier+Quibble":                     "?q=to+{Xavier}+{Quibble}",
		"?q=to%20Zo%C3%AB%20M%c3%bcller":           "?q=to%20{Zoë}%20{Müller}",
		"?tel=%2B31+6+1234+5634":                   "?tel=%2B31+6+1{234}+{5634}",
		"?tel=%2B31%206%201234%205634":             "?tel=%2B31%206%201{234}%20{5634}",
		"?to=12%20Mill%20Lane":                     "?to={street}",
		`p={"b":"Hi,\nxq@corp.example"}`:           `p={"b":"Hi,\n{xq}@example.com"}`,
		`p={"b":"\txq\u0040corp.example"}`:         `p={"b":"\t{xq}\u0040example.com"}`,
		`p="{\"b\":\"Dear\\nXavier\\nQuibble\"}"`:  `p="{\"b\":\"Dear\\n{Xavier}\\n{Quibble}\"}"`,
		`p="\ud83d\ude00Zo\u00eb M\u00fcller"`:     `p="\ud83d\ude00{Zoë} {Müller}"`,
		`p="call\n0612345634"`:                     `p="call\n061{234}{5634}"`,
		`CORP\tom@corp.example`:                    `CORP\{tom}@example.com`,
		"&lt;xq&#64;corp&#x2E;example&gt;":         "&lt;{xq}&#64;example&#x2E;com&gt;",
		"Zo&euml;&nbsp;M&uuml;ller":                "{Zoë}&nbsp;{Müller}",
		"Pat O&amp;#39;Brien":                      "{Pat} {O}&amp;#39;{Brien}",
		"invoice_Xavier_Quibble.pdf":               "invoice_{Xavier}_{Quibble}.pdf",
		"/people/xavier-quibble/1":                 "/people/{xavier}-{quibble}/1",
		"XavierQuibble.png":                        "{XavierQuibble}.png",
		"QUIBBLE, Xavier":                          "{QUIBBLE}, {Xavier}",
		"Dijk, Anna van":                           "{Dijk}, {Anna} {van}",
		"Zoe\u0308 Mu\u0308ller":                   "{Zoë} {Müller}",
		"Renée Cézanne":                            "{Renée} {Cézanne}",
		`{"msisdn":31612345634,"n":[612345634]}`:   `{"msisdn":3161{234}{5634},"n":[61{234}{5634}]}`,
		`{"passport": 98765432}`:                   `{"passport": "{number}"}`,
		"---\nmsisdn: 31612345634\n":               "---\nmsisdn: 3161{234}{5634}\n",
	} {
		if got, want := maskText(k, text), masks.Replace(want); got != want {
			t.Errorf("%s\n got %s\nwant %s", text, got, want)
		}
	}
}

func TestWhatOnlyLooksLikeAValueStays(t *testing.T) {
	k := knownPeople()
	for _, text := range []string{
		"customer_7", "admin", "Ask Quibble. Xavier is another", "Xavier_Müller", "100% & more \\ %4", "axq%40corp.example",
		`{"total": 31612345635, "rate": 0.612345634}`, "Cafe\u0301 &amp; caf%C3%A9",
	} {
		if got := maskText(k, text); got != text {
			t.Errorf("%s became %s", text, got)
		}
	}
}

func TestProseIsLearnedThroughItsEscapes(t *testing.T) {
	k := newKnown(newFaker(testSecret))
	const text = `sent "Hi,\nann@post.test" to /u?e=bob%40post.test`
	k.learn(text, prose)
	want := `sent "Hi,\n` + k.fake.address("ann@post.test") + `" to /u?e=` + url.QueryEscape(k.fake.address("bob@post.test"))
	if got := k.mask(text, prose); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

// The standard library's decoders say whether the masked text is still valid, and what it means.
func TestMaskingAndEncodingCommute(t *testing.T) {
	type codec struct{ encode, decode func(string) string }
	codecs := []codec{
		{url.PathEscape, func(text string) string { plain, _ := url.PathUnescape(text); return plain }},
		{html.EscapeString, html.UnescapeString},
		{
			func(text string) string { quoted, _ := json.Marshal(text); return "p=" + string(quoted) },
			func(text string) (plain string) { _ = json.Unmarshal([]byte(text[2:]), &plain); return plain },
		},
	}
	pieces := []string{"xq@corp.example", "Quibble, Xavier", "Zoë Müller", norm.NFD.String("Zoë Müller"), "Pat O'Brien", "06 12345634", "and", "é"}
	k := knownPeople()
	rapid.Check(t, func(t *rapid.T) {
		plain := strings.Join(rapid.SliceOf(rapid.SampledFrom(pieces)).Draw(t, "pieces"), rapid.SampledFrom([]string{";\n", "<", "\t\""}).Draw(t, "gap"))
		layers, text := rapid.SliceOfN(rapid.SampledFrom(codecs), 1, 3).Draw(t, "layers"), plain
		for _, layer := range layers {
			text = layer.encode(text)
		}
		got := k.mask(text, none)
		for i := range layers {
			got = layers[len(layers)-1-i].decode(got)
		}
		if want := k.mask(plain, none); got != want {
			t.Fatalf("%s means %q once masked, want %q", text, got, want)
		}
	})
}

func FuzzMaskedTextStaysValid(f *testing.F) {
	for _, seed := range []string{`["a\nxq%40corp.example"]`, "Zoe\u0308&nbsp;M%C3%BCller", `%C3\ud83d&#0;06+12345634`} {
		f.Add(seed)
	}
	k := knownPeople()
	f.Fuzz(func(t *testing.T, text string) {
		got := maskText(k, text)
		if utf8.ValidString(text) && !utf8.ValidString(got) || json.Valid([]byte(text)) && looksStructured(text) && !json.Valid([]byte(got)) {
			t.Errorf("%q became %q", text, got)
		}
	})
}

// Each pair gives the cost of decoding: the same search with and without it.
func BenchmarkSearch(b *testing.B) {
	k := knownPeople()
	for name, text := range map[string]string{
		"prose":   strings.Repeat("My order 88 came broken, please write to xq@corp.example. ", 10),
		"escaped": strings.Repeat(`GET /u?e=al%40corp.example&q=a%20b {"body":"Hi,\nthere, xq@corp.example"} `, 10),
	} {
		b.Run(name+"/as_spelled", func(b *testing.B) {
			for b.Loop() {
				applyEdits(text, append(k.find(text, none), k.findPhones(text)...))
			}
		})
		b.Run(name+"/decoded_too", func(b *testing.B) {
			for b.Loop() {
				k.mask(text, none)
			}
		})
	}
}
