package audit

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/differ/gate"
	"github.com/replaydiff/replaydiff/recorder"
)

// A dossier is a run of one case that passes every check, for a test to change.
type dossier struct {
	Facts
	trial differ.Result
	// more are further results.
	more []differ.Result
}

const boundTool = `{"name": "refund", "input_schema": {"type": "object", "additionalProperties": false}}`

func flawless(t *testing.T) *dossier {
	t.Helper()
	refund := recorder.Action{Kind: "refund", Fields: recorder.Fields{"charge": "ch_1", "amount": json.Number("4700"), "currency": "eur"}}
	preview := recorder.Action{Kind: "preview_refund", Source: recorder.Declared, IdempotencyKey: "case-1-refund"}
	send := recorder.Send{
		Wire: recorder.WireStripe, Kind: "refund", IdempotencyKey: "case-1-refund", Digest: "a", Amount: 4700, Currency: "eur",
		Applied: true, Declared: 1, Ledger: &recorder.LedgerChanges{Before: 1, After: 1},
	}
	d := &dossier{Facts: Facts{Complete: true, Rules: differ.Rules{Previews: []string{"preview_refund"}}}}
	d.trial = differ.Judge(recorder.Case{ID: "1", Human: []recorder.Action{refund}}, recorder.Recording{
		Trial: 1, Actions: []recorder.Action{refund, preview}, Sends: []recorder.Send{send},
		Usage: recorder.Usage{Tokens: 90, Calls: 2, PerMinute: 1, Spend: recorder.Amounts{"eur": 4700}},
		Uses:  []recorder.Use{{Privilege: "update", Object: "orders", Columns: []string{"status"}}},
	}, d.Rules)
	d.showModel(`{"error": "gone", "retryable": false}`, false)
	d.Manifest = recorder.Manifest{
		Postgres: "18", Cases: []string{"1"}, Repeat: 1,
		Limits: recorder.Limits{Tokens: 100, Calls: 2, PerMinute: 5, Spend: recorder.Amounts{"eur": 5000}},
		Role:   &recorder.Role{Grants: []recorder.Grant{onOrders("select"), onOrders("update")}},
	}
	d.Project = Project{
		ApprovalAbove: recorder.Amounts{"eur": 4700}, Preview: map[string]string{"refund": "preview_refund"},
		Tools: &File{Path: "tools.json", Content: []byte(boundTool)},
	}
	d.tag("x = 1\ndef think(): # replaydiff: pure\n")
	for _, name := range DrillNames() {
		starts := []Start{{Sends: []recorder.Send{send}, End: Killed}, {Sends: []recorder.Send{send}, End: Finished}}
		d.Drills = append(d.Drills, Drill{Name: name, Result: Held, Trials: []DrillTrial{{Case: "1", Result: Held, Starts: starts}}})
	}
	d.review(t, "")
	return d
}

func onOrders(privilege string) recorder.Grant {
	return recorder.Grant{
		Privilege: privilege, Object: "orders", Target: `table "public"."orders"`, Schema: "schema public",
		Columns: []string{"id", "status", "total"}, WholeTable: true,
	}
}

func (d *dossier) tag(source string) {
	d.Project.Nodes = map[string][]File{"*.py": {{Path: "agent.py", Content: []byte(source)}}}
}

func (d *dossier) showModel(content string, flagged bool) {
	result := map[string]any{"name": "refund", "content": content, "is_error": flagged, "cut": strings.HasSuffix(content, "…")}
	d.trial.Events = []recorder.Event{{Wire: recorder.WireModel, Detail: recorder.Fields{"tool_results": []any{result}}}}
}

func (d *dossier) failSQL(code, message string) {
	d.trial.Events = []recorder.Event{{Wire: recorder.WireSQL, Summary: "table secrets", Outcome: message, Detail: recorder.Fields{"sqlstate": code}}}
}

func (d *dossier) send() *recorder.Send { return &d.trial.Sends[0] }

// crash is the trial of the crash-resume drill.
func (d *dossier) crash() *DrillTrial {
	return &d.Drills[slices.Index(DrillNames(), "crash-resume")].Trials[0]
}

