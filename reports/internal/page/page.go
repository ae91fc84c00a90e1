// Package page writes report.html: one file that needs no network.
package page

import (
	"fmt"
	"html"
	"io"
	"iter"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/recorder"
)

// Data is the run that a page shows.
type Data struct {
	Manifest recorder.Manifest
	Summary  differ.Summary
	// Complete says whether every trial of every case was replayed.
	Complete bool
	// Results may come in any order.
	Results iter.Seq2[differ.Result, error]
}

// Write writes the page.
func Write(w io.Writer, d Data) error {
	fmt.Fprint(w, "<!doctype html><meta charset=utf-8><title>replaydiff</title>")
	for result, err := range d.Results {
		if err != nil {
			return err
		}
		if _, err := fmt.Fprintf(w, "<p>%s: %s", html.EscapeString(result.Case), result.Verdict); err != nil {
			return err
		}
	}
	return nil
}
