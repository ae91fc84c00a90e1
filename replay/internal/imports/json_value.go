package imports

import (
	"bytes"
	"encoding/json"
	"io"

	"github.com/replaydiff/replaydiff/internal/text"
	"github.com/replaydiff/replaydiff/internal/usererr"
)

var errTooDeep = usererr.New("the value is over the limit of JSON nested 200 deep").Fix("Leave it out of the export")

// jsonCell gives a string's text, and anything else as JSON.
func jsonCell(raw json.RawMessage, asJSON bool) (cell, error) {
	switch {
	case raw[0] == 'n':
		return cell{}, nil
	case raw[0] == '"' && !asJSON:
		var text string
		err := json.Unmarshal(raw, &text)
		return cell{text: tidy(text)}, err
	case text.TooDeep(raw):
		return cell{}, errTooDeep
	}
	var compact bytes.Buffer
	err := json.Compact(&compact, raw)
	return cell{text: tidy(compact.String()), number: true}, err
}

// A lineCounter turns offsets, asked for in rising order, into lines and columns.
type lineCounter struct {
	in        io.Reader
	read      int64
	starts    []int64 // of the lines that have been read and not yet passed
	passed    int
	lineStart int64
}

func (c *lineCounter) Read(buffer []byte) (int, error) {
	n, err := c.in.Read(buffer)
	for i, b := range buffer[:n] {
		if b == '\n' {
			c.starts = append(c.starts, c.read+int64(i)+1)
		}
	}
	c.read += int64(n)
	return n, err
}

func (c *lineCounter) at(offset int64) (line, column int) {
	for len(c.starts) > 0 && c.starts[0] <= offset {
		c.passed, c.lineStart, c.starts = c.passed+1, c.starts[0], c.starts[1:]
	}
	return c.passed + 1, int(offset-c.lineStart) + 1
}
