package reports_test

import (
	"fmt"
	"log"

	"github.com/replaydiff/replaydiff/reports"
)

// A run folder opens whichever release wrote it.
func ExampleOpen() {
	run, err := reports.Open("../testdata/format1/run")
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
	// case 2 differs
	// case 1 match
	// case 3 match
}
