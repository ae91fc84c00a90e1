package workerdb

import (
	"slices"
	"sync"
)

// turns lets one worker at a time copy the template. Side by side all copies would end late;
// in turn, the first workers replay while the rest wait. Low numbers go first, as they have the most cases.
type turns struct {
	mu      sync.Mutex
	busy    bool
	waiting []waiter
}

type waiter struct {
	number int
	wake   chan struct{}
}

// take needs no context: once the run is cancelled, each turn is over at once.
func (t *turns) take(number int) {
	t.mu.Lock()
	if !t.busy {
		t.busy = true
		t.mu.Unlock()
		return
	}
	w := waiter{number, make(chan struct{})}
	t.waiting = append(t.waiting, w)
	t.mu.Unlock()
	<-w.wake
}

func (t *turns) pass() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.busy = len(t.waiting) > 0; t.busy {
		slices.SortStableFunc(t.waiting, func(a, b waiter) int { return a.number - b.number })
		close(t.waiting[0].wake)
		t.waiting = t.waiting[1:]
	}
}
