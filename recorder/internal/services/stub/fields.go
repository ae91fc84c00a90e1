package stub

import (
	"bytes"
	"encoding/json"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/replaydiff/replaydiff/internal/large"
	"github.com/replaydiff/replaydiff/internal/text"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/recorder/internal/httpproxy"
)

// credential matches the names under which requests carry keys. Their values are not recorded.
var credential = regexp.MustCompile(`(?i)^(token|(access|auth|api|refresh)[_-]?token|api[_-]?key|(client[_-]?)?secret|password)$`)

// requestLine holds the names of the fields that say where a request went.
var requestLine = []string{"method", "host", "path"}

// requestFields are the method, host and path, and the fields of the body and the query. Nothing is dropped for its name:
// the body's gets the prefix body_, and the query's query_. For the names in bodyKeeps, the request's own gets request_.
func requestFields(r *http.Request, body []byte, bodyKeeps []string) recorder.Fields {
	inBody, inQuery := redact(bodyFields(r, body)), redact(formFields(r.URL.Query()))
	fields := recorder.Fields{}
	for i, value := range []string{r.Method, httpproxy.Host(r), r.URL.Path} {
		name := requestLine[i]
		if slices.Contains(bodyKeeps, name) && (inBody[name] != nil || inQuery[name] != nil) {
			name = "request_" + name
		}
		fields[name] = strings.ToValidUTF8(value, "\uFFFD")
	}
	addFields(fields, inBody, "body_")
	addFields(fields, inQuery, "query_")
	return fields
}

func addFields(fields, more recorder.Fields, prefix string) {
	for _, name := range slices.Sorted(maps.Keys(more)) {
		free := name
		for _, taken := fields[free]; taken; _, taken = fields[free] {
			free = prefix + free
		}
		fields[free] = more[name]
	}
}

func redact(fields recorder.Fields) recorder.Fields {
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
	if json.Valid(body) && !text.TooDeep(body) { // whatever the header says: curl calls everything a form
		value := large.Decode(body)
		if object, isObject := value.(recorder.Fields); isObject {
			return object
		}
		return recorder.Fields{"body": value}
	}
	if form, ok := httpproxy.Form(r, body); ok {
		return formFields(form)
	}
	return recorder.Fields{"body": strings.ToValidUTF8(string(body), "\uFFFD")}
}

func formFields(form url.Values) recorder.Fields {
	fields := recorder.Fields{}
	for name, values := range form {
		list := make([]any, len(values))
		for i, value := range values {
			list[i] = strings.Clone(strings.ToValidUTF8(value, "\uFFFD")) // a part would keep the whole body in memory
		}
		name = strings.Clone(name)
		if fields[name] = list; len(list) == 1 {
			fields[name] = list[0]
		}
	}
	return fields
}
