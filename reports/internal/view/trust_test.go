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
			NotLeakChecked: []recorder.Unchecked{{Source: "human[1] (email)", Reason: "it reads an import"}},
			FakeClock:      true,
			Skipped:        map[string]string{"4690": "handled by phone"},
			Warnings:       []string{"of the run"},
		},
		Summary: differ.Summary{UnsureMails: 3, DeclaredOnly: 1, Warnings: []string{"of the rules"}},
	})
	want := []TrustNote{
		{Text: "Tables rewound: 1 exact, 1 as today", Details: []string{"exact: orders", "as today: rates"}},
		{Text: "1 source not checked for leaks", Details: []string{"human[1] (email): it reads an import"}},
		{Text: "Sandbox off: calls that went round replaydiff were not seen"},
		{Text: "Database's and agent's clocks rewound", Sound: true},
		{Text: "Language unsure, and not compared, in 3 mails"},
		{Text: "1 match on declared actions alone"},
		{Text: "1 case skipped", Details: []string{"4690: handled by phone"}},
		{Text: "2 warnings", Details: []string{"of the run", "of the rules"}},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("notes (-want +got):\n%s", diff)
	}
}

func TestComparingFilesClaimsNoStaging(t *testing.T) {
	if got := trustNotes(Data{}); len(got) != 1 || got[0].Sound {
		t.Errorf("notes = %+v, want one caution", got)
	}
}

func TestTheAgentsOwnTablesDoNotCountAgainstTheRewind(t *testing.T) {
	got := rewindNote([]recorder.Coverage{{Table: "orders", Rewind: recorder.Exact}, {Table: "ledger", Rewind: recorder.AsToday, Setup: true}})
	if !got.Sound || got.Text != "Tables rewound: 1 exact" {
		t.Errorf("note = %+v, want a sound one about one table", got)
	}
}
