package rewind

import (
	"encoding/json"
	"strconv"
	"strings"

	"github.com/replaydiff/replaydiff/internal/text"
	"github.com/replaydiff/replaydiff/recorder"
)

var (
	pythonToken  = text.LazyRegexp(`(?:Decimal|UUID)\('[^']*'\)|'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|None|True|False`)
	pythonEscape = text.LazyRegexp(`\\(?:x[[:xdigit:]]{2}|u[[:xdigit:]]{4}|U[[:xdigit:]]{8}|.)`)
)

// parsePython reads a list or a dictionary of plain values, in JSON or as Python prints it. It returns nil for anything else.
func parsePython(text string) any {
	for _, spelling := range []string{text, pythonToken().ReplaceAllStringFunc(text, tokenAsJSON)} {
		var wrapped recorder.Fields
		if json.Valid([]byte(spelling)) && json.Unmarshal([]byte(`{"value": `+spelling+`}`), &wrapped) == nil {
			return wrapped["value"]
		}
	}
	return nil
}

func tokenAsJSON(token string) string {
	switch token {
	case "None":
		return "null"
	case "True", "False":
		return strings.ToLower(token)
	}
	token = strings.TrimSuffix(token[strings.IndexAny(token, `'"`):], ")")
	text := pythonEscape().ReplaceAllStringFunc(token[1:len(token)-1], func(escape string) string {
		if character, _, _, err := strconv.UnquoteChar(escape, 0); err == nil {
			return string(character)
		}
		return escape[1:]
	})
	quoted, _ := encodeJSON(text) // a string always encodes
	return quoted
}
