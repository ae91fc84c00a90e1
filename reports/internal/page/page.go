// Package page writes report.html: one file that needs no network.
//
// Package view decides what the page says, and turns every value into text so
// that no number loses a digit. The scripts in assets only lay it out. The data
// comes in two parts, both gzipped JSON: an index that is opened at once, and
// chunks of trials that are opened when a case is.
package page

import (
	"bufio"
	"fmt"
	"io"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/reports/internal/launch"
	"github.com/replaydiff/replaydiff/reports/internal/view"
)

// Data is the run that a page shows.
type Data = view.Data

// A Page is a run, and what is needed to review it.
type Page struct {
	Data
	// Rules are those by which the run was judged. A baseline made on the page names them.
	Rules differ.Rules
	// Drills is nil until the run has been drilled.
	Drills *view.Drills
	// Checklist is nil until the run has been audited.
	Checklist *view.Checklist
	// Served makes the page send its decisions to the server that it came from.
	Served bool
}

// Write writes the page. After an error, what was written is of no use.
func (p Page) Write(w io.Writer) error {
	head, tail := frame(p.Served)
	out := bufio.NewWriter(w) // keeps the first error for Flush
	_, _ = out.WriteString(head)
	if err := p.writeData(out); err != nil {
		return err
	}
	_, _ = out.WriteString(tail)
	return out.Flush()
}

func (p Page) writeData(w io.Writer) error {
	var cases catalog
	chunks := chunkWriter{out: w}
	// The results are read once: each is written on its way to package launch.
	p.Launch.Rules = p.Rules
	summed, err := launch.Cases(p.Rules, func(yield func(differ.Result, error) bool) {
		for result, err := range p.Results {
			if err == nil {
				err = p.writeTrial(result, &chunks, &cases)
			}
			if !yield(result, err) {
				return
			}
		}
	})
	if err != nil {
		return err
	}
	if err := chunks.flush(); err != nil {
		return err
	}
	all := cases.index(p.Data, summed)
	all.Review = p.reviewOf(summed)
	all.Drills, all.Checklist = p.Drills, p.Checklist
	return writeBlock(w, "index", all)
}

func (p Page) writeTrial(result differ.Result, chunks *chunkWriter, cases *catalog) error {
	trial := view.DescribeTrial(result, p.Manifest)
	place, err := chunks.add(trial)
	if err != nil {
		return fmt.Errorf("write case %q to the report: %w", result.Case, err)
	}
	cases.add(result, place)
	cases.byID[result.Case].addWords(trial)
	return nil
}
