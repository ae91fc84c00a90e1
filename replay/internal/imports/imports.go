// Package imports turns exported files into tables, and stops where it would have to guess.
//
// A file is streamed twice. The first pass finds its columns and how it spells
// numbers and dates; the second converts the rows.
package imports

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"
	_ "time/tzdata" // small CI images have no zone files

	"github.com/replaydiff/replaydiff/internal/usererr"
	"github.com/replaydiff/replaydiff/replay/internal/config"
)

// A File is an import that has been surveyed.
type File struct {
	name        string
	settings    config.Import
	eachRow     rowReader
	columns     []*column
	margin      int            // how many columns on the left have neither a header nor a value
	uses        map[string]int // of each name among the columns
	zone        *time.Location // nil unless the settings name one
	conventions conventions    // of all columns together

	warnings []string
	warned   map[string]bool
}

// A rowReader passes each row of a file to visit, with its cells in the order of the file's columns.
type rowReader func(visit func(row) error) error

type row struct {
	line  int
	cells []cell
}

type cell struct {
	text string
	// number marks what the file stores as a number, whose point is never a thousands mark.
	number bool
}

// Open reads a file through once. The name is that of its table.
func Open(name string, settings config.Import) (*File, error) {
	f := &File{name: name, settings: settings, uses: map[string]int{}, warned: map[string]bool{}}
	if err := f.open(); err != nil {
		return nil, f.explain(err)
	}
	return f, nil
}

func (f *File) open() (err error) {
	if zone := f.settings.Timezone; zone != "" {
		if f.zone, err = time.LoadLocation(zone); err != nil || zone == "Local" {
			return usererr.New("there is no time zone %q", zone).Fix("Set timezone to a name such as Europe/Amsterdam")
		}
	}
	if f.eachRow, err = f.detect(); err != nil {
		return err
	}
	rows := 0
	err = f.eachRow(func(r row) error {
		rows++
		f.margin = min(f.margin, r.indent())
		for i, c := range r.cells {
			f.survey(f.columns[i], r.line, c)
		}
		return nil
	})
	if err != nil {
		return err
	}
	if rows == 0 {
		f.warn("rows", 0, "the file has no rows")
	}
	return f.checkTypes()
}

func (f *File) checkTypes() error {
	for _, name := range slices.Sorted(maps.Keys(f.settings.Types)) {
		if !slices.ContainsFunc(f.columns, func(c *column) bool { return c.answersTo(name) }) {
			return usererr.New("types names the column %q, and the file has only %s", name, strings.Join(f.names(), ", ")).
				Fix("Correct the name; if the columns were misread, set header_line or separator")
		}
	}
	return nil
}

// rows passes on each row as text that Postgres reads in one way only; "" is null.
// Times that name no zone are in fallback, unless the settings or their header name one.
func (f *File) rows(fallback string, visit func([]string) error) error {
	values := make([]string, len(f.columns))
	return f.explain(f.eachRow(func(r row) (err error) {
		clear(values)
		for i, c := range r.cells {
			if values[i], err = f.convert(f.columns[i], c, fallback); err != nil {
				return &positionError{r.line, fmt.Sprintf("column %d (%s)", i+1, f.columns[i].name), err}
			}
		}
		return visit(values[f.margin:])
	}))
}

// A positionError is an error at a place in the file.
type positionError struct {
	line   int
	column string
	cause  error
}

func (e *positionError) Error() string { return e.cause.Error() }
func (e *positionError) Unwrap() error { return e.cause }

// errorAt takes 0 for no column.
func errorAt(line, column int, cause error) error {
	at := &positionError{line: line, cause: cause}
	if column > 0 {
		at.column = fmt.Sprintf("column %d", column)
	}
	return at
}

// explain puts the import and the place before an error.
func (f *File) explain(err error) error {
	if err == nil {
		return nil
	}
	at, _ := errors.AsType[*positionError](err)
	at = cmp.Or(at, &positionError{})
	if at.column != "" {
		return fmt.Errorf("%s: %s: %w", f.place(f.settings.File, at.line), at.column, err)
	}
	return fmt.Errorf("%s: %w", f.place(f.settings.File, at.line), err)
}

func (f *File) place(path string, line int) string {
	if line > 0 {
		return fmt.Sprintf("imports.%s: %s:%d", f.name, path, line)
	}
	return fmt.Sprintf("imports.%s: %s", f.name, path)
}

// warn keeps the first warning on each topic. Warnings reach reports, so they quote no value.
func (f *File) warn(topic string, line int, format string, args ...any) {
	if !f.warned[topic] {
		f.warned[topic] = true
		f.warnings = append(f.warnings, f.place(filepath.Base(f.settings.File), line)+": "+fmt.Sprintf(format, args...))
	}
}
