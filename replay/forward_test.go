package replay_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/replaydiff/replaydiff/internal/testenv/pgtest"
	"github.com/replaydiff/replaydiff/internal/testenv/projecttest"
	"github.com/replaydiff/replaydiff/replay"
)

const forwardConfig = `
cases: {query: "select id, at from tickets"}
human: [{kind: note, query: select id as case_id from tickets}]
rewind:
  changes: ["select at, seq, relation as table, op, key, old from audit"]
  created: {"*": created_at, audit: at}
  sql: [update coupons set used_at = null where used_at > @at]
role:
  select: &all [orders, lines, messages, coupons, audit, totals]
  insert: *all
  update: *all
  delete: *all`

const forwardWrites = `
	delete from orders where id = (select min(id) from orders);
	update orders set total = -1, code = code || '!';
	insert into orders (code) values ('c0'), ('c1');
	update coupons set used_at = now() + '1 year' where id % 5 = 0;
	delete from messages;
	insert into messages (body, created_at) values ('from the agent', '2000-01-01')`

func TestStagedCopyEqualsThePast(t *testing.T) {
	t.Parallel()
	const cases = 16
	notRewound := []string{"sequences", "tickets"}
	source := pgtest.New(t, readTestdata(t, "forward.sql"))
	past := map[string]string{}
	for n := 1; n <= cases; n++ {
		pgtest.Exec(t, source.Conn, "call step($1)", n)
		past[fmt.Sprint(n)] = pgtest.Checksum(t, source.Conn, notRewound...)
	}
	pgtest.Exec(t, source.Conn, "call step(40); delete from tickets where id = 40")

	checksum := pgtest.ChecksumSQL(notRewound...)
	project := projecttest.Project{URL: source.URL(), Config: forwardConfig, Agent: projecttest.SQL(checksum, forwardWrites, checksum)}
	for _, workers := range []int{1, 8} {
		t.Run(fmt.Sprint(workers, " workers"), func(t *testing.T) {
			t.Parallel()
			run := project.Replay(t, replay.Options{Workers: workers})
			if len(run.Results) != cases || run.Manifest.Workers != workers || len(run.Manifest.Warnings) > 0 {
				t.Errorf("got %d results on %d workers, and warnings %q", len(run.Results), run.Manifest.Workers, run.Manifest.Warnings)
			}
			for _, result := range run.Results {
				sums := strings.Fields(result.Log)
				if len(sums) != 2 || sums[0] == sums[1] {
					t.Fatalf("case %s: the agent's writes failed: %q, %+v", result.Case, result.Log, result.Problems)
				}
				if sums[0] != past[result.Case] {
					t.Errorf("case %s: the staged copy has checksum %s, and the source had %s", result.Case, sums[0], past[result.Case])
				}
			}
		})
	}
}
