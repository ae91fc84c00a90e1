package large

import (
	"context"
	"io"
	"runtime"
	"sync"

	"golang.org/x/sync/semaphore"
)

const (
	// maxRequest is the limit of every wire.
	maxRequest = 10 << 20
	// inFlight is how many bytes of large requests all workers handle at a time. Handling one takes several times its size.
	inFlight = 2 * maxRequest
)

var room = semaphore.NewWeighted(inFlight)

// Admit waits until there is room to handle a request of that many bytes, or of an unknown number if it is negative.
// A small one never waits. Call done when the request has been handled.
func Admit(size int64) (done func()) {
	if 0 <= size && size <= Limit {
		return func() {}
	}
	if size < 0 || size > maxRequest {
		size = maxRequest
	}
	_ = room.Acquire(context.Background(), size) // fails only with its context
	return func() {
		if size > maxRequest/4 {
			runtime.GC() // or its copies would stay until the heap has doubled
		}
		room.Release(size)
	}
}

// A Reader calls [Admit] once a request has turned out to be large.
type Reader struct {
	from       io.Reader
	size, read int64
	once       sync.Once
	done       func()
}

// NewReader reads a request of that many bytes, or of an unknown number if it is negative.
func NewReader(from io.Reader, size int64) *Reader { return &Reader{from: from, size: size} }

func (r *Reader) Read(p []byte) (int, error) {
	if r.read > Limit {
		r.once.Do(func() { r.done = Admit(r.size) })
	}
	n, err := r.from.Read(p)
	r.read += int64(n)
	return n, err
}

// Close gives the room back. It does not close what was read from.
func (r *Reader) Close() error {
	r.once.Do(func() {})
	if r.done != nil {
		r.done()
		r.done = nil
	}
	return nil
}
