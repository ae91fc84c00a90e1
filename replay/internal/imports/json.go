package imports

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/replaydiff/replaydiff/internal/text"
	"github.com/replaydiff/replaydiff/internal/usererr"
)

// A jsonReader reads lists of objects, objects one after another (JSON Lines),
// and objects that wrap a list, as an API's pages do.
type jsonReader struct {
	*File
	decoder   *json.Decoder
	lines     *lineCounter
	positions map[string]int
	records   []string // the keys that lead to the list, if objects wrap one
	visit     func(row) error
}

func (f *File) json(open opener) (rowReader, error) {
	records, err := f.findRecords(open)
	positions := map[string]int{}
	return func(visit func(row) error) error {
		text, err := open()
		if err != nil {
			return err
		}
		defer text.Close()
		r := &jsonReader{File: f, lines: &lineCounter{in: text}, positions: positions, records: records, visit: visit}
		r.decoder = json.NewDecoder(r.lines)
		return r.explainSyntax(r.document())
	}, err
}

func (r *jsonReader) line() int {
	line, _ := r.lines.at(r.decoder.InputOffset())
	return line
}

func (r *jsonReader) document() error {
	for {
		start, err := r.decoder.Token()
		switch {
		case errors.Is(err, io.EOF) && len(r.columns) == 0:
			return usererr.New("the file has no records").Fix("Export it again")
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
		case start == json.Delim('['):
			err = r.list()
		case start != json.Delim('{'):
			err = r.notARecord()
		case r.records != nil:
			err = r.wrapper(r.records)
		default:
			err = r.record()
		}
		if err != nil {
			return err
		}
	}
}

func (r *jsonReader) notARecord() error {
	return errorAt(r.line(), 0, usererr.New("this is not a record").Fix("Write a list of objects, or one object a line"))
}

// list reads what follows a [.
func (r *jsonReader) list() error {
	for r.decoder.More() {
		start, err := r.decoder.Token()
		if err != nil {
			return err
		}
		if start != json.Delim('{') {
			return r.notARecord()
		}
		if err := r.record(); err != nil {
			return err
		}
	}
	_, err := r.decoder.Token()
	return err
}

// members calls read for each key that follows a {. It must consume the value.
func (r *jsonReader) members(read func(key string) error) error {
	for r.decoder.More() {
		token, err := r.decoder.Token()
		if err != nil {
			return err
		}
		key, _ := token.(string)
		if err := read(key); err != nil {
			return err
		}
	}
	_, err := r.decoder.Token()
	return err
}

// wrapper reads what follows a {, and imports the list at the end of the path.
func (r *jsonReader) wrapper(path []string) error {
	line, found := r.line(), false
	err := r.members(func(key string) error {
		if key != path[0] {
			return r.decoder.Decode(new(json.RawMessage))
		}
		found = true
		switch start, err := r.decoder.Token(); {
		case err != nil:
			return err
		case len(path) == 1 && start == json.Delim('['):
			return r.list()
		case len(path) > 1 && start == json.Delim('{'):
			return r.wrapper(path[1:])
		}
		return errorAt(r.line(), 0, usererr.New("there is no list under %q", dotted(r.records)).
			Fix("Set records to the path of the list, as in data.tickets"))
	})
	if err == nil && !found {
		return errorAt(line, 0, usererr.New("the object has no key %q", path[0]).Fix("Set records to the path of the list, as in data.tickets"))
	}
	return err
}

// record reads what follows a {.
func (r *jsonReader) record() error {
	current := row{line: r.line()}
	err := r.members(func(key string) error {
		var raw json.RawMessage
		if err := r.decoder.Decode(&raw); err != nil {
			return err
		}
		return r.put(&current, key, raw)
	})
	if err != nil {
		return err
	}
	return r.visit(current)
}

func (r *jsonReader) put(current *row, key string, raw json.RawMessage) error {
	position, known := r.positions[key]
	if !known {
		position, r.positions[key] = len(r.columns), len(r.columns)
		if err := r.addColumn(key); err != nil {
			return err
		}
	}
	for len(current.cells) <= position {
		current.cells = append(current.cells, cell{})
	}
	value, err := jsonCell(raw, r.columns[position].kind == "json")
	if err == nil && current.cells[position].text != "" {
		err = usererr.New("the record has this key twice").Fix("Keep one")
	}
	if err != nil {
		return &positionError{current.line, fmt.Sprintf("key %q", key), err}
	}
	current.cells[position] = value
	return nil
}

func (r *jsonReader) explainSyntax(err error) error {
	_, malformed := errors.AsType[*json.SyntaxError](err)
	if cutShort := errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF); cutShort {
		return errorAt(r.line(), 0, usererr.New("the JSON ends in the middle of a record").Fix("Export the file again: it was cut short"))
	} else if !malformed {
		return err
	}
	line, column := r.lines.at(r.decoder.InputOffset())
	if text.Overflowed(err) {
		return errorAt(line, column, errTooDeep)
	}
	return errorAt(line, column, usererr.New("this is not JSON: %w", err).
		Fix("Correct it; JSON has no comments, single quotes or comma after the last item"))
}
