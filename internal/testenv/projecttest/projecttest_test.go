package projecttest_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/replaydiff/replaydiff/internal/testenv/projecttest"
	"github.com/replaydiff/replaydiff/replay"
)

func TestMain(m *testing.M) {
	projecttest.Main(m, projecttest.Agents{"echo": func(_ context.Context, c projecttest.Case) error {
		fmt.Println(c.ID, c.At.Year(), c.Input["sql"], c.Args)
		return nil
	}})
}

func TestEachKindOfAgentRuns(t *testing.T) {
	for name, test := range map[string]struct {
		agent []string
		want  string
	}{
		"go":  {projecttest.Go("echo", "${kept}"), "7 2024 select 1/0 [${kept}]\n"},
		"sql": {projecttest.SQL("select current_setting('test.case_id'), id from tickets"), "7|7\nERROR 22012\n"},
		"sh":  {projecttest.Sh(`echo "${REPLAYDIFF_CASE}"; cat note.txt`), "7\nhello"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			result := projecttest.Project{
				SQL: "create table tickets (id int); insert into tickets values (7);",
				Config: `
cases: {query: "select id, timestamptz '2024-05-01' as at, 'select 1/0' as sql from tickets"}
human: [{kind: note, optional: true, query: select id as case_id from tickets where false}]
role: {select: [tickets]}`,
				Agent: test.agent,
				Files: map[string]string{"note.txt": "hello"},
			}.Replay(t, replay.Options{}).Case(t, "7")
			if outcome := projecttest.Outcome(result); outcome != "match" || result.Log != test.want {
				t.Errorf("got %s with log %q, want a match with log %q", outcome, result.Log, test.want)
			}
		})
	}
}
