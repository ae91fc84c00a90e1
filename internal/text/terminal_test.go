package text

import "testing"

func TestText(t *testing.T) {
	for _, test := range []struct{ reason, text, want string }{
		{"an escape sequence is spelled out", "\x1b[2Jgone", `\x1b[2Jgone`},
		{"so is its one-character form", "\u009b2J", `\u009b2J`},
		{"a bare carriage return could overwrite the line", "differs\rmatch", `differs\rmatch`},
		{"an override could reverse it", "a\u202eb", `a\u202eb`},
		{"prose in any language is left alone", "Chào bạn,\r\n\tGrüße", "Chào bạn,\n\tGrüße"},
	} {
		if got := Printable(test.text); got != test.want {
			t.Errorf("%s: got %q, want %q", test.reason, got, test.want)
		}
	}
	if got := PrintableLine("one\nmatch\x07"); got != `one match\a` {
		t.Errorf("PrintableLine gives %q", got)
	}
}
