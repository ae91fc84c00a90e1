package tap

import (
	"context"
	"slices"
	"time"

	"github.com/replaydiff/replaydiff/recorder"
)

// The subjects of the problems of a served agent that does not rest once it has answered.
const (
	// LateWork was done between the trial before and this one, and may belong to either.
	LateWork = "work between cases"
	// workAfterReply is work that went on for as long as the trial waited.
	workAfterReply = "work after the reply"
)

// patience is how long a trial waits for a served agent to come to rest.
const patience = 5 * time.Second

func (t *Trial) served() bool { return t.take.Quiet > 0 }

// outlived reports whether any process stays after the trial.
func (t *Trial) outlived() bool { return t.served() || len(t.taps.app) > 0 }

// awaitQuiet lets the work that trails a served agent's reply land in the case that caused it.
func (t *Trial) awaitQuiet() {
	for deadline, seen := time.Now().Add(patience), t.eventCount(); time.Now().Before(deadline); {
		time.Sleep(t.quietTime(seen))
		if count := t.eventCount(); count != seen {
			seen = count
		} else if t.requests.TryLock() { // no request is under way
			t.requests.Unlock()
			return
		}
	}
	t.journal.Problem(recorder.Problem{
		Code:    recorder.AgentError,
		Subject: workAfterReply,
		Message: "The agent was still at work 5s after it answered. Have it answer when it is done, and turn its background jobs off.",
	})
}

// quietTime is longer for an agent that has not touched a wire: it may only have put the case in a queue.
func (t *Trial) quietTime(events int) time.Duration {
	if events == 0 {
		return max(t.take.Quiet, time.Second)
	}
	return t.take.Quiet
}

// eventCount leaves out the application, which may poll.
func (t *Trial) eventCount() (count int) {
	recording, _ := t.journal.Recording() // End reports a failure
	for _, event := range recording.Events {
		if event.Actor == t.taps.name {
			count++
		}
	}
	return count
}

// beginGap listens between two trials, only to notice what comes.
func (t *Trial) beginGap(ctx context.Context) error {
	gap := &Trial{taps: t.taps, isGap: true}
	err := gap.begin(ctx, recorder.Case{At: t.journal.At()})
	t.taps.trial.Store(gap)
	return err
}

// passOnLateWork keeps a trial that ends unread from taking late work with it.
func (t *Trial) passOnLateWork() {
	if t.late || t.eventCount() > 0 {
		t.taps.trial.Load().noteLateWork()
	}
}

func (t *Trial) noteLateWork() {
	t.journal.As(t.taps.name).Event(recorder.Event{Wire: recorder.WireAgent, Summary: LateWork})
}

// endGap reports whether anything came from the agent during the gap, or a write from the application.
func (t *Trial) endGap() bool {
	t.calls.End()
	t.requests.Lock()
	defer t.requests.Unlock()
	t.ended = true
	return t.eventCount() > 0 || len(t.gate.Sends()) > 0
}

// sentUnasked reports whether the application wrote to a service before the agent did anything that could have caused it.
// That is work from an earlier case, which waited on a timer.
func (t *Trial) sentUnasked(sends []recorder.Send) bool {
	if len(t.taps.app) == 0 {
		return false
	}
	recording, _ := t.journal.Recording() // End reports a failure
	before := recording.Events
	if cause := slices.IndexFunc(before, func(e recorder.Event) bool {
		return e.Actor == recorder.ActorAgent && slices.Contains([]recorder.Wire{recorder.WireApp, recorder.WireSQL, recorder.WireStripe}, e.Wire)
	}); cause >= 0 {
		sends = slices.DeleteFunc(slices.Clone(sends), func(s recorder.Send) bool { return s.Millis >= before[cause].Millis })
		before = before[:cause]
	} else if slices.ContainsFunc(t.taps.processes, func(p Process) bool { return p.TCP }) {
		return false // the agent may have asked there, unseen
	}
	return slices.ContainsFunc(before, func(e recorder.Event) bool {
		return recorder.IsApp(e.Actor) && slices.ContainsFunc(sends, func(s recorder.Send) bool { return s.Wire == e.Wire })
	})
}

func (t *Trial) reportLateWork() {
	t.late = true
	message := "The agent worked between two cases, so neither can be judged. Have it answer when it is done, and turn its background jobs off."
	if len(t.taps.app) > 0 {
		message = "The agent or the application worked between two cases, so neither can be judged. Have settle count that work."
	}
	t.journal.Problem(recorder.Problem{Code: recorder.AgentError, Subject: LateWork, Message: message})
}
