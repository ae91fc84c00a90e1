package writegate

import (
	"bytes"
	"cmp"
	"maps"
	"net/http"
)

// A Reply is an answer that is held back until the gate has done with its effect.
// A wire that does not speak HTTP reads only its status.
type Reply struct {
	status int
	header http.Header
	body   bytes.Buffer

	cut, noRetry bool
}

// Header implements [http.ResponseWriter].
func (r *Reply) Header() http.Header {
	if r.header == nil {
		r.header = http.Header{}
	}
	return r.header
}

// WriteHeader implements [http.ResponseWriter].
func (r *Reply) WriteHeader(status int) { r.status = status }

// Write implements [http.ResponseWriter].
func (r *Reply) Write(p []byte) (int, error) { return r.body.Write(p) }

// Status is 200 unless another was written.
func (r *Reply) Status() int { return cmp.Or(r.status, http.StatusOK) }

// Text is the body.
func (r *Reply) Text() string { return r.body.String() }

// Cut reports whether the connection is to end with no answer.
func (r *Reply) Cut() bool { return r.cut }

// NoRetry reports whether the service is to tell its SDKs not to try again, if it has a way to.
func (r *Reply) NoRetry() bool { return r.noRetry }

// Send answers the agent. It must be the last thing that a handler does.
func (r *Reply) Send(w http.ResponseWriter) {
	if r.cut {
		panic(http.ErrAbortHandler) // how a handler asks the server to hang up
	}
	maps.Copy(w.Header(), r.header)
	w.WriteHeader(r.Status())
	_, _ = w.Write(r.body.Bytes()) // the agent may have hung up
}
