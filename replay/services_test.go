package replay_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/replaydiff/replaydiff/internal/testenv/pgtest"
	"github.com/replaydiff/replaydiff/internal/testenv/projecttest"
	"github.com/replaydiff/replaydiff/replay"
)

func TestCheckTellsWhatTheServicesFindInTheHistory(t *testing.T) {
	pgtest.Server(t) // skips where PostgreSQL is not installed
	project := projecttest.Project{
		SQL: `
			create table tickets (id text, charge text, refunded timestamptz);
			insert into tickets values ('sound', 'ch_1', '2024-05-02'), ('early', 'ch_2', '2024-04-30'), ('unknown', 'ch_9', null);`,
		Config: `
cases: {query: "select id, timestamptz '2024-05-01' as at from tickets"}
human:
  - {kind: refund, query: "select id as case_id, charge, 500 as amount from tickets"}
  - {kind: dispute.close, query: "select 'sound' as case_id, 'du_1' as dispute"}
stripe:
  charges: select charge as id, 900 as amount, 'eur' as currency, date '2024-01-01' as created from tickets where id <> 'unknown'
  refunds: select 're_' || id as id, charge, 500 as amount, refunded as created from tickets where id <> 'unknown'
models: {openai: {key: "${NOT_SET_AND_NOT_NEEDED}"}}`,
	}
	got, err := replay.Check(t.Context(), replay.Options{Config: project.Write(t)})
	if err != nil {
		t.Fatal(err)
	}
	if want := map[string]int{"charges": 2, "refunds": 2}; !maps.Equal(got.Stripe, want) {
		t.Errorf("loaded %v, want %v", got.Stripe, want)
	}
	if problems := got.Invalid["unknown"]; len(got.Invalid) != 1 || len(problems) != 1 || problems[0].Subject != "unknown to Stripe" {
		t.Errorf("the invalid cases are %+v", got.Invalid)
	}
	for _, want := range []string{"when case early starts (1 in all)", "dispute.close: Stripe has no disputes"} {
		if !slices.ContainsFunc(got.Manifest.Warnings, func(warning string) bool { return strings.Contains(warning, want) }) {
			t.Errorf("no warning says %q: %q", want, got.Manifest.Warnings)
		}
	}
}
