package trial

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/replaydiff/replaydiff/internal/text"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/replay/internal/settle"
)

const (
	// quietTime covers the step from one piece of work to the next, as from a reply to the call that follows it.
	quietTime = 100 * time.Millisecond
	lookEvery = 10 * time.Millisecond
	// maxNamed is how many pending things a timeout names.
	maxNamed = 8
)

// A look is what is seen of the work at one time.
type look struct {
	// progress grows whenever anything happens.
	progress int
	// pending is on the wires, and jobs in the queues.
	pending, jobs []string
	next          *settle.Delayed
}

func (l look) idle() bool { return len(l.pending)+len(l.jobs) == 0 }

// Settle waits until all is done that the agent set off. If that takes too long, the case is a timeout.
//
// Work moves between the wires, the queues and what the config counts, and these cannot be read at one instant. So the
// counts are taken between two looks that find nothing, and hold only if nothing happened from the one to the other.
// A job that waits only for the clock is started last, as all else would be done by its time.
func (t *Trial) Settle(ctx context.Context) error {
	watch := t.worker.Watch
	if !watch.Settles() || t.gaveUp {
		return nil
	}
	t.taps.ReleaseWebhooks()
	limit := watch.Section().Limit()
	s := settling{Trial: t, since: time.Now(), limit: limit, deadline: time.Now().Add(limit)}
	for ; ctx.Err() == nil; time.Sleep(lookEvery) {
		if settled, err := s.step(ctx); settled || err != nil {
			return err
		}
		if time.Now().After(s.deadline) && (len(s.pending) > 0 || s.since.After(s.deadline)) {
			t.unsettled(limit, s.pending)
			return nil
		}
	}
	return ctx.Err()
}

// TryCounts takes the config's counts once, to show that they can be taken.
func (t *Trial) TryCounts(ctx context.Context) error {
	_, err := t.worker.Watch.Counts(ctx, t.taps.Now(), t.worker.Watch.Section().Limit(), t.taps.Between)
	return err
}

// A settling is the state of one wait.
type settling struct {
	*Trial
	limit time.Duration
	// since is when progress was last made, or work last seen.
	since, deadline time.Time
	progress        int
	// pending is what the last step found. Counted is the part that the config counts, which is not asked at each step.
	pending, counted []string
}

func (s *settling) step(ctx context.Context) (settled bool, err error) {
	before, err := s.look(ctx)
	if err != nil {
		return false, err
	}
	// A poll is on the wires for a moment, and makes no progress.
	if before.progress != s.progress || len(before.jobs) > 0 {
		s.progress, s.since = before.progress, time.Now()
	}
	s.pending = slices.Concat(before.pending, before.jobs, s.counted)
	quiet := time.Since(s.since) >= max(quietTime, s.taps.QuietTime())
	if (!before.idle() || !quiet) && time.Now().Before(s.deadline) {
		return false, nil
	}
	if before.next != nil && before.idle() {
		return false, s.hurry(ctx, *before.next)
	}
	if s.counted, err = s.worker.Watch.Counts(ctx, s.taps.Now(), s.limit, s.taps.Between); err != nil {
		return false, err
	}
	if s.pending = slices.Concat(before.pending, before.jobs, s.counted); len(s.pending) > 0 || !quiet {
		if len(s.counted) > 0 { // what follows that work has its quiet time too
			s.since = time.Now()
		}
		return false, nil
	}
	after, err := s.look(ctx)
	return after.idle() && after.next == nil && after.progress == before.progress, err
}

func (s *settling) hurry(ctx context.Context, job settle.Delayed) error {
	s.backoffs = append(s.backoffs, s.Millis())
	if err := s.taps.Between(func() error { return s.worker.Watch.Hurry(ctx, job) }); err != nil {
		return err
	}
	after, err := s.look(ctx)
	if s.pending = append(s.pending, after.jobs...); len(after.jobs) == 0 {
		s.pending = append(s.pending, job.String())
	}
	return err
}

// look reads the progress last, so that it covers whatever ended meanwhile.
func (t *Trial) look(ctx context.Context) (l look, err error) {
	if err := t.worker.App.Alive(); err != nil {
		return l, err
	}
	taps, watch := t.worker.DB.Taps, t.worker.Watch
	l.pending = append(taps.Pending(), t.taps.AgentPending()...)
	err = t.taps.Between(func() (err error) {
		if l.jobs, l.next, err = watch.Jobs(ctx); err == nil {
			l.progress, err = watch.Writes(ctx)
		}
		return err
	})
	l.progress += taps.Activity()
	return l, err
}

// Backoffs are the times at which a job was started without waiting for the clock.
func (t *Trial) Backoffs() []float64 { return t.backoffs }

func (t *Trial) unsettled(limit time.Duration, pending []string) {
	t.gaveUp = true
	pending = slices.Compact(slices.Sorted(slices.Values(pending)))
	if len(pending) == 0 {
		pending = []string{"work that keeps coming"}
	} else if len(pending) > maxNamed {
		pending = append(pending[:maxNamed], "more")
	}
	t.problems = append(t.problems, recorder.Problem{
		Code: recorder.Timeout, Subject: "settle",
		Message: fmt.Sprintf("The case did not settle within %s (settle.timeout). Still under way: %s.",
			limit, text.Printable(strings.Join(pending, "; "))),
	})
}
