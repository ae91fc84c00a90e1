package mask

import (
	"encoding/json"
	"strings"
)

// A jsonEditor replaces scalars in place, so that all else keeps its spelling. They must be set in order.
type jsonEditor struct {
	text    string
	decoder *json.Decoder
	out     strings.Builder
	copied  int
}

// parseJSON returns nil for a text that is not JSON.
func parseJSON(text string) (root *node, render func() string) {
	if !json.Valid([]byte(text)) {
		return nil, nil
	}
	e := &jsonEditor{text: text, decoder: json.NewDecoder(strings.NewReader(text))}
	e.decoder.UseNumber()
	return e.node(), func() string { return e.out.String() + text[e.copied:] }
}

func (e *jsonEditor) node() *node {
	start := len(e.text) - len(strings.TrimLeft(e.text[e.decoder.InputOffset():], " \t\r\n,:"))
	token, _ := e.decoder.Token() // the text is valid
	n := &node{}
	if _, opens := token.(json.Delim); !opens {
		end := int(e.decoder.InputOffset())
		n.text, n.isText = token.(string)
		if number, isNumber := token.(json.Number); isNumber {
			n.text, n.isNumber = number.String(), true
		}
		n.set = func(text *string) {
			if n.staysNumber(text) {
				e.replace(start, end, json.Number(*text))
			} else {
				e.replace(start, end, text)
			}
		}
		return n
	}
	for e.decoder.More() {
		if token == json.Delim('{') {
			n.keys = append(n.keys, e.node())
		}
		n.values = append(n.values, e.node())
	}
	_, _ = e.decoder.Token()
	return n
}

func (e *jsonEditor) replace(start, end int, value any) {
	var encoded strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // every scalar has an encoding
	e.out.WriteString(e.text[e.copied:start])
	e.out.WriteString(strings.TrimSuffix(encoded.String(), "\n"))
	e.copied = end
}
