package view

import (
	"encoding/json"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/recorder"
)

func TestPairFields(t *testing.T) {
	type fields = recorder.Fields
	tests := []struct {
		reason, kind, differing string
		human, agent, after     fields
		want                    []Field
	}{
		{
			reason: "the yen has no decimals", kind: "refund", differing: "amount",
			human: fields{"amount": json.Number("1200"), "currency": "jpy"},
			agent: fields{"amount": json.Number("120000"), "currency": "jpy"},
			want: []Field{
				{Name: "amount", Human: "JPY 1,200", Agent: "JPY 120,000", Differs: true},
				{Name: "currency", Human: "jpy", Agent: "jpy"},
			},
		},
		{
			reason: "a table's amount may be in any unit", kind: "db.payouts.insert",
			human: fields{"amount": json.Number("47")}, agent: fields{"amount": json.Number("47.00")},
			want: []Field{{Name: "amount", Human: "47", Agent: "47.00"}},
		},
		{
			reason: "only the nested field that differs is marked", kind: "ship", differing: "address.zip",
			human: fields{"address": map[string]any{"zip": "1011", "zipper": nil}},
			agent: fields{"address": map[string]any{"zip": "", "zipper": true}},
			want: []Field{
				{Name: "address.zip", Human: "1011", Agent: `""`, Differs: true},
				{Name: "address.zipper", Human: "null", Agent: "true"},
			},
		},
		{
			reason: "an update is judged by the row that the agent left", kind: "db.orders.update", differing: "status",
			human: fields{"status": "refunded"}, after: fields{"status": "delivered", "note": "x"},
			want: []Field{{Name: "status", Human: "refunded", Agent: "delivered", Differs: true}},
		},
	}
	for _, test := range tests {
		t.Run(test.reason, func(t *testing.T) {
			result := differ.Result{
				Human:    []recorder.Action{{Kind: test.kind, Fields: test.human}},
				Agent:    []recorder.Action{{Kind: test.kind, Fields: test.agent, Row: &recorder.Row{After: test.after}}},
				Findings: []differ.Finding{{Field: test.differing}},
			}
			if diff := cmp.Diff(test.want, describePair(result, differ.Pair{Findings: []int{0}}).Fields); diff != "" {
				t.Errorf("fields (-want +got):\n%s", diff)
			}
		})
	}
}

func TestDetectedLanguagesAreShown(t *testing.T) {
	mail := []recorder.Action{{Kind: "email"}}
	finding := differ.Finding{Code: differ.WrongLanguage, Field: "language", Human: "vi", Agent: "nl"}
	got := describePair(differ.Result{Human: mail, Agent: mail, Findings: []differ.Finding{finding}}, differ.Pair{Findings: []int{0}})
	if diff := cmp.Diff([]Field{{Name: "language", Human: "vi", Agent: "nl", Differs: true}}, got.Fields); diff != "" {
		t.Errorf("fields (-want +got):\n%s", diff)
	}
}
