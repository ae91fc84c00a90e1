package differ_test

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/recorder"
)

// The data is τ-bench retail (Yao, Shinn, Razavi and Narasimhan, arXiv:2406.12045), with the benchmark's own verdicts.
const tauBench = "../../shared/data/tau-bench"

type tauLine struct {
	ID, Case string
	Actions  []recorder.Action
	DBMatch  *bool `json:"db_match"`
}

func readTauBench(t *testing.T, name string) (lines []tauLine) {
	file, err := os.Open(filepath.Join(tauBench, name))
	if errors.Is(err, fs.ErrNotExist) {
		t.Skipf("no data in %s", tauBench)
	}
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	for decoder := json.NewDecoder(file); decoder.More(); {
		var line tauLine
		if err := decoder.Decode(&line); err != nil {
			t.Fatal(err)
		}
		lines = append(lines, line)
	}
	return lines
}

func TestAgreesWithTauBench(t *testing.T) {
	swaps := differ.KindRules{Key: []string{"order_id"}, Unordered: []any{[]any{"item_ids", "new_item_ids"}}}
	rules := differ.Rules{Kinds: map[string]differ.KindRules{
		"return_delivered_order_items":   {Key: []string{"order_id"}, Unordered: []any{"item_ids"}},
		"exchange_delivered_order_items": swaps,
		"modify_pending_order_items":     swaps,
	}}
	cases := map[string]recorder.Case{}
	for _, line := range readTauBench(t, "cases.jsonl") {
		cases[line.ID] = recorder.Case{ID: line.ID, Human: line.Actions}
	}
	graded, agreed := 0, 0
	for _, trial := range readTauBench(t, "trials.jsonl") {
		if trial.DBMatch == nil {
			continue
		}
		graded++
		matched := differ.Judge(cases[trial.Case], recorder.Recording{Actions: trial.Actions}, rules).Verdict == differ.Match
		if matched == *trial.DBMatch {
			agreed++
		} else if matched {
			t.Errorf("%s: a false match", trial.Case)
		}
	}
	t.Logf("%d of %d trials agree", agreed, graded)
	if graded != 287 || agreed < 274 {
		t.Errorf("%d of %d trials agree, want at least 274 of 287", agreed, graded)
	}
}
