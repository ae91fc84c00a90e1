package imports

import (
	"errors"
	"slices"
	"strings"

	"github.com/replaydiff/replaydiff/internal/usererr"
)

// table turns a grid into the rows below its header. In a padded grid every row spells out its empty cells.
func (f *File) table(grid rowReader, padded bool) (rowReader, error) {
	header, err := f.findHeader(grid)
	if err != nil {
		return nil, err
	}
	f.margin = header.indent()
	for _, label := range header.cells[:header.width()] {
		if err := f.addColumn(label.text); err != nil {
			return nil, err
		}
	}
	return func(visit func(row) error) error {
		var total *row // held back until it turns out not to be the last
		err := grid(func(r row) error {
			if r.line <= header.line || slices.Contains(f.settings.SkipLines, r.line) || r.repeats(header) || r.isRule() {
				return nil
			}
			if total != nil {
				if err := visit(*total); err != nil {
					return err
				}
			}
			if err := f.fit(&r, padded); err != nil {
				return err
			}
			if total = nil; r.isTotal() {
				total = &r
				return nil
			}
			return visit(r)
		})
		if err == nil && total != nil {
			f.warn("total", total.line, "the last row holds totals and was left out")
		}
		return err
	}, nil
}

func (f *File) fit(r *row, padded bool) error {
	switch columns := len(f.columns); {
	case r.width() > columns:
		return errorAt(r.line, r.width(), usererr.New("the row has a value here, and the header names only %d columns", columns).
			Fix("Put quotes around values that hold the separator, or set header_line, separator or skip_lines"))
	case len(r.cells) > columns:
		r.cells = r.cells[:columns]
	case len(r.cells) < columns && padded:
		f.warn("short", r.line, "this is the first row with fewer values than the header; the rest were read as empty")
	}
	return nil
}

// width is the position of the last value.
func (r row) width() int {
	width := len(r.cells)
	for width > 0 && r.cells[width-1].text == "" {
		width--
	}
	return width
}

// indent is the number of empty cells before the first value.
func (r row) indent() int {
	return max(0, slices.IndexFunc(r.cells, func(c cell) bool { return c.text != "" }))
}

func (r row) texts() (filled []string) {
	for _, c := range r.cells {
		if c.text != "" {
			filled = append(filled, c.text)
		}
	}
	return filled
}

// repeats is true of the header again, as in exports that were joined.
func (r row) repeats(header row) bool {
	alike := func(a, b cell) bool { return strings.EqualFold(a.text, b.text) }
	return slices.EqualFunc(r.cells[:r.width()], header.cells[:header.width()], alike)
}

// isRule is true of a row that has only dashes, or that closes a Markdown code block.
func (r row) isRule() bool {
	return !slices.ContainsFunc(r.cells, func(c cell) bool { return strings.Trim(c.text, "-–—`") != "" })
}

var totalLabels = []string{"total", "totals", "grand total", "sum", "totaal", "summe", "gesamt", "totale"}

func (r row) isTotal() bool {
	labelled := false
	for _, c := range r.cells {
		switch {
		case c.text == "" || isNumber(c.text):
		case !labelled && slices.Contains(totalLabels, strings.ToLower(strings.TrimSuffix(c.text, ":"))):
			labelled = true
		default:
			return false
		}
	}
	return labelled
}

var errEnough = errors.New("enough rows")

// top returns the first rows, among which the header must be.
func (f *File) top(grid rowReader) (rows []row, err error) {
	const most = 50
	err = grid(func(r row) error {
		if r.line >= f.settings.HeaderLine && !slices.Contains(f.settings.SkipLines, r.line) {
			rows = append(rows, r)
		}
		if len(rows) == most {
			return errEnough
		}
		return nil
	})
	if errors.Is(err, errEnough) {
		err = nil
	}
	return rows, err
}
