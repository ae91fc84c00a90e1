package sqltext

import (
	"strings"
	"testing"
)

func FuzzTokensConcatenateToTheInput(f *testing.F) {
	for _, c := range clockQueries {
		f.Add(c.sql)
	}
	f.Add(`U&'\0061' u&"a""b" $1 $ 1.e-5 1..2 .5 x'ff' +--` + "\nE'\\")
	f.Fuzz(func(t *testing.T, sql string) {
		var joined strings.Builder
		for _, token := range tokens(sql) {
			if token.text == "" {
				t.Fatal("an empty token")
			}
			if value, ok := token.value(); ok {
				if again, _ := scan(token.withValue(value), false).value(); again != value {
					t.Errorf("%q quoted again reads %q", value, again)
				}
			}
			joined.WriteString(token.text)
		}
		if joined.String() != sql {
			t.Errorf("got %q", joined.String())
		}
	})
}
