// Package journal collects what the wires observe during one trial of a case.
package journal

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/replaydiff/replaydiff/internal/large"
	"github.com/replaydiff/replaydiff/recorder"
)

// The limits keep a runaway agent from filling memory and the run folder.
const (
	maxActions  = 10_000
	maxEvents   = 5_000
	maxProblems = 100
	maxTimeline = 16 << 20 // bytes
)

// A Journal is safe for concurrent use.
type Journal struct {
	actor string
	*notes
}

// notes are shared by the journals of a trial's actors.
type notes struct {
	at      time.Time // the case's moment
	started time.Time // the real moment that stands for it
	skipped atomic.Int64

	mu       sync.Mutex
	actions  []recorder.Action
	events   []recorder.Event
	problems []recorder.Problem
	doubts   []recorder.Doubt
	minted   map[string]bool
	timezone string
	cut      bool // some events were dropped
	failure  error

	actionBytes, eventBytes int
}

// New starts a journal whose clock reads at now, and ticks on.
func New(at time.Time) *Journal {
	return &Journal{notes: &notes{at: at, started: time.Now(), minted: map[string]bool{}}}
}

// As returns the same journal, for writing in an actor's name.
func (j *Journal) As(actor string) *Journal { return &Journal{actor: actor, notes: j.notes} }

// Actor is the name in which j writes.
func (j *Journal) Actor() string { return j.actor }

// ByApp reports whether the actor is a process of the application.
func (j *Journal) ByApp() bool { return recorder.IsApp(j.actor) }

// At is the case's moment.
func (j *Journal) At() time.Time { return j.at }

// Now is the time on the case's clock.
func (j *Journal) Now() time.Time {
	return j.at.Add(time.Since(j.started) + time.Duration(j.skipped.Load()))
}

// Skip moves the case's clock on. The timeline's times do not jump with it.
func (j *Journal) Skip(span time.Duration) { j.skipped.Add(int64(span)) }

// Millis is the time since the case started, for [recorder.Event].
func (j *Journal) Millis() float64 {
	return float64(time.Since(j.started).Microseconds()) / 1000
}

// Event adds a line to the timeline. One that has no time gets the present.
func (j *Journal) Event(e recorder.Event) {
	e.Actor = cmp.Or(e.Actor, j.actor)
	if e.Millis == 0 {
		e.Millis = j.Millis()
	}
	e.Summary, e.Outcome = large.Text(e.Summary), large.Text(e.Outcome)
	e.Detail, _ = large.Fields(e.Detail)
	size := len(e.Summary) + len(e.Outcome) + large.Size(e.Detail)
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.eventBytes += size; len(j.events) >= maxEvents || j.eventBytes > maxTimeline {
		j.cut = true
		return
	}
	j.events = append(j.events, e)
}

// Action adds an action, with its large values cut. Past a limit the case is an error, so that what is
// dropped can never make it a match.
func (j *Journal) Action(a recorder.Action) {
	a.Actor = cmp.Or(a.Actor, j.actor)
	a = large.Action(a)
	size := large.Size(a)
	j.mu.Lock()
	defer j.mu.Unlock()
	switch j.actionBytes += size; {
	case len(j.actions) >= maxActions:
		j.addProblem(recorder.Problem{
			Code:    recorder.AgentError,
			Subject: "too many actions",
			Message: "The agent took more than 10,000 actions, the limit for one case. Look for a loop or an unbounded write.",
		})
	case j.actionBytes > large.Budget:
		j.addProblem(recorder.Problem{
			Code:    recorder.AgentError,
			Subject: "actions too large",
			Message: "The agent's actions take more than 32 MiB, the limit for one case. Look for a loop or an unbounded write.",
		})
	default:
		j.actions = append(j.actions, a)
	}
}

// Problem adds a problem, unless one about the same subject and detail is already there.
func (j *Journal) Problem(p recorder.Problem) {
	if p.Actor = j.actor; j.ByApp() {
		p.Message = "Through app." + j.actor + ": " + p.Message
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	j.addProblem(p)
}

func (j *Journal) addProblem(p recorder.Problem) {
	sameCode := 0
	for i, known := range j.problems {
		if known.Code != p.Code {
			continue
		}
		if known.Kind == p.Kind && known.Subject == p.Subject && known.Detail == p.Detail {
			j.problems[i].Targets = Targets(strings.Fields(known.Targets + " " + p.Targets))
			return
		}
		sameCode++
	}
	if sameCode < maxProblems {
		j.problems = append(j.problems, p)
	}
}

// SetTimezone notes the zone in which the database gave times that have no offset.
func (j *Journal) SetTimezone(name string) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if name != "UTC" && name != "Etc/UTC" {
		j.timezone = name
	}
}

// Started is the real time at which the case's clock read [Journal.At].
func (j *Journal) Started() time.Time { return j.started.UTC() }

// Mint notes an id that was made up during this case, such as a new refund's.
func (j *Journal) Mint(id string) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.minted[id] = true
}

// Minted reports whether id was made up during this case.
func (j *Journal) Minted(id string) bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.minted[id]
}

// Fail notes that a wire itself broke. That is no fault of the agent's, so
// the trial is not judged.
func (j *Journal) Fail(err error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.failure == nil {
		j.failure = err
	}
}

// Recording returns what has been noted, with the events in order of time, and the first failure.
func (j *Journal) Recording() (recorder.Recording, error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	events := slices.Clone(j.events)
	slices.SortStableFunc(events, func(a, b recorder.Event) int { return cmp.Compare(a.Millis, b.Millis) })
	if j.cut {
		events = append(events, recorder.Event{
			Millis:  j.Millis(),
			Wire:    recorder.WireAgent,
			Code:    recorder.TimelineCut,
			Summary: "The timeline is cut at 5,000 events or 16 MiB. Later actions are still judged.",
		})
	}
	return recorder.Recording{
		Timezone: j.timezone,
		Actions:  slices.Clone(j.actions),
		Events:   events,
		Problems: slices.Clone(j.problems),
		Doubts:   slices.Clone(j.doubts),
	}, j.failure
}
