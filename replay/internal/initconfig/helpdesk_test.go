package initconfig_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/replaydiff/replaydiff/internal/testenv/pgtest"
	"github.com/replaydiff/replaydiff/internal/testenv/projecttest"
	"github.com/replaydiff/replaydiff/replay"
	"github.com/replaydiff/replaydiff/replay/internal/initconfig"
)

func exampleDesk(t *testing.T, kind string) *initconfig.Helpdesk {
	t.Helper()
	history, err := filepath.Abs("../../../fixtures/examples/subscriptions/" + kind + ".jsonl")
	must(t, err)
	helpdesk, err := initconfig.ReadHelpdesk(history, "replaydiff.yaml")
	must(t, err)
	return helpdesk
}

func TestAHelpdeskAloneGivesAShortConfigThatRuns(t *testing.T) {
	t.Parallel()
	for _, kind := range []string{"zendesk", "intercom"} {
		d := exampleDesk(t, kind).Draft()
		if want := "Help desk: " + kind + ", with 11 turns in 11 tickets"; d.Found[0] != want {
			t.Errorf("got %q, want %q", d.Found, want)
		}
		if strings.Count(d.Text, "\n") > 30 || strings.Contains(d.Text, "select") || !strings.Contains(d.Text, "tags: [needs_human]") {
			t.Errorf("want a short draft with the tag of the hand-off, and no SQL:\n%s", d.Text)
		}
		config, _, _ := strings.Cut(markedLine.ReplaceAllString(d.Text, ""), "\nagent:")
		result := projecttest.Project{Config: config, Agent: projecttest.Sh("cat")}.Replay(t, replay.Options{Cases: []string{"105-1"}}).Case(t, "105-1")
		if !strings.Contains(result.Log, "my lawyer") || strings.Contains(result.Log, "calloway") || len(result.Human) != 3 {
			t.Errorf("%s: want the masked turn, and the person's note, reply and hand-off: %s %+v", kind, result.Log, result.Human)
		}
	}
}

func TestAHelpdeskBesideADatabase(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t, `
		create table customers (id int primary key, email text, plan text, created_at timestamptz);
		create table tickets (id int primary key, body text, created_at timestamptz);
		insert into customers values (1, 'rita.calloway@example.com', 'pro', '2026-01-01'), (2, 'late@example.com', 'new', '2026-12-01')`)
	d, err := initconfig.WriteWith(t.Context(), db.URL(), exampleDesk(t, "zendesk"))
	must(t, err)
	run := replayDraft(t, db, d.Text, projecttest.SQL("select email from customers", "select from tickets"))
	result := run.Case(t, "105-1")
	if want := result.Input["requester_email"].(string) + "\nERROR 42501\n"; len(run.Results) != 11 || result.Log != want {
		t.Errorf("want the help desk's turns, and its requester under the same mask. Got %q, want %q\n%s", result.Log, want, d.Text)
	}
}
