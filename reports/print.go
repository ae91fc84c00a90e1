package reports

import (
	"io"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/reports/internal/console"
	"github.com/replaydiff/replaydiff/reports/internal/view"
)

// Print writes the run's summary for people. It uses colour only if w is a terminal.
func (r *Run) Print(w io.Writer) error {
	digest, err := r.digest()
	if err != nil {
		return err
	}
	return console.Summary(w, digest, r.path(pageFile))
}

// PrintCase writes one result in full, in the same way.
func PrintCase(w io.Writer, result differ.Result) error {
	return console.Case(w, result.Case, view.DescribeTrial(result, recorder.Manifest{}))
}
