package stripe

import "sync"

// recent holds the answers to the latest small queries. One write is tried several times
// before it is made, and asks the same each time. The history changes only when it is loaded.
type recent struct {
	mu      sync.Mutex
	answers map[any][]object
}

const (
	maxRecentAnswers = 512
	maxRecentObjects = 8 // in one answer
)

// answer returns what was found for a comparable question, or else asks. Callers must not change it.
func (r *recent) answer(question any, ask func() ([]object, error)) ([]object, error) {
	r.mu.Lock()
	found, known := r.answers[question]
	r.mu.Unlock()
	if known {
		return found, nil
	}
	found, err := ask()
	if err != nil || len(found) > maxRecentObjects {
		return found, err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.answers == nil || len(r.answers) >= maxRecentAnswers {
		r.answers = map[any][]object{}
	}
	r.answers[question] = found
	return found, nil
}

func (r *recent) forget() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.answers = nil
}
