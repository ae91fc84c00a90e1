package recorder

import (
	"bytes"
	"encoding/json"
)

// Fields is a JSON object. Its values are nil, bool, string, [json.Number],
// []any and map[string]any, so that no number loses a digit.
type Fields map[string]any

// UnmarshalJSON decodes an object and keeps its numbers as they were written.
func (f *Fields) UnmarshalJSON(data []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	return decoder.Decode((*map[string]any)(f))
}
