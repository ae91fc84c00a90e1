package reports

import (
	"io"

	"github.com/replaydiff/replaydiff/reports/internal/page"
)

// WritePage writes the HTML report. A served page saves its decisions through
// package review; any other keeps them in the browser.
func (r *Run) WritePage(w io.Writer, served bool) error {
	drills, err := r.drillsView()
	if err != nil {
		return err
	}
	checklist, err := r.checklistView()
	if err != nil {
		return err
	}
	return page.Page{Data: r.data(), Rules: r.Rules, Drills: drills, Checklist: checklist, Served: served}.Write(w)
}
