package actionfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"github.com/replaydiff/replaydiff/internal/text"
	"github.com/replaydiff/replaydiff/internal/usererr"
)

const (
	blank    = " \t\r\n"
	oneALine = "Write one JSON object a line"
)

// eachRecord calls visit with each object of a file, and puts the file and the line before any error.
func eachRecord(path string, visit func(line int, r record) error) error {
	text, err := readText(path)
	if err != nil {
		return err
	}
	decoder, at := json.NewDecoder(bytes.NewReader(text)), position{text: text, line: 1}
	inArray := bytes.HasPrefix(bytes.TrimLeft(text, blank), []byte("["))
	if inArray {
		_, _ = decoder.Token() // the bracket just seen
	}
	records := 0
	for ; decoder.More(); records++ {
		line := at.lineAfter(decoder.InputOffset())
		r, err := readRecord(decoder)
		if err == nil {
			err = visit(line, r)
		}
		if err != nil {
			return fmt.Errorf("%s:%d: %w", path, line, err)
		}
	}
	rest := string(bytes.Trim(text[decoder.InputOffset():], blank))
	switch {
	case inArray && rest != "]", !inArray && rest != "":
		return usererr.New("the brackets do not close at the end of the file").At(fmt.Sprint(path, ":", at.lineAfter(decoder.InputOffset()))).Fix(oneALine)
	case records == 0:
		return usererr.New("the file has no records").At(path).Fix(oneALine)
	}
	return nil
}

func readRecord(decoder *json.Decoder) (r record, err error) {
	var raw json.RawMessage
	switch err := decoder.Decode(&raw); {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return nil, usererr.New("the file ends in the middle of this record").Fix("Write it again, or remove the record")
	case text.Overflowed(err), text.TooDeep(raw):
		return nil, usererr.New("the record passes the limit of JSON nested 200 deep").Fix("Flatten it")
	case err != nil:
		return nil, usererr.New("the record is not JSON: %w", err).Fix(oneALine)
	case !utf8.Valid(raw): // decoding would make different letters equal
		return nil, usererr.New("the record is not UTF-8").Fix("Save the file as UTF-8")
	case raw[0] != '{':
		return nil, usererr.New("the record is not an object").Fix(oneALine)
	}
	err = json.Unmarshal(raw, &r)
	return r, err
}

// A position counts lines as it moves forward through a text.
type position struct {
	text         []byte
	offset, line int
}

// lineAfter gives the line on which the next value starts.
func (p *position) lineAfter(offset int64) int {
	next := len(p.text) - len(bytes.TrimLeft(p.text[offset:], blank+","))
	p.line += bytes.Count(p.text[p.offset:next], []byte("\n"))
	p.offset = next
	return p.line
}
