package reports

import (
	"io"

	"github.com/replaydiff/replaydiff/reports/internal/page"
	"github.com/replaydiff/replaydiff/reports/internal/view"
)

// WritePage writes the HTML report. A served page saves its decisions through
// package review; any other keeps them in the browser.
func (r *Run) WritePage(w io.Writer, served bool) error {
	data, err := r.data()
	if err != nil {
		return err
	}
	drills, checklist := view.SafeguardsOf(data, r.Dir)
	return page.Page{Data: data, Rules: r.Rules, Drills: drills, Checklist: checklist, Served: served}.Write(w)
}
