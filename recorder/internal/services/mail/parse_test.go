package mail

import (
	"strings"
	"testing"
	"unicode/utf8"
)

const mixed = "Subject: S\nContent-Type: multipart/mixed; boundary=b\n\n"

var samples = []struct{ reason, raw, subject, body string }{
	{
		"charsets and quoted-printable are decoded",
		"Subject: =?iso-8859-1?Q?Caf=E9?=\nContent-Type: text/plain; charset=iso-8859-15\n" +
			"Content-Transfer-Encoding: quoted-printable\n\n=A447 te=\nrug\nGroet\n",
		"Café", "€47 terug\nGroet",
	},
	{"base64 is decoded", "Subject: S\nContent-Transfer-Encoding: base64\n\nSG/DoG4=\n", "S", "Hoàn"},
	{"bytes of no declared charset are Windows-1252", "Subject: \xe9\n\n\x80 é", "é", "€ é"},
	{"an unknown charset loses nothing", "Subject: S\nContent-Type: text/plain; charset=novel\n\nHi", "S", "Hi"},
	{
		"HTML gives its words, a link's among them",
		"Subject: S\nContent-Type: text/html\n\n<style>p{}</style><p>Your <b>refund</b> &amp;<br><a href='https://example.com'>more</a></p>",
		"S", "Your refund &\nmore <https://example.com>",
	},
	{"a blank text part gives way to the HTML", mixed + "--b\n\n \n--b\nContent-Type: text/html\n\n<p>Hi</p>\n--b--\n", "S", "Hi"},
	{
		"every text part is body, but an attached one",
		mixed + "--b\n\nOne\n--b\nContent-Disposition: attachment; filename=a.txt\n\nFile\n--b\n\nTwo\n--b--\n", "S", "One\nTwo",
	},
	{"text without headers is the body", "Dear An,\nyour refund", "", "Dear An,\nyour refund"},
	{"text that looks like a header is the body", "Refund: done\n", "", "Refund: done"},
	{"broken parts leave the raw text", mixed + "no parts", "S", mixed + "no parts"},
}

func TestParse(t *testing.T) {
	for _, test := range samples {
		fields := parse("", nil, []byte(strings.ReplaceAll(test.raw, "\n", "\r\n"))).Action().Fields
		if fields["subject"] != test.subject || fields["body"] != test.body {
			t.Errorf("%s: got %q and %q", test.reason, fields["subject"], fields["body"])
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, sample := range samples {
		f.Add([]byte(sample.raw))
	}
	f.Fuzz(func(t *testing.T, raw []byte) {
		fields := parse("", nil, raw).Action().Fields
		if text := fields["subject"].(string) + fields["body"].(string); !utf8.ValidString(text) || strings.Contains(text, "\r") {
			t.Errorf("got %q", text)
		}
	})
}
