package agent

import (
	"fmt"
	"slices"
	"strings"
	"sync"
)

const (
	maxLog = 256 << 10
	// logHalf is what a cut log shows of either end, which leaves room for the mark.
	logHalf = maxLog/2 - 64
)

// A log keeps the head and the tail of any amount of output, in bounded memory.
type log struct {
	secrets []string
	// keep is the size of each end. It has a margin, so that a secret that lies across the cut is still found.
	keep       int
	head, tail []byte
	total      int64
}

func newLog(secrets []string) *log {
	margin := 0
	for _, secret := range secrets {
		margin = max(margin, len(secret))
	}
	return &log{secrets: secrets, keep: maxLog/2 + margin}
}

func (l *log) Write(p []byte) (int, error) {
	l.total += int64(len(p))
	toHead := min(len(p), l.keep-len(l.head))
	l.head = append(l.head, p[:toHead]...)
	l.tail = append(l.tail, p[toHead:]...)
	if len(l.tail) > 2*l.keep {
		l.tail = slices.Delete(l.tail, 0, len(l.tail)-l.keep)
	}
	return len(p), nil
}

func (l *log) String() string {
	var head, tail string
	if kept := len(l.head) + len(l.tail); int64(kept) == l.total {
		whole := l.clean(slices.Concat(l.head, l.tail), 0, kept)
		if len(whole) <= maxLog {
			return whole
		}
		head, tail = whole, whole
	} else {
		head, tail = l.clean(l.head, 0, logHalf), l.clean(l.tail, len(l.tail)-logHalf, len(l.tail))
	}
	mark := fmt.Sprintf("\n[… the log is cut here: the agent printed %d bytes …]\n", l.total)
	return firstBytes(head, logHalf) + mark + lastBytes(tail, logHalf)
}

// clean returns output[from:to] as text that is safe to store.
func (l *log) clean(output []byte, from, to int) string {
	return strings.ToValidUTF8(redact(output, from, to, l.secrets), "\uFFFD")
}

// firstBytes and lastBytes cut valid text without leaving half a character.
func firstBytes(text string, n int) string { return strings.ToValidUTF8(text[:min(n, len(text))], "") }
func lastBytes(text string, n int) string  { return strings.ToValidUTF8(text[max(len(text)-n, 0):], "") }

// A sharedLog is the output of a served agent, which is taken case by case.
type sharedLog struct {
	secrets []string

	mu      sync.Mutex
	current *log
}

func newSharedLog(secrets []string) *sharedLog {
	return &sharedLog{secrets: secrets, current: newLog(secrets)}
}

func (s *sharedLog) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.current.Write(p)
}

// take returns the output since it was last called.
func (s *sharedLog) take() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	taken := s.current
	s.current = newLog(s.secrets)
	return taken.String()
}

// joinLogs returns the logs as one, within the limit.
func joinLogs(logs ...string) string {
	joined := newLog(nil)
	_, _ = joined.Write([]byte(strings.Join(logs, "")))
	return joined.String()
}
