package reports

import (
	"fmt"
	"io"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/reports/internal/groups"
)

// Print writes the run's summary for a terminal.
func (r *Run) Print(w io.Writer) error {
	var c groups.Collector
	for result, err := range r.Results() {
		if err != nil {
			return err
		}
		c.Add(result)
	}
	fmt.Fprintln(w, r.Summary.Verdicts)
	for _, g := range c.Groups() {
		fmt.Fprintln(w, g, g.Cases)
	}
	return nil
}

// PrintCase writes one result for a terminal.
func PrintCase(w io.Writer, result differ.Result) error { return writeResult(w, result) }
