package imports

import (
	"slices"

	"github.com/replaydiff/replaydiff/internal/usererr"
)

// findHeader passes over titles and notes. The header is the row that has the
// typed columns, or else the first that fills most of the table's width.
func (f *File) findHeader(grid rowReader) (row, error) {
	rows, err := f.top(grid)
	switch line := f.settings.HeaderLine; {
	case err != nil:
		return row{}, err
	case line > 0 && (len(rows) == 0 || rows[0].line != line):
		return row{}, errorAt(line, 0, usererr.New("no row starts on this line").Fix("Set header_line to the line that names the columns"))
	case line > 0:
		return rows[0], nil
	case len(rows) == 0:
		return row{}, errEmpty
	}
	width := tableWidth(rows)
	fillsMost := func(r row) bool { return len(r.texts())*2 > width }
	at := slices.IndexFunc(rows, func(r row) bool { return fillsMost(r) && f.hasTypedColumns(r) })
	if at < 0 {
		at = max(slices.IndexFunc(rows, fillsMost), 0)
		if err := checkHeader(rows[at], rows[at+1:]); err != nil {
			return row{}, err
		}
	}
	if at > 0 {
		f.warn("header", rows[at].line, "this line was read as the header, and what is above it was left out; set header_line to confirm that")
	}
	return rows[at], nil
}

// tableWidth is the greatest number of values that two rows reach, so that one broken row does not count.
func tableWidth(rows []row) int {
	var widths []int
	for _, r := range rows {
		widths = append(widths, len(r.texts()))
	}
	slices.Sort(widths)
	return widths[max(len(widths)-2, 0)]
}

func (f *File) hasTypedColumns(r row) bool {
	for name := range f.settings.Types {
		if !slices.ContainsFunc(r.cells, func(c cell) bool { return snakeCase(c.text) == snakeCase(name) }) {
			return false
		}
	}
	return len(f.settings.Types) > 0
}

// checkHeader objects to a header that looks like data, or that has a likelier one below it.
func checkHeader(header row, below []row) error {
	if !header.isLabels() {
		return errorAt(header.line, 0, usererr.New("this line should name the columns, but holds a number or a date").
			Fix("Add a header, or set header_line to the line that is one"))
	}
	for _, r := range below {
		if !r.isLabels() {
			break
		}
		if len(r.texts()) > len(header.texts()) && len(header.cells) >= r.width() {
			return errorAt(header.line, 0, usererr.New("either this line or line %d names the columns", r.line).
				Fix("Set header_line to the one that does"))
		}
	}
	return nil
}

func (r row) isLabels() bool {
	return !slices.ContainsFunc(r.texts(), func(text string) bool {
		_, notDate := splitTime(text)
		return isNumber(text) || notDate == nil
	})
}
