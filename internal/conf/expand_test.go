package conf

import (
	"strings"
	"testing"
)

func TestExpand(t *testing.T) {
	lookup := func(name string) (string, bool) {
		value, ok := map[string]string{"A": "1", "EMPTY": "", "NESTED": "${A}"}[name]
		return value, ok
	}
	for text, want := range map[string]string{
		"${A}-${A}${EMPTY}":    "1-1",
		"${NESTED}":            "${A}",
		"$${A} $${${A}}":       "${A} ${1}",
		"$1 $$ x $$ $A $f$ $}": "$1 $$ x $$ $A $f$ $}",
	} {
		if got, err := Expand(text, lookup); got != want || err != nil {
			t.Errorf("Expand(%q) = %q, %v; want %q", text, got, err, want)
		}
	}
	for text, want := range map[string]string{
		"${A}${B}": "B is not set", "${A": "starts no variable", "${}": "starts no variable", "${B:-x}": "no default",
	} {
		if _, err := Expand(text, lookup); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Expand(%q) gave the error %v, want %q", text, err, want)
		}
	}
}
