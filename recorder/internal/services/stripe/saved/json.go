package saved

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/replaydiff/replaydiff/internal/usererr"
)

// maxWrapping is how deep arrays and list replies may lie within each other.
const maxWrapping = 8

// A jsonReader holds one object in memory at a time, however long the array or the list reply around it.
type jsonReader struct {
	*json.Decoder
	take  sink
	count int
}

func readJSON(r io.Reader, take sink) error {
	reader := jsonReader{Decoder: json.NewDecoder(r), take: take}
	reader.UseNumber()
	for {
		token, err := reader.Token()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err == nil {
			err = reader.value(token, 0)
		}
		if _, syntax := errors.AsType[*json.SyntaxError](err); syntax || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			return usererr.New("the JSON is broken or cut off after %d objects, near byte %d: %w", reader.count, reader.InputOffset(), err).
				Fix("Save or pull it again.")
		} else if err != nil {
			return err
		}
	}
}

// value reads the array, list reply or object that the token opens.
func (r *jsonReader) value(token json.Token, depth int) error {
	switch {
	case depth > maxWrapping:
		return unknown("its arrays are nested too deeply")
	case token == json.Delim('['):
		return r.array(depth)
	case token != json.Delim('{'):
		return unknown(fmt.Sprintf("value %d is not an object", r.count+1))
	}
	o, isList, err := r.members(depth)
	if err != nil || isList {
		return err
	}
	return r.emit(o)
}

func (r *jsonReader) array(depth int) error {
	for {
		token, err := r.Token()
		if err != nil || token == json.Delim(']') {
			return err
		}
		if err := r.value(token, depth+1); err != nil {
			return err
		}
	}
}

// members reads the rest of an object. If that is a list reply, its items have been handed on.
func (r *jsonReader) members(depth int) (o map[string]any, isList bool, err error) {
	o = map[string]any{}
	for {
		token, err := r.Token()
		key, isKey := token.(string)
		if err != nil || !isKey {
			return o, isList, err
		}
		var value any
		if key == "data" && depth <= maxWrapping {
			value, isList, err = r.data(depth)
		} else {
			err = r.Decode(&value)
		}
		if err != nil {
			return nil, false, err
		}
		o[key] = value
	}
}

// data is an array in a list reply, and an object in an event.
func (r *jsonReader) data(depth int) (value any, isList bool, err error) {
	switch token, err := r.Token(); token {
	case json.Delim('['):
		return nil, true, r.array(depth)
	case json.Delim('{'):
		return r.members(depth + 1)
	default:
		return token, false, err
	}
}

func (r *jsonReader) emit(o map[string]any) error {
	r.count++
	if data, _ := o["data"].(map[string]any); o["object"] == nil && data["object"] != nil {
		o["object"] = "event"
	}
	id, _ := o["id"].(string)
	name, _ := o["object"].(string)
	if name == "" {
		name = TypeOf(id)
	}
	switch {
	case id == "" && name == "" && o["format"] != nil: // the manifest of pull
		return r.emitGaps(o)
	case id == "" && o["error"] != nil:
		return unknown(fmt.Sprintf("value %d is an error that Stripe answered with", r.count))
	case name == "":
		return unknown(fmt.Sprintf(`value %d has no "object" that says what it is`, r.count))
	case id == "" && name != "event" && name != "discount" && prefixOf(name) != "":
		return unknown(fmt.Sprintf(`the %s that is value %d has no "id"`, name, r.count))
	}
	o["object"] = name
	return r.take(o)
}

// Gap is the type of an object that says that events are missing before its "created".
const Gap = "events_gap"

// emitGaps passes on the times whose events expired between two pulls.
func (r *jsonReader) emitGaps(manifest map[string]any) error {
	gaps, _ := manifest["gaps"].([]any)
	for _, item := range gaps {
		gap, _ := item.(map[string]any)
		if err := r.take(map[string]any{"object": Gap, "created": gap["until"]}); err != nil {
			return err
		}
	}
	return nil
}
