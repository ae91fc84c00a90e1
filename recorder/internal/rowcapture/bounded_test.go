package rowcapture

import (
	"testing"

	"github.com/replaydiff/replaydiff/internal/large"
	"github.com/replaydiff/replaydiff/recorder"
)

func TestLargeValuesAreCutAsThePersonsAreAndUndoneExactly(t *testing.T) {
	w := newWorker(t, `create table files (id int primary key, words text, bytes bytea, doc jsonb, raw json, list int[]);
		insert into files (id, words) values (1, repeat('old', 200000))`)
	before := w.checksum()
	w.act(`update files set words = repeat(e'é"\n\x01<', 100000), bytes = convert_to(repeat('b', 300000), 'UTF8'),
		doc = jsonb_build_object('zz', repeat(e'\t\x1f€', 100000), 'é', 1.50, 'b', '[null, {}]'::jsonb),
		raw = ('{"bb":1,  "a":"' || repeat('\u00e9', 200000) || '"}')::json, list = array(select generate_series(1, 90000))`,
		`insert into files (id, raw) values (2, ('["\u0000' || repeat('x', 300000) || '"]')::json)`)
	actions := w.record().Actions
	if len(actions) != 2 {
		t.Fatalf("got %d actions", len(actions))
	}
	for i, action := range actions {
		var whole recorder.Fields
		must(t, w.conn.QueryRow(t.Context(), "select to_json(files) from files where id = $1", i+1).Scan(&whole))
		want, changed := large.Fields(whole)
		for name, value := range action.Fields {
			if !changed || value != want[name] {
				t.Errorf("row %d: %s is %.60v…, want %.60v…", i+1, name, value, want[name])
			}
		}
	}
	if size := large.Size(actions[0]); len(actions[0].Fields) != 6 || size > large.Limit {
		t.Errorf("the update has %d fields and takes %d bytes", len(actions[0].Fields), size)
	}
	w.undoTo(before)
}
