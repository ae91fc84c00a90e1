package sqltext

import (
	"fmt"
	"testing"
)

func TestValues(t *testing.T) {
	for sql, want := range map[string]string{
		`select 1 from t where t."Id" = $2::int and b in ('it''s', 3) limit 4 offset $1`: "[{1 0 } { 2 Id} {it's 0 b} {3 0 b}]",
		`select f(5) where a = any($1::int8[]) and b > 6 and c + 1 = 7 -- 8`:             "[{5 0 } { 1 a} {6 0 } {1 0 } {7 0 }]",
	} {
		if got := fmt.Sprint(Values(sql)); got != want {
			t.Errorf("%s: got %s, want %s", sql, got, want)
		}
	}
}

func FuzzValues(f *testing.F) {
	f.Add(`a = $1 and b in (E'\'', $$x$$, '`)
	f.Fuzz(func(_ *testing.T, sql string) { Values(sql) })
}
