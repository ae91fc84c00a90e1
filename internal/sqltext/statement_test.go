package sqltext

import (
	"slices"
	"testing"
)

func TestWords(t *testing.T) {
	got := Words(`/* a /* b */ */ create -- c`+"\n"+`table "Odd ""x"""(U&'a', $1, 1.5e-3)`, 9)
	want := []string{"CREATE", "TABLE", `"Odd ""x"""`, "(", "U&'a'", ",", "$1", ",", "1.5e-3"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestTrimStatement(t *testing.T) {
	for _, c := range []struct{ reason, sql, want string }{
		{"a comment would swallow the parenthesis", "select 1 ; -- done;\n ;/* x */ ", "select 1"},
		{"strings are kept whole", "select '; --'", "select '; --'"},
		{"an error is not hidden", "select 1 /* where", "select 1 /* where"},
		{"nothing may be left", " ; ", ""},
	} {
		if got := TrimStatement(c.sql); got != c.want {
			t.Errorf("%s: got %q", c.reason, got)
		}
	}
}

func TestSplit(t *testing.T) {
	got := Split("begin;; /* why */ select ';'; -- nothing\n; commit -- done")
	if want := []string{"begin", "/* why */ select ';'", "commit -- done"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
