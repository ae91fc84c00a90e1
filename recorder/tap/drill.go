package tap

import (
	"context"
	"time"

	"github.com/replaydiff/replaydiff/recorder/internal/service"
)

// Millis is the time since the trial began.
func (t *Trial) Millis() float64 { return t.journal.Millis() }

// Queued reports whether a send waits behind the one that is held.
func (t *Trial) Queued() bool { return t.gate.Queued() }

// Settle waits for the requests under way, and ends the agent's database sessions. The trial goes on.
func (t *Trial) Settle(ctx context.Context) error {
	t.requests.Lock()
	defer t.requests.Unlock()
	t.taps.postgres.Disconnect()
	return t.gate.Between(func() error { return t.taps.rows.EndSessions(ctx) })
}

// PassTime moves the case's clock on and returns what it then reads. The services forget the trial's idempotency keys.
func (t *Trial) PassTime(span time.Duration) time.Time {
	t.journal.Skip(span)
	for _, clock := range each[service.Clock](t.sessions) {
		clock.TimePassed()
	}
	return t.journal.Now()
}
