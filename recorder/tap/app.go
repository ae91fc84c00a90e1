package tap

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/recorder/internal/appproxy"
	"github.com/replaydiff/replaydiff/recorder/internal/httpproxy"
)

// A Process is one program of the team's application, on one worker.
type Process struct {
	Name string
	// Variable starts the names of the two variables that lead to it.
	Variable string
	// Port is the one on which it listens. HTTP says that it is known to speak HTTP there, and TCP that it may speak anything.
	Port      int
	HTTP, TCP bool
	Hosts     []string
	// Webhooks has the path that takes each service's events.
	Webhooks map[string]string
	// FakeClock says that it is expected to read the case's time.
	FakeClock bool
	// Login is its own in the worker's database.
	Login *pgconn.Config
}

// ListenForApp gives each process taps of its own, and every actor a way to call it. Call it once, before the first trial.
func (t *Taps) ListenForApp(processes []Process) error {
	t.name, t.processes = recorder.ActorAgent, processes
	for _, p := range processes {
		a := &actor{name: p.Name}
		t.app = append(t.app, a)
		if err := t.listen(a, p.Login); err != nil {
			return fmt.Errorf("start the taps of app.%s: %w", p.Name, err)
		}
	}
	t.addReceivers()
	for _, a := range t.actors() {
		for i := range processes {
			if err := t.leadTo(&processes[i], a); err != nil {
				return err
			}
		}
	}
	return nil
}

// leadTo opens the address at which one actor calls a process. The agent cannot go round it to a process that speaks HTTP.
func (t *Taps) leadTo(p *Process, from *actor) error {
	proxy, err := httpproxy.Listen(t.network.redirect, router{taps: t, from: from, to: p})
	if err != nil {
		return err
	}
	from.toApp = append(from.toApp, proxy)
	port := p.Port
	if p.HTTP && from == &t.actor {
		port = proxy.Port()
	}
	access := &from.access
	access.Env[p.Variable+"_URL"], access.Env[p.Variable+"_PORT"] = proxy.URL(), strconv.Itoa(port)
	access.Ports = append(access.Ports, proxy.Port(), port)
	access.Addresses["app."+p.Name] = fmt.Sprintf("%s:%d", loopback, proxy.Port())
	return nil
}

func (t *Taps) actors() []*actor { return append([]*actor{&t.actor}, t.app...) }

func (t *Taps) process(name string) int {
	return slices.IndexFunc(t.processes, func(p Process) bool { return p.Name == name })
}

// calledBy finds the process that a request to an actor's gateway is for. Some clients send even a loopback address there.
func (t *Taps) calledBy(from *actor, r *http.Request) *Process {
	host := httpproxy.Host(r)
	for i, p := range t.processes {
		isPort := func(port int) bool { return strings.HasSuffix(r.Host, fmt.Sprint(":", port)) }
		if slices.ContainsFunc(p.Hosts, func(name string) bool { return strings.EqualFold(name, host) }) ||
			(host == loopback || host == "localhost") && (isPort(p.Port) || isPort(from.toApp[i].Port())) {
			return &t.processes[i]
		}
	}
	return nil
}

// AppAccess returns the variables that lead a process to its taps, and the ports that it may connect to.
func (t *Taps) AppAccess(name string) (env map[string]string, ports []int) {
	access := t.app[t.process(name)].access
	return access.Env, access.Ports
}

// AppStopped ends the database sessions of a process that is dead.
func (t *Taps) AppStopped(name string) { t.app[t.process(name)].postgres.Disconnect() }

// Send makes a request of a process, which is on no timeline. Only the path and the query of its URL count.
// Redirects are not followed.
func (t *Taps) Send(name string, r *http.Request) (*http.Response, error) {
	r.URL.Scheme, r.URL.Host = "http", fmt.Sprint("localhost:", t.processes[t.process(name)].Port)
	reply, err := appproxy.Transport.RoundTrip(r)
	if err == nil {
		t.app[t.process(name)].clock.Learn(reply)
	}
	return reply, err
}

// OutsideCase runs f, in which the application starts or is reset, with the services' clock at now. What the application does meanwhile
// belongs to no case. Its row changes stay if keep is set, and are otherwise undone with the next trial. The problems are what it was refused.
func (t *Taps) OutsideCase(ctx context.Context, now time.Time, keep bool, f func() error) (problems []recorder.Problem, err error) {
	previous, outside := t.trial.Load(), &Trial{taps: t, isGap: true}
	if err := outside.begin(ctx, recorder.Case{At: now}); err != nil {
		return nil, err
	}
	t.trial.Store(outside)
	late := previous != nil && previous.endGap()
	outside.releaseApp()
	failure := f()
	outside.holdApp()
	if err := outside.beginGap(ctx); err != nil {
		return nil, err
	}
	if outside.endGap(); late || outside.eventCount() > 0 {
		t.trial.Load().noteLateWork()
	}
	recording, _ := outside.journal.Recording() // a wire that broke shows again in the trial
	if failure != nil {
		return recording.Problems, failure
	}
	return recording.Problems, t.rows.Adopt(ctx, keep)
}

func (t *Trial) releaseApp() {
	for _, a := range t.taps.app {
		a.postgres.Use(t.journal.As(a.name))
		a.postgres.Release()
	}
}

// holdApp ends the calls to the application, and keeps it out of the database. Its connections stay as they are.
func (t *Trial) holdApp() {
	t.webhooks.End()
	t.calls.End()
	for _, a := range t.taps.app {
		if a.postgres.Hold() {
			t.journal.Problem(recorder.Problem{
				Code: recorder.Timeout, Subject: "app." + a.name,
				Message: fmt.Sprintf("A transaction of app.%s was still open when the case ended, so its effect is unknown.", a.name),
			})
		}
		a.postgres.Use(nil)
	}
}

// Pending names what is under way just now: calls to the application, its own calls and transactions, and webhooks.
func (t *Taps) Pending() []string {
	trial := t.trial.Load()
	return append(trial.underWay(), trial.webhooks.Pending()...)
}

func (t *Trial) underWay() []string {
	pending := t.calls.Pending()
	for _, a := range t.taps.app {
		if a.requests.Load() > 0 {
			pending = append(pending, "a call by app."+a.name)
		}
		if a.postgres.Busy() {
			pending = append(pending, "a transaction of app."+a.name)
		}
	}
	return pending
}

// Activity grows with each event but a statement that has been seen before, as a poll has.
func (t *Taps) Activity() (count int) {
	recording, _ := t.trial.Load().journal.Recording() // End reports a failure
	seen := map[string]bool{}
	for _, event := range recording.Events {
		if event.Wire != recorder.WireSQL {
			count++
			continue
		}
		// Some clients write the time into the text.
		seen[event.Actor+strings.Join(strings.FieldsFunc(event.Summary, unicode.IsDigit), "")] = true
	}
	return count + len(seen)
}
