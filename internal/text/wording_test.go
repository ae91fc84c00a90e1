package text_test

import (
	"testing"

	"github.com/replaydiff/replaydiff/internal/text"
)

func TestWording(t *testing.T) {
	for _, test := range []struct{ reason, got, want string }{
		{"one is singular", text.Count(1, "case"), "1 case"},
		{"none is plural", text.Count(0, "case"), "0 cases"},
		{"a list that just fits is whole", text.List([]string{"a", "b"}, 2), "a, b"},
		{"a longer one counts the rest", text.List([]string{"a", "b", "c"}, 2), "a, b and 1 more"},
		{"a text that just fits has no mark", text.Clip("hoàn", 4), "hoàn"},
		{"a cut counts characters, not bytes", text.Clip("hoàn", 3), "hoà…"},
	} {
		if test.got != test.want {
			t.Errorf("%s: got %q, want %q", test.reason, test.got, test.want)
		}
	}
}
