// Package large keeps what an agent sends from filling memory.
//
// A field over [Limit] becomes a text of its start, its length and its hash. Two such texts are equal
// only if the values were, so nothing that compares them needs to know. rowcapture's bounded.sql gives the same texts.
package large

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"

	"github.com/tidwall/gjson"

	"github.com/replaydiff/replaydiff/recorder"
)

const (
	// Limit is the most bytes of one field that are stored whole.
	Limit = 256 << 10
	// Kept is how many characters are left of a field that is cut.
	Kept = 8000
	// Budget is the most that the actions of one trial may take, by [Size].
	Budget = 32 << 20
)

// What a value takes in memory besides its text.
const (
	valueSize  = 16
	objectSize = 256
	// mostEscaped is the most bytes that JSON needs for one.
	mostEscaped = 6
)

// Text returns a text as it is stored.
func Text(text string) string {
	if len(text) <= Limit {
		return text
	}
	return cut([]byte(text), "bytes")
}

func cut(content []byte, unit string) string {
	return fmt.Sprintf("%.*s… [cut: %d %s, sha256 %x]", Kept, content, len(content), unit, sha256.Sum256(content))
}

// Fields returns fields as they are stored, and whether any was cut. It does not change its argument.
func Fields(fields recorder.Fields) (stored recorder.Fields, changed bool) {
	stored = fields
	for name, v := range fields {
		short, isCut := cutValue(v)
		if !isCut && len(name) <= Limit {
			continue
		}
		if !changed {
			stored, changed = maps.Clone(fields), true
		}
		delete(stored, name)
		stored[Text(name)] = short
	}
	return stored, changed
}

func cutValue(v any) (stored any, changed bool) {
	if text, ok := v.(string); ok {
		return Text(text), len(text) > Limit
	}
	if Size(v)*mostEscaped <= Limit {
		return v, false
	}
	encoded, _ := json.Marshal(v) // fields always encode
	if text := spell(nil, gjson.ParseBytes(encoded)); len(text) > Limit {
		return cut(text, jsonUnit), true
	}
	return v, false
}

// Action returns an action as it is stored. It does not change its argument.
func Action(a recorder.Action) recorder.Action {
	a.Kind, a.IdempotencyKey = Text(a.Kind), Text(a.IdempotencyKey)
	a.Fields, _ = Fields(a.Fields)
	a.Implied, _ = Fields(a.Implied)
	if a.Row != nil {
		before, beforeCut := Fields(a.Row.Before)
		after, afterCut := Fields(a.Row.After)
		if beforeCut || afterCut {
			a.Row = new(*a.Row)
			a.Row.Before, a.Row.After = before, after
		}
	}
	return a
}

// Actions is [Action] for each of a list.
func Actions(actions []recorder.Action) (stored []recorder.Action) {
	for _, a := range actions {
		stored = append(stored, Action(a))
	}
	return stored
}

// Size estimates the bytes that a JSON value or an action takes in memory.
func Size(v any) int {
	size := valueSize
	switch v := v.(type) {
	case string:
		size += len(v)
	case json.Number:
		size += len(v)
	case []any:
		for _, element := range v {
			size += Size(element)
		}
	case recorder.Fields:
		return Size(map[string]any(v))
	case map[string]any:
		size += objectSize
		for name, field := range v {
			size += len(name) + Size(field)
		}
	case recorder.Action:
		size += len(v.Kind) + len(v.IdempotencyKey) + len(v.Refusal) + Size(v.Fields)
		if v.Row != nil {
			size += Size(v.Row.Before) + Size(v.Row.After)
		}
	}
	return size
}
