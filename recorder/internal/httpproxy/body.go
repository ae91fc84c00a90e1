package httpproxy

import (
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"net/http"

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
