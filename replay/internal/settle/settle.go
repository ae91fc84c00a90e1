// Package settle tells whether work is left in a worker's job queues, or by the config's settle section.
// It also takes the queues' bookkeeping out of a recording, and puts the jobs that are left into it.
package settle

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"regexp"
	"slices"
	"strings"

	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/replay/internal/agent"
	"github.com/replaydiff/replaydiff/replay/internal/catalog"
	"github.com/replaydiff/replaydiff/replay/internal/config"
	"github.com/replaydiff/replaydiff/replay/internal/initconfig"
	"github.com/replaydiff/replaydiff/replay/internal/jobqueue"
	"github.com/replaydiff/replaydiff/replay/internal/workerdb"
)

// A Plan is shared by all workers.
type Plan struct {
	cfg *config.Config
	// command is nil if the config has none.
	command *agent.Program
}

// NewPlan checks settle.command as [agent.New] does the agent. Provided names the worker's variables.
func NewPlan(cfg *config.Config, provided []string) (p *Plan, err error) {
	p = &Plan{cfg: cfg}
	if cfg.Settle != nil && len(cfg.Settle.Command) > 0 {
		p.command, err = agent.NewProgram(cfg, "settle", cfg.Settle.Command, nil, provided)
	}
	return p, err
}

// A Watch looks after one worker's database.
type Watch struct {
	*Plan
	db    *workerdb.DB
	wires agent.Wires
	// recorded are the kinds that the history has, and trails the tables that are audit trails.
	recorded map[string]bool
	trails   []string

	queues []jobqueue.Queue
	// agentPolls is set once a served agent has used a queue itself.
	agentPolls bool
}

// NewWatch is called once the application's taps listen.
func (p *Plan) NewWatch(db *workerdb.DB, template *workerdb.Template) (_ *Watch, err error) {
	w := &Watch{Plan: p, db: db, recorded: map[string]bool{}}
	for _, source := range p.cfg.Human {
		w.recorded[source.Kind] = true
	}
	for _, c := range template.History.Cases {
		for _, a := range c.Human {
			w.recorded[a.Kind] = true
		}
	}
	for _, table := range template.Tables.Tables {
		if p.cfg.Settles() && p.isTrail(table) {
			w.trails = append(w.trails, table.Name())
		}
	}
	if p.command != nil {
		w.wires.Refused = func(netip.AddrPort) {} // the command fails, and says so itself
		w.wires.Env, w.wires.Ports, err = db.ListenForSettle()
	}
	return w, err
}

var trailName = regexp.MustCompile(`(?i)(version|audit|history|log|event|revision|change|trail)s?$`)

// isTrail goes by the name too, since rewind.changes may read the application's own data.
func (p *Plan) isTrail(table *catalog.Table) bool {
	return initconfig.IsTrail(table) || trailName.MatchString(table.Relation) &&
		slices.ContainsFunc(p.cfg.Rewind.Changes, func(q config.Query) bool { return workerdb.Mentions(q.SQL, table.Relation) })
}

// Settles is [config.Config.Settles].
func (w *Watch) Settles() bool { return w.cfg.Settles() }

// Section is the config's, or an empty one.
func (w *Watch) Section() config.Settle { return w.cfg.SettleSection() }

// AgentPolls reports whether the agent is known to work a queue, and so to ask for jobs between cases.
func (w *Watch) AgentPolls() bool { return w.agentPolls }

// Reset finds the queues, and takes out the jobs that are not the case's. Call it while nothing else can reach the database.
func (w *Watch) Reset(ctx context.Context) (err error) {
	if !w.Settles() {
		return nil
	}
	conn := w.db.Conn()
	if w.queues, err = jobqueue.Find(ctx, conn); err != nil {
		return err
	}
	for _, q := range w.queues {
		if !q.Installed() {
			err = w.db.Taps.Unrecorded(ctx, func() error { return q.Install(ctx, conn, !w.cfg.Agent.FakeClock) })
		}
		if err := errors.Join(err, q.Clear(ctx, conn)); err != nil {
			return err
		}
	}
	return nil
}

// Writes grows with each change to a row, but for a queue's heartbeats and the like.
func (w *Watch) Writes(ctx context.Context) (int, error) {
	var incidental []string
	for _, q := range w.queues {
		incidental = append(incidental, q.Incidental()...)
	}
	return w.db.Taps.Writes(ctx, incidental)
}

// Jobs names those that are due or running. If there are none, next is the one that the clock would start first, if any.
func (w *Watch) Jobs(ctx context.Context) (pending []string, next *Delayed, err error) {
	for _, q := range w.queues {
		jobs, err := q.Jobs(ctx, w.db.Conn(), nil)
		if err != nil {
			return nil, nil, err
		}
		for _, job := range jobs {
			switch {
			case job.State == jobqueue.Due:
				pending = append(pending, describe(q, job)+", which no worker has taken")
			case job.State == jobqueue.Running:
				pending = append(pending, describe(q, job))
			case job.State == jobqueue.Delayed && (next == nil || job.RunAt.Before(next.job.RunAt)):
				next = &Delayed{q, job}
			}
		}
	}
	return pending, next, nil
}

// A Delayed job waits only for the clock.
type Delayed struct {
	queue jobqueue.Queue
	job   jobqueue.Job
}

func (d Delayed) String() string { return describe(d.queue, d.job) }

// Hurry starts it without waiting.
func (w *Watch) Hurry(ctx context.Context, d Delayed) error {
	return d.queue.Hurry(ctx, w.db.Conn(), d.job)
}

func describe(q jobqueue.Queue, job jobqueue.Job) string {
	return fmt.Sprintf("the job %s in %s", job.Name, q.Library())
}

// isQueues reports whether an event is a statement on a queue's tables.
func (w *Watch) isQueues(e recorder.Event) bool {
	return e.Wire == recorder.WireSQL && slices.ContainsFunc(w.queues, func(q jobqueue.Queue) bool { return q.NamedIn(e.Summary) })
}

func (w *Watch) isIdlePoll(e recorder.Event) bool {
	return strings.HasSuffix(e.Outcome, " 0") && !e.Failed && w.isQueues(e)
}
