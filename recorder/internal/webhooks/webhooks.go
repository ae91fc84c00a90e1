// Package webhooks delivers the services' events to the team's application, one at a time, and writes each delivery to the journal.
package webhooks

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/recorder/internal/excerpt"
	"github.com/replaydiff/replaydiff/recorder/internal/journal"
	"github.com/replaydiff/replaydiff/recorder/internal/service"
)

const (
	maxTries  = 3
	replyTime = 10 * time.Second
)

// Options say how a trial's events are delivered.
type Options struct {
	// Receivers are listed by their service's key.
	Receivers map[string][]Receiver
	// Pause stands for the time that an event, or its retry, takes to arrive.
	Pause func(context.Context)
	// Repeat sends the events that are waiting in reverse, and then all of them again.
	Repeat bool
}

// A Queue serves one trial. It is safe for concurrent use.
type Queue struct {
	journal *journal.Journal
	options Options
	ctx     context.Context
	end     context.CancelFunc
	running sync.WaitGroup

	mu sync.Mutex
	// waiting follows round, which is being delivered.
	waiting, round []delivery
	started        bool
}

// A delivery is one try at bringing an event to a receiver.
type delivery struct {
	service.Webhook
	to       Receiver
	answered <-chan struct{}
	try      int
	repeat   bool
}

// New takes events until [Queue.End].
func New(j *journal.Journal, options Options) *Queue {
	q := &Queue{journal: j, options: options}
	q.ctx, q.end = context.WithCancel(context.Background())
	return q
}

// Add queues the events of one write. They wait until answered is closed.
func (q *Queue) Add(webhooks []service.Webhook, answered <-chan struct{}) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, webhook := range webhooks {
		for _, to := range q.options.Receivers[webhook.From] {
			q.waiting = append(q.waiting, delivery{Webhook: webhook, to: to, answered: answered, try: 1})
		}
	}
	if len(q.waiting) > 0 && !q.started && q.ctx.Err() == nil {
		q.started = true
		q.running.Go(q.run)
	}
}

// Pending names the deliveries that are waiting or under way.
func (q *Queue) Pending() (pending []string) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, d := range slices.Concat(q.round, q.waiting) {
		pending = append(pending, fmt.Sprintf("the webhook %s to app.%s", d.Type, d.to.Name))
	}
	slices.Sort(pending)
	return slices.Compact(pending)
}

// End breaks off what is under way, and drops what is waiting.
func (q *Queue) End() {
	q.mu.Lock()
	q.end()
	q.mu.Unlock()
	q.running.Wait()
}

func (q *Queue) run() {
	for first, more := q.next(); more; first, more = q.next() {
		select {
		case <-first.answered:
		case <-q.ctx.Done():
		}
		q.options.Pause(q.ctx)
		for _, d := range q.beginRound() {
			if q.ctx.Err() == nil {
				q.deliver(d)
			}
		}
	}
}

// next ends a round, and returns the delivery that will open the next.
func (q *Queue) next() (first delivery, more bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.round = nil
	if q.started = len(q.waiting) > 0 && q.ctx.Err() == nil; q.started {
		first = q.waiting[0]
	}
	return first, q.started
}

// beginRound takes the deliveries up to the first whose write has not been answered.
func (q *Queue) beginRound() []delivery {
	q.mu.Lock()
	defer q.mu.Unlock()
	count := 0
	for count < len(q.waiting) && isClosed(q.waiting[count].answered) {
		count++
	}
	q.round, q.waiting = slices.Clone(q.waiting[:count]), q.waiting[count:]
	if q.options.Repeat {
		slices.Reverse(q.round)
		for _, d := range q.round[:count] {
			if d.repeat = true; d.try == 1 {
				q.round = append(q.round, d)
			}
		}
	}
	return q.round
}

func isClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}

// deliver puts a delivery that fails behind those that are waiting, as the service's own retry would come later than they do.
func (q *Queue) deliver(d delivery) {
	if d.repeat && d.try == 1 {
		q.journal.Event(recorder.Event{Wire: recorder.WireFault, Code: recorder.WebhookRepeated, Summary: d.Type + ": sent a second time"})
	}
	event := recorder.Event{
		Millis: q.journal.Millis(), Wire: recorder.WireWebhook, Actor: d.From, Outcome: "no reply", Failed: true,
		Summary: fmt.Sprintf("%s to %s%s", d.Type, d.to.Name, d.to.Path),
		Detail:  recorder.Fields{"process": d.to.Name, "id": d.ID, "try": int64(d.try)},
	}
	ctx, cancel := context.WithTimeout(q.ctx, replyTime)
	defer cancel()
	if reply, err := d.to.post(ctx, d.Body, q.journal.Now()); err == nil {
		event.Outcome, event.Failed = strconv.Itoa(reply.StatusCode), reply.StatusCode/100 != 2
		if text := excerpt.Read(reply.Body, d.to.Secret); text != "" {
			event.Detail["reply"] = text
		}
		_ = reply.Body.Close() // it was only read
	}
	event.Detail["end_ms"] = q.journal.Millis()
	if event.Failed && d.try == maxTries {
		event.Code = recorder.WebhookFailed
	}
	q.journal.Event(event)
	if d.try++; event.Failed && d.try <= maxTries {
		q.mu.Lock()
		defer q.mu.Unlock()
		q.waiting = append(q.waiting, d)
	}
}
