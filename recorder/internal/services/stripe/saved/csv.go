package saved

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"github.com/replaydiff/replaydiff/internal/text"
	"github.com/replaydiff/replaydiff/internal/usererr"
)

// maxTitleLines is how far down the header may stand.
const maxTitleLines = 10

// A sheet is an export whose header has been found.
type sheet struct {
	export    *export
	separator rune
	// columns has each column's position, by its name as [columnName] gives it.
	columns map[string]int
	header  []string
	// line is that of the header, from 1.
	line  int
	order dateOrder
}

// columnName gives "Created date (UTC)" and created_date_utc one spelling.
func columnName(title string) string {
	name := strings.Trim(text.Snake(strings.ToLower(strings.NewReplacer("(", " ", ")", " ").Replace(title))), "_")
	return strings.ReplaceAll(strings.TrimSuffix(name, "_utc"), "_", "")
}

func newCSV(r io.Reader, separator rune) *csv.Reader {
	reader := csv.NewReader(r)
	reader.Comma, reader.FieldsPerRecord, reader.TrimLeadingSpace = separator, -1, separator != '\t'
	return reader
}

// findHeader tries each of the first lines with each separator.
func findHeader(head []byte) *sheet {
	lines := bytes.SplitN(head, []byte("\n"), maxTitleLines+1)
	for i, line := range lines[:min(len(lines), maxTitleLines)] {
		for _, separator := range ",;\t|" {
			header, _ := newCSV(bytes.NewReader(line), separator).Read() // what is not CSV is no header
			s := &sheet{separator: separator, columns: map[string]int{}, header: header, line: i + 1}
			for position, title := range slices.Backward(header) {
				s.columns[columnName(title)] = position
			}
			if at := slices.IndexFunc(exports, s.fits); at >= 0 {
				s.export = &exports[at]
				return s
			}
		}
	}
	return nil
}

func (s *sheet) fits(e export) bool {
	has := func(name string) bool { _, ok := s.columns[name]; return ok }
	return !slices.ContainsFunc(e.knownBy, func(names string) bool { return !slices.ContainsFunc(strings.Split(names, "|"), has) })
}

func readCSV(r *bufio.Reader, head []byte, take sink) error {
	var in io.Reader = r
	if !bytes.Contains(head, []byte("\n")) { // as old Macs end lines
		head, in = bytes.ReplaceAll(head, []byte("\r"), []byte("\n")), lineFeeds{r}
	}
	s := findHeader(head)
	if s == nil {
		return unknown("it is neither JSON nor an export of payments, refunds, disputes, customers, subscriptions, invoices or the balance")
	}
	body := bufio.NewReader(in)
	for range s.line {
		if _, err := body.ReadBytes('\n'); err != nil {
			return nil //nolint:nilerr // a header and no rows
		}
	}
	return s.readRows(newCSV(body, s.separator), take)
}

type lineFeeds struct{ io.Reader }

func (l lineFeeds) Read(p []byte) (int, error) {
	n, err := l.Reader.Read(p)
	copy(p, bytes.ReplaceAll(p[:n], []byte("\r"), []byte("\n")))
	return n, err
}

func (s *sheet) readRows(reader *csv.Reader, take sink) error {
	var waiting []*row // for a date that tells whether the day or the month comes first
	for {
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			break
		} else if broken, ok := errors.AsType[*csv.ParseError](err); ok {
			return usererr.New("line %d: %w", broken.StartLine+s.line, broken.Err).Fix("Export it again, and leave it as it is.")
		} else if err != nil {
			return err
		}
		for i, cell := range cells {
			if !utf8.ValidString(cell) { // Excel's Western encoding
				cells[i], _ = charmap.Windows1252.NewDecoder().String(cell) // it takes any byte
			}
		}
		line, _ := reader.FieldPos(0)
		r := &row{sheet: s, cells: cells, line: line + s.line}
		if err := r.emit(take); errors.Is(err, errDayOrMonth) {
			waiting = append(waiting, r)
		} else if err != nil {
			return err
		}
	}
	for _, r := range waiting {
		if err := r.emit(take); err != nil {
			return err
		}
	}
	return nil
}

// A row keeps the first fault that it meets, so that an export's reading needs no checks.
type row struct {
	*sheet
	cells []string
	line  int
	err   error
}

func (r *row) emit(take sink) error {
	id := r.text("id|disputeid|balancetransactionid")
	if filled := slices.DeleteFunc(slices.Clone(r.cells), func(cell string) bool { return strings.TrimSpace(cell) == "" }); len(filled) <= 1 &&
		TypeOf(id) == "" || slices.Equal(r.cells, r.header) || strings.EqualFold(id, "total") {
		return nil // blank, a note, or the header of a further export
	}
	if extra := r.cells[min(len(r.cells), len(r.header)):]; strings.TrimSpace(strings.Join(extra, "")) != "" {
		return usererr.New("line %d has %d cells, and the header has %d", r.line, len(r.cells), len(r.header)).Fix("Export it again.")
	}
	r.err = nil
	if id == "" { // a payment that was never tried
		return nil
	}
	objects := r.export.read(r, id)
	if r.err != nil {
		return fmt.Errorf("line %d: %w", r.line, r.err)
	}
	for _, o := range objects {
		if o = given(o); o["id"] == nil {
			continue
		}
		o[Exported] = true
		if err := take(o); err != nil {
			return err
		}
	}
	return nil
}

// text is the cell of the first of some columns, given as a|b, that has one.
func (r *row) text(names string) string {
	for name := range strings.SplitSeq(names, "|") {
		if at, ok := r.columns[name]; ok && at < len(r.cells) {
			cell := strings.TrimSpace(r.cells[at])
			if len(cell) > 2 && strings.HasPrefix(cell, `="`) { // keeps Excel from changing it
				cell = strings.TrimSuffix(cell[2:], `"`)
			}
			if cell != "" && !slices.Contains([]string{"NULL", "null", "N/A", "#N/A", `\N`, "-", "NaN", "NA", "None"}, cell) {
				return cell
			}
		}
	}
	return ""
}

func (r *row) fail(names string, err error) {
	if r.err != nil {
		return
	}
	title, _, _ := strings.Cut(names, "|")
	for _, name := range slices.Backward(strings.Split(names, "|")) {
		if at, ok := r.columns[name]; ok {
			title = r.header[at]
		}
	}
	r.err = fmt.Errorf("column %.40q holds %.40q, which %w", title, r.text(names), err)
}

// given leaves out what is empty.
func given(o map[string]any) map[string]any {
	for key, value := range o {
		if hash, isHash := value.(map[string]any); value == nil || value == "" || isHash && len(given(hash)) == 0 {
			delete(o, key)
		}
	}
	return o
}
