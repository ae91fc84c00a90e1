package view

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/recorder"
)

func TestTrustNotesNameEveryWeakness(t *testing.T) {
	got := trustNotes(Data{
		Manifest: recorder.Manifest{
			Postgres:       "17.2",
			Coverage:       []recorder.Coverage{{Table: "rates", Rewind: recorder.AsToday}, {Table: "orders", Rewind: recorder.Exact}},
			NotLeakChecked: []recorder.Unchecked{{Source: "human[1] (email)", Reason: "it reads an import"}, {Source: "human[2] (refund)", Unreadable: true}},
			FakeClock:      true,
			Skipped:        map[string]string{"4690": "handled by phone"},
			Warnings:       []string{"of the run"},
		},
		Summary: differ.Summary{UnsureMails: 3, DeclaredOnly: 1, Warnings: []string{"of the rules"}},
	})
	want := []TrustNote{
		caution("The agent saw 1 of 2 tables with today's rows, which may hold what happened later",
			"Every later change taken back: orders", "As they are today: rates"),
		caution("The agent may have seen what the human did: 1 record of it could not be checked", "The query for email: it reads an import"),
		caution("Sandbox off: calls that went round replaydiff were not seen"),
		{Level: Sound, Text: "The database's clock and the agent's showed the time of each case"},
		caution("The language of 3 mails could not be told, so it was not compared"),
		caution("1 match rested on the agent's own word: nobody saw it act"),
		caution("The config skips 1 case", "4690: handled by phone"),
		caution("2 warnings", "of the run", "of the rules"),
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("notes (-want +got):\n%s", diff)
	}
}

func TestComparingFilesClaimsNoRewind(t *testing.T) {
	if got := trustNotes(Data{}); len(got) != 1 || got[0].Level != Caution {
		t.Errorf("notes = %+v, want one caution", got)
	}
}

func TestTheAgentsOwnTablesDoNotCountAgainstTheRewind(t *testing.T) {
	got := rewindNote([]recorder.Coverage{{Table: "orders", Rewind: recorder.Exact}, {Table: "ledger", Rewind: recorder.AsToday, Setup: true}})
	if got.Level != Sound || len(got.Details) != 1 {
		t.Errorf("note = %+v, want a sound one about one table", got)
	}
}
