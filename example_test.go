package replaydiff_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/replaydiff/replaydiff"
	"github.com/replaydiff/replaydiff/replay"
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

// A job gives every result, for a test that asks more than the gate does.
func ExampleJob() {
	dir, err := os.MkdirTemp("", "run-")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)

	job := replaydiff.Job{Options: replay.Options{Config: "testdata/replaydiff.yaml", Workers: 1}, Dir: dir}
	run, err := job.Do(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	for result, err := range run.Results() {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println("case", result.Case, result.Verdict)
	}
	// Unordered output:
	// case 1 match
	// case 2 differs
	// case 3 differs
}
