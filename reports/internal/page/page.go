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

	"github.com/replaydiff/replaydiff/reports/internal/view"
)

// Data is the run that a page shows.
type Data = view.Data

// Write writes the page. After an error, what was written is of no use.
func Write(w io.Writer, d Data) error {
	frame, err := loadFrame()
	if err != nil {
		return fmt.Errorf("assemble the report's page: %w", err)
	}
	out := bufio.NewWriter(w) // keeps the first error for Flush
	out.WriteString(frame.head)
	if err := writeData(out, d); err != nil {
		return err
	}
	out.WriteString(frame.tail)
	return out.Flush()
}

func writeData(w io.Writer, d Data) error {
	var cases catalog
	chunks := chunkWriter{out: w}
	for result, err := range d.Results {
		if err != nil {
			return err
		}
		place, err := chunks.add(view.DescribeTrial(result, d.Manifest))
		if err != nil {
			return fmt.Errorf("write case %q to the report: %w", result.Case, err)
		}
		cases.add(result, place)
	}
	if err := chunks.flush(); err != nil {
		return err
	}
	return writeBlock(w, "index", cases.index(d))
}
