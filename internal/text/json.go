package text

import (
	"bytes"
	"encoding/json"
	"strings"
)

const maxDepth = 200

// DecodeJSON decodes the first value in data, and keeps its numbers as [json.Number], so that none loses a digit.
func DecodeJSON(data []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	return decoder.Decode(into)
}

// Overflowed reports whether a JSON decoder gave up at its own limit, which is far beyond ours.
func Overflowed(err error) bool {
	return err != nil && strings.Contains(err.Error(), "exceeded max depth")
}

// TooDeep measures the nesting up to the first syntax error, which is the decoder's to report.
func TooDeep(text []byte) bool {
	if bytes.Count(text, []byte("["))+bytes.Count(text, []byte("{")) <= maxDepth { // which spares nearly every text the parsing
		return false
	}
	tokens := json.NewDecoder(bytes.NewReader(text))
	tokens.UseNumber()
	for depth := 0; depth <= maxDepth; {
		token, err := tokens.Token()
		if err != nil {
			return false
		}
		switch token {
		case json.Delim('{'), json.Delim('['):
			depth++
		case json.Delim('}'), json.Delim(']'):
			depth--
		}
	}
	return true
}
