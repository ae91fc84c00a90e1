package groups_test

import (
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/reports/internal/groups"
)

func finding(severity differ.Severity, code recorder.Code, kind, field string) differ.Finding {
	return differ.Finding{Severity: severity, Code: code, Kind: kind, Field: field, Message: "to ann@example.com"}
}

var (
	wrongCustomer = finding(differ.Critical, differ.WrongTarget, "refund", "customer")
	extraRefund   = finding(differ.Critical, differ.Extra, "refund", "")
	extraUpdate   = finding(differ.Major, differ.Extra, "db.shop.orders.update", "")
	missingMail   = finding(differ.Major, differ.Missing, "email", "")
	reverted      = finding(differ.Note, differ.Reverted, "db.orders.update", "")
)

func differs(id string, findings ...differ.Finding) differ.Result {
	return differ.Result{Case: id, Verdict: differ.Differs, Findings: findings}
}

func misdirected(id string, cents int64) differ.Result {
	result := differs(id, wrongCustomer)
	result.Overpaid, result.Underpaid = recorder.Amounts{"eur": cents}, recorder.Amounts{"eur": cents}
	return result
}

func collect(results []differ.Result) []groups.Group {
	var collector groups.Collector
	for _, result := range results {
		collector.Add(result)
	}
	return collector.Groups()
}

func TestGroups(t *testing.T) {
	tests := []struct {
		reason  string
		results []differ.Result
		want    []string
	}{
		{
			reason:  "a match needs no reading",
			results: []differ.Result{{Case: "1", Verdict: differ.Match, Findings: []differ.Finding{reverted}}},
		},
		{
			reason:  "money sent to the wrong customer is at stake once, though both over- and underpaid",
			results: []differ.Result{misdirected("1", 4700), misdirected("2", 4700)},
			want:    []string{"Refunded a different customer: 2 cases, EUR 94.00"},
		},
		{
			reason:  "trials repeat one case, so neither it nor its money adds up",
			results: []differ.Result{misdirected("1", 4700), misdirected("1", 500)},
			want:    []string{"Refunded a different customer: 1 case, EUR 47.00"},
		},
		{
			reason:  "notes, repeats and order are no part of a shape",
			results: []differ.Result{differs("1", extraRefund, extraUpdate), differs("2", extraUpdate, extraRefund, extraRefund, reverted)},
			want:    []string{"Refunded where the human did not: 2 cases"},
		},
		{
			reason:  "two shapes with the same worst finding must not read the same",
			results: []differ.Result{differs("1", extraRefund), differs("2", extraRefund), differs("3", extraRefund, extraUpdate)},
			want: []string{
				"Refunded where the human did not: 2 cases",
				"Refunded where the human did not, and updated shop.orders where the human did not: 1 case",
			},
		},
		{
			reason: "a key or a position within a field is data, and stays out of the title",
			results: []differ.Result{
				differs("1", finding(differ.Major, differ.WrongValue, "share", "people.ann@example.com")),
				differs("2", finding(differ.Major, differ.WrongValue, "share", "people.0.name")),
			},
			want: []string{"Called share with a different people: 2 cases"},
		},
		{
			reason: "one critical case comes before many major ones, and what was not judged before what differs",
			results: []differ.Result{
				{Case: "1", Verdict: differ.Escalated},
				differs("2", missingMail),
				differs("3", missingMail),
				{Case: "4", Verdict: differ.Error, Findings: []differ.Finding{missingMail, finding(differ.Major, recorder.Timeout, "", "")}},
				{Case: "5", Verdict: differ.Invalid, Findings: []differ.Finding{finding(differ.Major, recorder.Leak, "refund", "")}},
				differs("6", extraRefund),
			},
			want: []string{
				"Refunded where the human did not: 1 case",
				"Not replayed, as the human's answer was still visible: 1 case",
				"Ran out of time: 1 case",
				"Did not send a mail where the human did: 2 cases",
				"Handed off a case that the human handled: 1 case",
			},
		},
	}
	for _, test := range tests {
		t.Run(test.reason, func(t *testing.T) {
			found := collect(test.results)
			var got []string
			for _, group := range found {
				got = append(got, group.String())
			}
			if diff := cmp.Diff(test.want, got); diff != "" {
				t.Errorf("groups (-want +got):\n%s", diff)
			}
			slices.Reverse(test.results)
			if diff := cmp.Diff(found, collect(test.results)); diff != "" {
				t.Errorf("the order of the results changed the groups:\n%s", diff)
			}
		})
	}
}

func TestCasesAreInNumericOrder(t *testing.T) {
	group := collect([]differ.Result{differs("100", missingMail), differs("99", missingMail)})[0]
	if want := []string{"99", "100"}; !slices.Equal(group.Cases, want) {
		t.Errorf("cases = %q, want %q", group.Cases, want)
	}
}
