package rowcapture

import (
	"encoding/json"
	"errors"
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/replaydiff/replaydiff/recorder"
)

// wantActions compares actions in a short form: kind, fields, then whichever marks are set.
func wantActions(t testing.TB, recording recorder.Recording, want ...string) {
	t.Helper()
	var got []string
	for _, a := range recording.Actions {
		fields, err := json.Marshal(a.Fields)
		must(t, err)
		line := a.Kind + " " + string(fields)
		if len(a.Generated) > 0 {
			line += fmt.Sprintf(" generated=%v", a.Generated)
		}
		switch {
		case a.Row == nil:
		case a.Row.ByTrigger:
			line += " by trigger"
		case len(a.Row.Derived) > 0:
			line += fmt.Sprintf(" derived=%v", a.Row.Derived)
		}
		if a.Row != nil && a.Row.Reverted {
			line += " reverted"
		}
		got = append(got, line)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("actions (-want +got):\n%s", diff)
	}
}

func TestRecordGivesWholeRowsInJSONTypes(t *testing.T) {
	w := newWorker(t, `
		create type mood as enum ('ok', 'sad');
		create table t (b text, a bigint, total numeric, moods mood[], doc jsonb, day date, primary key (a, b));
		insert into t values ('<k>', 9007199254740993, 47.00, '{ok}', '{"x": [true]}', '2026-02-03')`)
	w.act("set datestyle = German; update t set moods = '{ok,sad}'")

	id := json.Number("9007199254740993")
	withMoods := func(moods ...any) recorder.Fields {
		return recorder.Fields{
			"a": id, "b": "<k>", "total": json.Number("47.00"),
			"moods": moods, "doc": map[string]any{"x": []any{true}}, "day": "2026-02-03",
		}
	}
	want := []recorder.Action{{
		Kind:   "db.t.update",
		Fields: recorder.Fields{"a": id, "b": "<k>", "moods": []any{"ok", "sad"}},
		Status: recorder.Applied,
		Source: recorder.Observed,
		Row:    &recorder.Row{Key: []string{"a", "b"}, Before: withMoods("ok"), After: withMoods("ok", "sad")},
	}}
	if diff := cmp.Diff(want, w.record().Actions); diff != "" {
		t.Errorf("actions (-want +got):\n%s", diff)
	}
}

func TestRecordOfARunawayAgent(t *testing.T) {
	w := newWorker(t, "create table t (n int)")
	w.act(fmt.Sprintf("insert into t select generate_series(0, %d)", maxEntries))
	recording := w.record()
	if len(recording.Actions) != 10_000 || len(recording.Problems) == 0 || recording.Problems[0].Subject != "too many row changes" {
		t.Errorf("got %d actions and the problems %v", len(recording.Actions), recording.Problems)
	}
	if err := w.Undo(t.Context()); !errors.Is(err, ErrRebuild) {
		t.Errorf("got %v, want ErrRebuild for a bulk change", err)
	}
}
