// Package declared reads the actions that an agent only proposes, which it
// appends to the file that REPLAYDIFF_ACTIONS names.
package declared

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/replaydiff/replaydiff/internal/large"
	"github.com/replaydiff/replaydiff/internal/text"
	"github.com/replaydiff/replaydiff/internal/usererr"
	"github.com/replaydiff/replaydiff/recorder"
)

const (
	maxActions = 10_000
	maxLine    = 10 << 20

	byteOrderMark = "\ufeff"
	example       = `{"kind": "escalate", "fields": {"reason": "…"}}`
)

var (
	errTooLong = usererr.New("the line is over the limit of 10 MiB").Fix("Leave large values out of the fields")
	errTooMany = usererr.New("there are more than 10,000 actions, the limit for one case").Fix("Look for a loop in the agent")
	errTooMuch = usererr.New("the actions take more than 32 MiB, the limit for one case").Fix("Leave large values out of the fields")
	errTooDeep = usererr.New("the JSON is nested over the limit of 200 deep").Fix("Flatten the fields")
)

// Read returns one action for each line that is not blank. At the first bad line
// it stops, and returns the actions before it with an error that names the line.
func Read(r io.Reader) ([]recorder.Action, error) {
	lines := bufio.NewScanner(r)
	lines.Buffer(nil, maxLine+len("\r\n"))

	var actions []recorder.Action
	number, size := 1, 0
	for ; lines.Scan(); number++ {
		// Some writers put a byte-order mark before each line that they append.
		line := bytes.TrimSpace(bytes.TrimPrefix(lines.Bytes(), []byte(byteOrderMark)))
		if len(line) == 0 {
			continue
		}
		if len(actions) == maxActions {
			return actions, atLine(number, errTooMany)
		}
		action, err := parse(line)
		if err != nil {
			return actions, atLine(number, err)
		}
		if size += large.Size(action); size > large.Budget {
			return actions, atLine(number, errTooMuch)
		}
		actions = append(actions, action)
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return actions, atLine(number, errTooLong)
	}
	return actions, atLine(number, lines.Err())
}

func atLine(number int, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("REPLAYDIFF_ACTIONS, line %d: %w", number, err)
}

func parse(line []byte) (recorder.Action, error) {
	object, err := decode(line)
	if err != nil {
		return recorder.Action{}, err
	}
	for _, key := range slices.Sorted(maps.Keys(object)) {
		if key != "kind" && key != "fields" && key != "idempotency_key" {
			return recorder.Action{}, usererr.New("unknown key %.40q", key).
				Fix("A line has only kind, fields and idempotency_key: put the tool's name in kind and its arguments in fields")
		}
	}
	kind, _ := object["kind"].(string)
	if strings.TrimSpace(kind) == "" {
		return recorder.Action{}, usererr.New("the action has no kind").Fix("Name it with a string, as in %s", example)
	}
	fields, ok := object["fields"].(recorder.Fields)
	if !ok && object["fields"] != nil {
		return recorder.Action{}, usererr.New("fields is not an object").
			Fix("Parse arguments that come as a string of JSON, and write %s", example)
	}
	key, ok := object["idempotency_key"].(string)
	if !ok && object["idempotency_key"] != nil {
		return recorder.Action{}, usererr.New("idempotency_key is not a string").Fix("Put it in quotes, or leave it out")
	}
	if fields == nil {
		fields = map[string]any{}
	}
	return recorder.Action{Kind: kind, Fields: fields, Status: recorder.Applied, Source: recorder.Declared, IdempotencyKey: key}, nil
}

func decode(line []byte) (recorder.Fields, error) {
	switch {
	case len(line) > maxLine:
		return nil, errTooLong
	case bytes.IndexByte(line, 0) >= 0:
		return nil, usererr.New("the line holds NUL bytes, as UTF-16 does").Fix("Write the file as UTF-8")
	case line[0] != '{':
		return nil, usererr.New("the line is not a JSON object").Fix("Write one a line, as in %s", example)
	case text.TooDeep(line):
		return nil, errTooDeep
	}
	var parts map[string]json.RawMessage
	if err := json.Unmarshal(line, &parts); err != nil {
		return nil, usererr.New("the line is not JSON (%w)", err).Fix("Write each action whole on one line, and end it with a newline")
	}
	object := recorder.Fields{}
	for key, part := range parts {
		object[key] = large.Decode(part)
	}
	return object, nil
}
