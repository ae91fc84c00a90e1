package imports

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/replaydiff/replaydiff/internal/nesting"
)

// A jsonReader reads lists of objects, objects one after another (JSON Lines),
// and objects that wrap a list, as an API's pages do.
type jsonReader struct {
	*File
	decoder   *json.Decoder
	lines     *lineCounter
	positions map[string]int
	visit     func(row) error
}

func (f *File) json(open opener) source {
	positions := map[string]int{}
	return func(visit func(row) error) error {
		text, err := open()
		if err != nil {
			return err
		}
		defer text.Close()
		r := &jsonReader{File: f, lines: &lineCounter{in: text}, positions: positions, visit: visit}
		r.decoder = json.NewDecoder(r.lines)
		return r.explainSyntax(r.document())
	}
}

func (r *jsonReader) line() int {
	line, _ := r.lines.at(r.decoder.InputOffset())
	return line
}

func (r *jsonReader) document() error {
	for first := true; ; first = false {
		start, err := r.decoder.Token()
		switch {
		case errors.Is(err, io.EOF) && len(r.columns) == 0:
			return errors.New("the file has no records.\nExport it again")
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
		case start == json.Delim('['):
			err = r.list()
		case start != json.Delim('{'):
			err = r.notARecord()
		case r.settings.Records != "":
			err = r.wrapper()
		default:
			err = r.record(first)
		}
		if err != nil {
			return err
		}
	}
}

func (r *jsonReader) notARecord() error {
	return faultAt(r.line(), 0, "this is not a record.\nWrite a list of objects, or one object a line")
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
		if err := r.record(false); err != nil {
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

func (r *jsonReader) wrapper() error {
	line, found := r.line(), false
	err := r.members(func(key string) error {
		if key != r.settings.Records {
			return r.decoder.Decode(new(json.RawMessage))
		}
		if start, err := r.decoder.Token(); err != nil || start != json.Delim('[') {
			return errors.Join(err, r.notARecord())
		}
		found = true
		return r.list()
	})
	if err == nil && !found {
		return faultAt(line, 0, "the object has no key %q.\nSet records to the key that holds the list", r.settings.Records)
	}
	return err
}

// record reads what follows a {. One that may be the whole file could be a wrapper instead.
func (r *jsonReader) record(mayWrap bool) error {
	current, list := row{line: r.line()}, ""
	err := r.members(func(key string) error {
		var raw json.RawMessage
		if err := r.decoder.Decode(&raw); err != nil {
			return err
		}
		if mayWrap && list == "" && raw[0] == '[' && bytes.HasPrefix(bytes.TrimSpace(raw[1:]), []byte("{")) {
			list = key
		}
		return r.put(&current, key, raw)
	})
	if err != nil {
		return err
	}
	if list != "" && !r.decoder.More() && !strings.HasSuffix(strings.ToLower(r.settings.File), "l") { // not .jsonl
		return faultAt(current.line, 0, "the file is one object, with a list under %q.\n"+
			"Set records: %[1]s to import that list, or put [ ] around the object to import it as one row", list)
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
		err = errors.New("the record has this key twice.\nKeep one")
	}
	if err != nil {
		return &fault{current.line, fmt.Sprintf("key %q", key), err}
	}
	current.cells[position] = value
	return nil
}

func (r *jsonReader) explainSyntax(err error) error {
	_, malformed := errors.AsType[*json.SyntaxError](err)
	if cutShort := errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF); cutShort {
		return faultAt(r.line(), 0, "the JSON ends in the middle of a record.\nExport the file again: it was cut short")
	} else if !malformed {
		return err
	}
	line, column := r.lines.at(r.decoder.InputOffset())
	if nesting.Overflowed(err) {
		return faultAt(line, column, "%w", errTooDeep)
	}
	return faultAt(line, column, "this is not JSON: %w.\nCorrect it; JSON has no comments, single quotes or comma after the last item", err)
}
