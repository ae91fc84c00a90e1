package history

import (
	"strings"
	"testing"

	"github.com/replaydiff/replaydiff/internal/testenv/pgtest"
	"github.com/replaydiff/replaydiff/replay/internal/config"
)

func TestInputThatIsAlwaysEmptyGetsAWarning(t *testing.T) {
	conn := pgtest.New(t, schema).Conn
	for sql, want := range map[string]bool{
		"null::text": true, "''": true, `E' \t\n\u00a0\u200b'`: true, "'{}'::text[]": true, `'{"text": [null, ""]}'::jsonb`: true,
		"case when id = 8 then body end":  true, // only in a case that is not replayed
		"case when id = 10 then body end": false, "0": false, "false": false, `'{"n": 0}'::jsonb`: false,
	} {
		cases := config.Cases{Query: config.Query{SQL: "select id, at, null as handled_by, body, " + sql + " as note from tickets"}}
		h, err := read(t, conn, cases, Selection{Last: 3})
		if err != nil {
			t.Fatal(err)
		}
		got := strings.Join(h.Warnings, "\n")
		if strings.Contains(got, `input "note" is empty`) != want || len(h.Warnings) > 1 || !want && got != "" {
			t.Errorf("%s: got the warnings %q", sql, got)
		}
	}
}
