package imports

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/replaydiff/replaydiff/internal/usererr"
)

const maxCellSize = 10 << 20

// delimited reads CSV and its kin.
func (f *File) delimited(open opener, sample []byte) rowReader {
	separator, declared := declaredSeparator(sample)
	switch given := f.settings.Separator; {
	case given == "tab":
		separator = '\t'
	case given != "":
		separator = given[0]
	case !declared:
		separator = guessSeparator(sample)
	}
	return func(visit func(row) error) error {
		text, err := open()
		if err != nil {
			return err
		}
		defer text.Close()
		return scan(text, separator, func(r row) error {
			if declared && r.line == 1 {
				return nil
			}
			return visit(r)
		})
	}
}

// declaredSeparator reads the sep= line by which a file tells Excel.
func declaredSeparator(sample []byte) (byte, bool) {
	const length = len("sep=")
	if sample = bytes.TrimPrefix(sample, []byte(`"`)); len(sample) > length && bytes.EqualFold(sample[:length], []byte("sep=")) {
		return sample[length], true
	}
	return 0, false
}

// guessSeparator picks the one that gives most rows the same width. Commas
// lose a tie, since they also stand in prose and in numbers.
func guessSeparator(sample []byte) byte {
	best, bestRows, bestWidth := byte(','), 0, 0
	for _, separator := range []byte("\t;|,") {
		rows := map[int]int{}
		_ = scan(bytes.NewReader(sample), separator, func(r row) error { // the sample may end anywhere
			rows[len(r.cells)]++
			return nil
		})
		for width, count := range rows {
			if width > 1 && (count > bestRows || count == bestRows && width > bestWidth) {
				best, bestRows, bestWidth = separator, count, width
			}
		}
	}
	return best
}

// A scanner takes a quote within a bare cell (5" nails), yet not an unclosed one. encoding/csv refuses
// the first or, with LazyQuotes, silently reads all the rows after the second as one value.
type scanner struct {
	in        *bufio.Reader
	separator byte
	line      int
	text      []byte
}

func scan(text io.Reader, separator byte, visit func(row) error) error {
	s := &scanner{in: bufio.NewReaderSize(text, 64<<10), separator: separator, line: 1}
	r := row{line: s.line}
	for {
		end, err := s.cell(len(r.cells) + 1)
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		if r.cells = append(r.cells, cell{text: tidy(unwrapFormula(string(s.text)))}); len(r.cells) > maxWidth {
			return errorAt(r.line, 0, errTooWide)
		}
		if err == nil && end == separator {
			continue
		}
		if slices.ContainsFunc(r.cells, func(c cell) bool { return c.text != "" }) {
			if err := visit(r); err != nil {
				return err
			}
		}
		if err != nil {
			return nil //nolint:nilerr // the end of the file
		}
		r = row{line: s.line, cells: make([]cell, 0, len(r.cells))}
	}
}

// unwrapFormula undoes ="00123", which keeps Excel from dropping zeros.
func unwrapFormula(text string) string {
	if len(text) > 2 && strings.HasPrefix(text, `="`) && strings.HasSuffix(text, `"`) {
		return text[2 : len(text)-1]
	}
	return text
}

// next gives every kind of line end as \n.
func (s *scanner) next() (byte, error) {
	b, err := s.in.ReadByte()
	if b == '\r' {
		s.skip('\n')
		b = '\n'
	}
	if b == '\n' {
		s.line++
	}
	return b, err
}

func (s *scanner) skip(b byte) bool {
	ahead, _ := s.in.Peek(1) // the next read meets the same error
	if len(ahead) == 0 || ahead[0] != b {
		return false
	}
	_, _ = s.in.Discard(1)
	return true
}

// cell reads into s.text, and returns the byte that ended it.
func (s *scanner) cell(column int) (byte, error) {
	s.text = s.text[:0]
	line, open, closed := s.line, false, false
	for {
		b, err := s.next()
		switch {
		case open && errors.Is(err, io.EOF):
			return 0, errorAt(line, column, usererr.New("a quote opens here and is never closed").
				Fix("Close it, or export the file again if it was cut short"))
		case err != nil, !open && (b == s.separator || b == '\n'):
			return b, err
		case len(s.text) > maxCellSize:
			return 0, errorAt(line, column, usererr.New("the value is over the limit of 10 MiB").Fix("Look for a quote that is not closed"))
		case open && b == '"' && !s.skip('"'):
			open, closed = false, true
		case closed && b != ' ':
			return 0, errorAt(line, column, usererr.New("text follows the closing quote").
				Fix("Double each quote within a quoted value (\"\"), or set separator"))
		case !open && b == '"' && len(bytes.TrimLeft(s.text, " ")) == 0:
			open = true
		default:
			s.text = append(s.text, b)
		}
	}
}
