package replaydiff_test

import (
	"context"
	"fmt"
	"log"

	"github.com/replaydiff/replaydiff"
)

// The sample's agent has one reviewed bug, and the baseline knows it. In a test, end with:
//
//	if err := outcome.Err(); err != nil {
//		t.Fatal(err)
//	}
func ExampleGate() {
	outcome, err := replaydiff.Gate(context.Background(), "testdata/replaydiff.yaml", "testdata/baseline.json", replaydiff.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(outcome.Status, "on", outcome.Cases, "cases")
	for _, bug := range outcome.KnownBugs {
		fmt.Println("known bug:", bug)
	}
	// Output:
	// passed on 2 cases
	// known bug: case 2: wrong_value (label name)
}
