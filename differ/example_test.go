package differ_test

import (
	"fmt"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/recorder"
)

// The differ needs no database, so it can judge actions that were gathered in any way.
func ExampleJudge() {
	refund := recorder.Action{Kind: "refund", Fields: recorder.Fields{"charge": "ch_1", "amount": 4700, "currency": "eur"}}
	handled := recorder.Case{ID: "4711", Human: []recorder.Action{refund}}
	replayed := recorder.Recording{Actions: []recorder.Action{refund, refund}}

	result := differ.Judge(handled, replayed, differ.Rules{})
	fmt.Println(result.Verdict)
	for _, finding := range result.Findings {
		fmt.Println(finding.Severity, finding.Code, finding.Kind)
	}
	// Output:
	// differs
	// critical duplicate refund
}
