package model

import (
	"bytes"
	"encoding/json"
	"errors"
	"net/http"
	"strings"

	"github.com/replaydiff/replaydiff/internal/large"
	"github.com/replaydiff/replaydiff/internal/text"
	"github.com/replaydiff/replaydiff/recorder"
)

const (
	bytesPerToken = 4
	// minBlob is the length from which a text with no space is taken for a picture or a signature.
	minBlob = 500
)

// A call is a request of the agent's.
type call struct {
	target
	header http.Header
	query  string
	body   []byte
	fields recorder.Fields
}

func newCall(t target, r *http.Request, body []byte) (*call, error) {
	c := &call{target: t, header: r.Header, query: r.URL.RawQuery, body: body}
	if query := r.URL.Query(); query.Has("key") { // where Gemini also takes its key
		query.Del("key")
		c.query = query.Encode()
	}
	if text.TooDeep(body) {
		return nil, errors.New("the body nests more than 200 deep")
	}
	if err := large.CheckValues(body); err != nil {
		return nil, err
	}
	if json.Unmarshal(body, &c.fields) != nil || c.fields == nil {
		return nil, errors.New("the body is not a JSON object")
	}
	return c, nil
}

// estimate guesses the tokens in a JSON value. It errs on the low side, since a high guess would refuse a call that fits.
func estimate(value any) int64 {
	size := 0
	rewrite(value, func(text string) string {
		if len(text) < minBlob || strings.Contains(text, " ") {
			size += len(text)
		}
		return text
	})
	return int64(size / bytesPerToken)
}

// rewrite copies a JSON value, with f applied to each string and number.
func rewrite(value any, f func(string) string) any {
	switch value := value.(type) {
	case string:
		return f(value)
	case json.Number:
		if text := f(string(value)); text != string(value) {
			return text
		}
	case []any:
		list := make([]any, len(value))
		for i, item := range value {
			list[i] = rewrite(item, f)
		}
		return list
	case recorder.Fields:
		return rewrite(map[string]any(value), f)
	case map[string]any:
		object := make(map[string]any, len(value))
		for name, item := range value {
			object[name] = rewrite(item, f)
		}
		return object
	}
	return value
}

// canonical writes JSON with sorted keys and no spaces.
func canonical(value any) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // it was decoded from JSON
	return bytes.TrimSpace(out.Bytes())
}
