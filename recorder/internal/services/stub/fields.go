package stub

import (
	"bytes"
	"encoding/json"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"github.com/replaydiff/replaydiff/internal/text"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/recorder/internal/httpproxy"
)

// credential matches the names under which requests carry keys. Their values are not recorded.
var credential = regexp.MustCompile(`(?i)^(token|(access|auth|api|refresh)[_-]?token|api[_-]?key|(client[_-]?)?secret|password)$`)

// requestFields are those of the body and the query, and then method and path if those names are free.
func requestFields(r *http.Request, body []byte) recorder.Fields {
	fields := bodyFields(r, body)
	rest := formFields(r.URL.Query())
	rest["method"], rest["path"] = r.Method, strings.ToValidUTF8(r.URL.Path, "\uFFFD")
	for name, value := range rest {
		if _, taken := fields[name]; !taken {
			fields[name] = value
		}
	}
	for name := range fields {
		if credential.MatchString(name) {
			fields[name] = "[redacted]"
		}
	}
	return fields
}

// bodyFields keeps a body that is neither a JSON object nor a form whole, as the field "body".
func bodyFields(r *http.Request, body []byte) recorder.Fields {
	if len(bytes.TrimSpace(body)) == 0 {
		return recorder.Fields{}
	}
	if value, ok := decodeJSON(body); ok { // whatever the header says: curl calls everything a form
		if object, isObject := value.(map[string]any); isObject {
			return object
		}
		return recorder.Fields{"body": value}
	}
	if form, ok := httpproxy.Form(r, body); ok {
		return formFields(form)
	}
	return recorder.Fields{"body": strings.ToValidUTF8(string(body), "\uFFFD")}
}

func decodeJSON(body []byte) (value any, ok bool) {
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.UseNumber()
	ok = json.Valid(body) && !text.TooDeep(body) && decoder.Decode(&value) == nil
	return value, ok
}

func formFields(form url.Values) recorder.Fields {
	fields := recorder.Fields{}
	for name, values := range form {
		list := make([]any, len(values))
		for i, value := range values {
			list[i] = strings.ToValidUTF8(value, "\uFFFD")
		}
		if fields[name] = list; len(list) == 1 {
			fields[name] = list[0]
		}
	}
	return fields
}
