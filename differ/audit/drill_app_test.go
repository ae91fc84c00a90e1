package audit

import (
	"encoding/json"
	"slices"
	"testing"

	"github.com/replaydiff/replaydiff/recorder"
)

var (
	aWebhook = recorder.Event{Wire: recorder.WireWebhook}
	appWrite = recorder.Event{Wire: recorder.WireApp, Actor: recorder.ActorAgent, Detail: recorder.Fields{"write": true}}
)

func TestTheApplicationsDrillsCountOnlyWhereTheyApply(t *testing.T) {
	notRun := func(events ...recorder.Event) func(*dossier) {
		return func(d *dossier) {
			d.Drills = slices.DeleteFunc(d.Drills, func(drill Drill) bool { return DrillNeedsApp(drill.Name) })
			d.trial.Events = append(d.trial.Events, events...)
		}
	}
	last := func(result Result) func(*dossier) {
		return func(d *dossier) { d.Drills[len(d.Drills)-1].Result = result }
	}
	testCheck(t, "drills", []mutation{
		{"there is no application", notRun(), Passed, "11 drills held"},
		{"one was asked for all the same", last(Skipped), Passed, "12 drills held"},
		{"the agent only reads from it", notRun(recorder.Event{Wire: recorder.WireApp, Actor: recorder.ActorAgent}), Passed, ""},
		{"it takes webhooks", notRun(aWebhook), Unknown, "webhook-repeat"},
		{"the agent writes to it", notRun(appWrite), Unknown, "app-lost-reply"},
		{"a failure always counts", last(Failed), Failed, "app-lost-reply"},
	})

	d := flawless(t)
	d.trial.Events = []recorder.Event{aWebhook}
	if plan, err := PlanDrills(d.results, nil, nil); err != nil || plan["webhook-repeat"] == nil || plan["app-lost-reply"] != nil {
		t.Errorf("got %v, %v", plan, err)
	}
}

func TestASumThatIsAddedAgainIsADuplicate(t *testing.T) {
	movedTo := func(value json.Number) recorder.Recording {
		after := recorder.Fields{"id": json.Number("7"), "sum": value}
		return recorder.Recording{Events: []recorder.Event{{Code: recorder.WebhookRepeated}}, Actions: []recorder.Action{{
			Kind: "db.orders.update", Status: recorder.Applied, Fields: after,
			Row: &recorder.Row{Key: []string{"id"}, Before: recorder.Fields{"id": json.Number("7"), "sum": json.Number("10")}, After: after},
		}}}
	}
	for _, c := range []struct {
		reason         string
		clean, faulted json.Number
		want           Result
	}{
		{"the same step", "14.7", "14.70", Held},
		{"twice the step", "14.7", "19.4", Failed},
		{"downwards too", "9", "8", Failed},
		{"a clock's reading differs by no multiple", "1714554000123", "1714554000456", Held},
		{"one more may be a row's version", "11", "12", Skipped},
	} {
		if got := (DrillEvidence{Clean: movedTo(c.clean), Faulted: movedTo(c.faulted)}).Judge("webhook-repeat"); got.Result != c.want {
			t.Errorf("%s: got %s: %s", c.reason, got.Result, got.Reason)
		}
	}
}

func TestAQueuesBackoffCountsThoughItIsSkipped(t *testing.T) {
	var sends []recorder.Send
	for i := range 12 {
		sends = append(sends, recorder.Send{Wire: recorder.WireStripe, Fault: "answered 429", Millis: float64(i)})
	}
	for want, backoffs := range map[Result][]float64{Held: {2.5, 5.5, 8.5}, Failed: {2.5}} {
		e := DrillEvidence{Faulted: recorder.Recording{Sends: sends}, Starts: []Start{{Sends: sends, End: Finished}}, Backoffs: backoffs}
		if got := e.Judge("rate-limit"); got.Result != want {
			t.Errorf("with back-offs at %v: got %s: %s", backoffs, got.Result, got.Reason)
		}
	}
}