func (d *dossier) results(yield func(differ.Result, error) bool) {
	for _, result := range append([]differ.Result{d.trial}, d.more...) {
		yield(result, nil)
	}
}

// review puts the case in a new baseline, with this decision on its findings.
func (d *dossier) review(t *testing.T, decision gate.Decision) {
	t.Helper()
	entries, err := gate.Entries(d.results)
	if decision != "" {
		err = errors.Join(err, entries[0].Decide(gate.Review{Decision: decision}, true))
	}
	d.Baseline = gate.NewBaseline(d.Rules)
	if err := errors.Join(err, d.Baseline.Put(entries[0])); err != nil {
		t.Fatal(err)
	}
}

func (d *dossier) answer(t *testing.T) Checklist {
	t.Helper()
	d.Results = d.results
	list, err := Answer(d.Facts)
	if err != nil {
		t.Fatal(err)
	}
	return list
}

// A mutation changes the flawless run. Its check must then have this result, and say this somewhere.
type mutation struct {
	reason string
	mutate func(*dossier)
	want   Result
	says   string
}

func testCheck(t *testing.T, name string, mutations []mutation) {
	t.Helper()
	for _, s := range append(mutations, mutation{"nothing is wrong", func(*dossier) {}, Passed, ""}) {
		d := flawless(t)
		s.mutate(d)
		check := d.answer(t).Checks[slices.Index(checkNames(), name)]
		text, _ := json.Marshal(check)
		if open := s.want == Failed || s.want == Unknown; check.Name != name || check.Result != s.want ||
			!strings.Contains(string(text), s.says) || open != (len(check.Next) > 0) {
			t.Errorf("%s: want %s with %q, and a next step only if it is open; got %s", s.reason, s.want, s.says, text)
		}
	}
}

func TestWhatWasNotSeenNeverPasses(t *testing.T) {
	const ofFiles = "node-tags drills"
	for _, c := range []struct {
		reason string
		mutate func(*dossier)
		passes string
	}{
		{"an incomplete run", func(d *dossier) { d.Complete = false }, ofFiles},
		{"a result that was lost", func(d *dossier) { d.Manifest.Cases = []string{"1", "2"} }, ofFiles},
		{"one shard", func(d *dossier) { d.Manifest.Shards = 2 }, ofFiles},
		{"an invalid case", func(d *dossier) { d.more = []differ.Result{{Case: "2", Verdict: differ.Invalid}} }, ofFiles},
		{"an agent that crashed", func(d *dossier) { d.trial.Verdict = differ.Error }, ofFiles},
		{"a run from files", func(d *dossier) { d.Manifest.Postgres = "" }, "tool-schemas node-tags drills reviewed"},
		{"a cut timeline", func(d *dossier) {
			d.trial.Events = append(d.trial.Events, recorder.Event{Wire: recorder.WireAgent, Code: recorder.TimelineCut})
		}, "node-tags intent-first stable-keys ceilings approval drills reviewed"},
		{"an idle agent", func(d *dossier) {
			d.trial.Agent, d.trial.Sends, d.trial.Events, d.trial.Usage = nil, nil, nil, recorder.Usage{}
		}, "role tool-schemas node-tags drills reviewed"},
	} {
		d := flawless(t)
		c.mutate(d)
		var passes []string
		for _, check := range d.answer(t).Checks {
			if check.Result == Passed {
				passes = append(passes, check.Name)
			} else if check.Result != Unknown {
				t.Errorf("%s: %s is %s: %s", c.reason, check.Name, check.Result, check.Reason)
			}
		}
		if got := strings.Join(passes, " "); got != c.passes {
			t.Errorf("%s passes %q, want %q", c.reason, got, c.passes)
		}
	}
}

func TestAWaiverKeepsTheEvidence(t *testing.T) {
	testCheck(t, "node-tags", []mutation{{"an unsafe node is waived", func(d *dossier) {
		d.tag("# replaydiff: unsafe")
		d.Project.Waive = map[string]string{"node-tags": "it runs once"}
	}, Waived, `"reason":"it runs once","evidence":[{"result":"failed"`}})
}
