package model

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"
)

// A reply is held whole, a stream too. So it is counted and cached before the agent can act on it and exit.
type reply struct {
	status int
	header http.Header
	// It has a body, or else server-sent events.
	body   []byte
	events []string
}

func splitEvents(stream string) []string {
	events := []string{}
	for event := range strings.SplitSeq(strings.ReplaceAll(stream, "\r\n", "\n"), "\n\n") {
		if event = strings.Trim(event, "\n"); event != "" {
			events = append(events, event)
		}
	}
	return events
}

func eventData(event string) gjson.Result {
	var data strings.Builder
	for line := range strings.Lines(event) {
		if text, ok := strings.CutPrefix(line, "data:"); ok {
			data.WriteString(text)
		}
	}
	return gjson.Parse(data.String())
}

func (e *operation) read(r reply) answer {
	switch {
	case r.status != http.StatusOK:
		reason := cmp.Or(gjson.GetBytes(r.body, "error.message").String(), http.StatusText(r.status))
		return answer{failure: fmt.Sprint(r.status, " ", reason), counted: true}
	case r.events != nil && e.streamed != nil:
		data := make([]gjson.Result, len(r.events))
		for i, event := range r.events {
			data[i] = eventData(event)
		}
		return e.streamed(data)
	case !gjson.ValidBytes(r.body):
		return answer{failure: unknownAPI}
	}
	return e.whole(gjson.ParseBytes(r.body))
}

// send ignores errors: the agent may have hung up.
func (r reply) send(w http.ResponseWriter) {
	maps.Copy(w.Header(), r.header)
	w.Header().Set("Content-Type", "application/json")
	if r.events != nil {
		w.Header().Set("Content-Type", "text/event-stream; charset=utf-8")
	}
	w.WriteHeader(r.status)
	_, _ = w.Write(r.body)
	for _, event := range r.events {
		_, _ = io.WriteString(w, event+"\n\n")
	}
}
