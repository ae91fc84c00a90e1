package view

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/recorder"
)

// timelineOf reads events such as "agent app POST 202 3": the actor, the wire, a name, the outcome and, for a call to the shop, its last line.
func timelineOf(lines string) (events []recorder.Event) {
	for i, line := range strings.Split(lines, ", ") {
		words := append(strings.Fields(line), "", "")
		events = append(events, recorder.Event{
			Millis: float64(i), Actor: strings.Trim(words[0], "-"), Wire: recorder.Wire(words[1]), Summary: words[2],
			Outcome: words[3], Failed: strings.HasPrefix(words[3], "4"),
			Detail: recorder.Fields{"write": strings.HasPrefix(words[2], "POST"), "process": "shop", "end_ms": json.Number(words[4])},
		})
	}
	return events
}

func TestTheApplicationsWorkIsFoldedBeneathItsCause(t *testing.T) {
	for _, c := range []struct{ reason, events, want string }{
		{"with no application nothing is folded", "- sql a, - stripe POST 200, - mail c", "a[] POST[] c[]"},
		{"work during a call is its own", "agent app GET 200 1, shop sql a, agent app POST 409 3, shop sql b", "GET[a] POST[b]"},
		{
			"a job belongs to the call that was accepted, not to a poll or a later write",
			"agent app POST1 202 0, agent app POST2 200 1, agent app GET 200 5, shop sql a, worker sql b, shop stripe POST3 200",
			"POST1[b POST3] POST2[] GET[a]",
		},
		{
			"a webhook, and the mail that follows it, belong to the write that made it",
			"agent stripe POST1 200, agent app POST2 200 1, stripe webhook w 200 3, shop sql a, worker mail m", "POST1[w a m] POST2[]",
		},
		{"nothing is lost before the first call", "worker sql a, agent app GET 200 1", "The application's own work[a] GET[]"},
	} {
		var got []string
		for _, step := range describeTimeline(timelineOf(c.events)) {
			var caused []string
			for _, e := range step.Caused {
				caused = append(caused, e.Summary)
			}
			got = append(got, fmt.Sprint(step.Summary, caused))
		}
		if got := strings.Join(got, " "); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", c.reason, got, c.want)
		}
	}
}

func TestAFailedWebhookStandsBesideWhatIsMissing(t *testing.T) {
	result := differ.Result{
		Findings: []differ.Finding{{Code: differ.Extra}, {Code: differ.Missing}},
		Events:   timelineOf("agent app POST 202 0, stripe webhook retried 400, stripe webhook charge.refunded 400"),
	}
	result.Events[2].Code = recorder.WebhookFailed
	trial := DescribeTrial(result, recorder.Manifest{})
	if extra, missing := trial.Findings[0].Hints, trial.Findings[1].Hints; len(extra) != 0 || len(missing) != 1 {
		t.Errorf("got %q and %q", extra, missing)
	}
	if got := trial.Events[0].Tally; got != "2 webhook (2 failed)" {
		t.Errorf("the folded line reads %q", got)
	}
}
