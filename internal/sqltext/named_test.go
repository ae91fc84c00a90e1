package sqltext

import "testing"

func TestReplaceNamed(t *testing.T) {
	known := map[string]string{"at": "$1", "n": "-1"}
	for _, c := range []struct{ reason, sql, want string }{
		{"names may touch operators", "a > @at and b>=@at::date", "a > $1 and b>=$1::date"},
		{"operators keep their at signs", "a @>at, a <@at, a @@at, @ at", "a @>at, a <@at, a @@at, @ at"},
		{"strings and comments are not SQL", `'@at' "@at" $$@at$$ -- @at`, `'@at' "@at" $$@at$$ -- @at`},
		{"unknown names stay", "@atom", "@atom"},
		{"the text does not fuse with what is before it", "select@at, 1-@n", "select $1, 1- -1"},
	} {
		got := ReplaceNamed(c.sql, func(name string) (string, bool) { return known[name], known[name] != "" })
		if got != c.want {
			t.Errorf("%s: got %s", c.reason, got)
		}
	}
}
