package imports

import (
	"errors"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/replaydiff/replaydiff/internal/text"
	"github.com/replaydiff/replaydiff/internal/usererr"
)

type (
	rowXML struct {
		Number int       `xml:"r,attr"`
		Cells  []cellXML `xml:"c"`
	}
	cellXML struct {
		Reference string  `xml:"r,attr"`
		Type      string  `xml:"t,attr"`
		Style     uint    `xml:"s,attr"`
		Value     string  `xml:"v"`
		Formula   *string `xml:"f"`
		Inline    textXML `xml:"is"`
	}
)

const dateFormat = "date"

var formatLiteral = text.LazyRegexp(`"[^"]*"|\[[^\]]*\]|[\\_*].`)

// classify reduces a number format to dateFormat, a row of zeros to pad to, or nothing.
func classify(id int, code string) string {
	builtInDate := id >= 14 && id <= 22 || id >= 27 && id <= 36 || id >= 45 && id <= 47 || id >= 50 && id <= 58
	switch {
	case code == "" && builtInDate, strings.ContainsAny(strings.ToLower(formatLiteral().ReplaceAllString(code, "")), "ymdhs"):
		return dateFormat
	case len(code) > 1 && strings.Trim(code, "0") == "":
		return code
	}
	return ""
}

// chooseSheet takes the named sheet, else the only one that shows anything, else the only one with the typed columns.
func (w *workbook) chooseSheet(archive fs.FS, book workbookXML, parts map[string]string, f *File) error {
	var names, filled, typed []string
	for _, sheet := range book.Sheets {
		w.sheet = parts[sheet.ID]
		if strings.EqualFold(sheet.Name, f.settings.Sheet) {
			return nil
		}
		top, err := f.top(func(visit func(row) error) error { return w.rows(archive, visit) })
		if strings.Contains(strings.ToLower(sheet.State), "hidden") || err == nil && len(top) == 0 {
			continue
		}
		names, filled = append(names, sheet.Name), append(filled, w.sheet)
		if slices.ContainsFunc(top, f.hasTypedColumns) {
			typed = append(typed, w.sheet)
		}
	}
	if len(typed) == 1 {
		filled = typed
	}
	switch {
	case len(filled) == 0:
		return errEmpty
	case len(filled) > 1 || f.settings.Sheet != "":
		return usererr.New("the workbook has the sheets %q", names).Fix("Set sheet to the one to import")
	}
	w.sheet = filled[0]
	return nil
}

func (w *workbook) rows(archive fs.FS, visit func(row) error) error {
	line := 0
	return each(archive, w.sheet, "row", func(stored rowXML) error {
		line = max(line+1, stored.Number)
		r := row{line: line}
		for _, c := range stored.Cells {
			for position := columnNumber(c.Reference); len(r.cells) < position-1; {
				r.cells = append(r.cells, cell{})
			}
			value, err := w.cell(c)
			if err != nil {
				return errorAt(line, len(r.cells)+1, err)
			}
			r.cells = append(r.cells, value)
		}
		if r.width() == 0 {
			return nil
		}
		return visit(r)
	})
}

// columnNumber reads the letters of a reference such as AB12.
func columnNumber(reference string) (number int) {
	for _, letter := range strings.TrimRight(reference, "0123456789") {
		number = min(number*26+int(letter-'A')+1, maxWidth)
	}
	return number
}

func (w *workbook) cell(c cellXML) (cell, error) {
	switch {
	case c.Type == "inlineStr":
		return cell{text: c.Inline.String()}, nil
	case c.Formula != nil && c.Value == "" && c.Type != "str":
		return cell{}, usererr.New("the formula has never been calculated").Fix("Open the workbook in a spreadsheet and save it")
	case c.Value == "":
		return cell{}, nil
	case c.Type == "s":
		index, err := strconv.Atoi(c.Value)
		if err != nil || index < 0 || index >= len(w.strings) {
			return cell{}, damaged(errors.New("a text is missing"))
		}
		return cell{text: w.strings[index]}, nil
	case c.Type == "b":
		return cell{text: strconv.FormatBool(c.Value == "1")}, nil
	case c.Type != "" && c.Type != "n":
		return cell{text: tidy(c.Value)}, nil
	}
	format := ""
	if c.Style < uint(len(w.formats)) {
		format = w.formats[c.Style]
	}
	return w.number(c.Value, format)
}

func (w *workbook) number(stored, format string) (cell, error) {
	value, err := strconv.ParseFloat(stored, 64)
	if err != nil {
		return cell{}, damaged(err)
	}
	if format == dateFormat {
		return cell{text: w.date(value)}, nil
	}
	// A spreadsheet keeps 15 digits: 47.1 is stored as 47.100000000000001, and a longer id has lost its end.
	if value >= 1e15 {
		return cell{text: strconv.FormatFloat(value, 'E', -1, 64), number: true}, nil
	}
	value, err = strconv.ParseFloat(strconv.FormatFloat(value, 'e', 14, 64), 64)
	text := strconv.FormatFloat(value, 'f', -1, 64)
	if value >= 0 && len(text) < len(format) {
		text = format[len(text):] + text
	}
	return cell{text: text, number: true}, err
}

func (w *workbook) date(days float64) string {
	if days < 1 {
		return fromSerial(days).Format(time.TimeOnly)
	}
	if w.from1904 {
		days += 1462
	}
	return strings.TrimSuffix(fromSerial(days).Format(time.DateTime), " 00:00:00")
}
