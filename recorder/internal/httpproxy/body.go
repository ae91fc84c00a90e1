package httpproxy

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"net/url"

	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/recorder/internal/journal"
)

const maxBody = 10 << 20

// ErrTooLarge means that a request is over the limit.
var ErrTooLarge = errors.New("the request is over the limit of 10 MiB")

// ReadBody returns a request's body, unzipped. One that cannot be read might be the
// call that differs, so it is noted in j as the agent's error.
func ReadBody(j *journal.Journal, r *http.Request) ([]byte, error) {
	body, err := readBody(r)
	if err != nil {
		j.Problem(recorder.Problem{
			Code:    recorder.AgentError,
			Subject: "request to " + Host(r),
			Message: fmt.Sprintf("A request to %.255s could not be read: %v. Send less, and wait for the reply.", Host(r), err),
		})
	}
	return body, err
}

func readBody(r *http.Request) (body []byte, err error) {
	var content io.Reader = r.Body
	if r.Header.Get("Content-Encoding") == "gzip" {
		if content, err = gzip.NewReader(content); err != nil {
			return nil, err
		}
	}
	if body, err = io.ReadAll(io.LimitReader(content, maxBody+1)); len(body) > maxBody {
		return nil, ErrTooLarge
	}
	return body, err
}

// Form reads a body in either of the encodings of a form. A file's value is its name.
func Form(r *http.Request, body []byte) (url.Values, bool) {
	switch mediaType, params, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); mediaType {
	case "application/x-www-form-urlencoded":
		values, err := url.ParseQuery(string(body))
		return values, err == nil
	case "multipart/form-data":
		form, err := multipart.NewReader(bytes.NewReader(body), params["boundary"]).ReadForm(2 * maxBody) // all in memory
		if err != nil {
			return nil, false
		}
		for name, files := range form.File {
			for _, file := range files {
				form.Value[name] = append(form.Value[name], file.Filename)
			}
		}
		return form.Value, true
	}
	return nil, false
}

// IsWrite reports whether a request may change something.
func IsWrite(r *http.Request) bool {
	return r.Method != http.MethodGet && r.Method != http.MethodHead && r.Method != http.MethodOptions
}
