package gate_test

import (
	"encoding/json"
	"iter"
	"maps"
	"slices"
	"strconv"
	"testing"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/differ/gate"
	"github.com/replaydiff/replaydiff/recorder"
)

var (
	human    = []recorder.Action{refund(4700), label("damage")} // on every case
	escalate = recorder.Action{Kind: "escalate"}
)

func refund(amount int) recorder.Action {
	return recorder.Action{Kind: "refund", Fields: recorder.Fields{
		"customer": "cus_1", "charge": "ch_1", "currency": "eur", "amount": json.Number(strconv.Itoa(amount)),
	}}
}

func label(name string) recorder.Action {
	return recorder.Action{Kind: "label", Fields: recorder.Fields{"name": name}}
}

func did(actions ...recorder.Action) recorder.Recording { return recorder.Recording{Actions: actions} }

func with(recording recorder.Recording, code recorder.Code) recorder.Recording {
	recording.Problems = []recorder.Problem{{Code: code}}
	return recording
}

// A run holds each case's trials. The real differ judges them.
type run map[string][]recorder.Recording

func (r run) manifest() recorder.Manifest {
	m := recorder.Manifest{Cases: slices.Sorted(maps.Keys(r))}
	for _, trials := range r {
		m.Repeat = len(trials)
	}
	return m
}

func (r run) results() (results []differ.Result) {
	for _, id := range r.manifest().Cases {
		for i, recording := range r[id] {
			recording.Trial = i + 1
			results = append(results, differ.Judge(recorder.Case{ID: id, Human: human}, recording, differ.Rules{}))
		}
	}
	return results
}

// baseline gives every finding one decision, and goes through the file's form.
func (r run) baseline(t *testing.T, decision gate.Decision) *gate.Baseline {
	t.Helper()
	entries, err := gate.Entries(each(r.results()))
	must(t, err)
	baseline := gate.NewBaseline(differ.Rules{})
	for _, entry := range entries {
		if decision != "" {
			must(t, entry.Decide(gate.Review{Decision: decision}, true))
		}
		must(t, baseline.Put(entry))
	}
	data, err := baseline.Marshal()
	must(t, err)
	baseline, err = gate.ParseBaseline(data)
	must(t, err)
	return baseline
}

func each(results []differ.Result) iter.Seq2[differ.Result, error] {
	return func(yield func(differ.Result, error) bool) {
		for _, result := range results {
			if !yield(result, nil) {
				return
			}
		}
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
