package servicetest

import (
	"cmp"
	"context"
	"crypto/tls"
	"iter"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/replaydiff/replaydiff/internal/conf"
	"github.com/replaydiff/replaydiff/internal/testenv/pgtest"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/recorder/internal/journal"
	"github.com/replaydiff/replaydiff/recorder/internal/service"
	"github.com/replaydiff/replaydiff/recorder/internal/writegate"
)

const (
	ownHost       = "proxy.invalid"
	statusUntaken = http.StatusMisdirectedRequest
)

// An Agent uses a service during one trial, of a case in May 2024.
type Agent struct {
	*testing.T
	Env map[string]string

	trial   *service.Trial
	session service.Session
}

// Call hands the session a request such as "POST api.example.com/things". With no host, it is for the proxy's own address.
func (a *Agent) Call(line, body string, header ...string) *httptest.ResponseRecorder {
	method, target, _ := strings.Cut(line, " ")
	host, path, _ := strings.Cut(target, "/")
	request, reply := httptest.NewRequest(method, "http://"+cmp.Or(host, ownHost)+"/"+path, strings.NewReader(body)), httptest.NewRecorder()
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	for pair := range slices.Chunk(header, 2) {
		request.Header.Set(pair[0], pair[1])
	}
	server, serves := a.session.(service.Server)
	blocker, blocks := a.session.(service.Blocker)
	if taken := serves && server.Serve(reply, request) || blocks && blocker.Block(reply, request); !taken {
		reply.WriteHeader(statusUntaken)
	}
	return reply
}

func (a *Agent) end() recorder.Recording {
	a.session.End()
	if collector, ok := a.session.(service.Collector); ok {
		check(a.T, collector.Collect(a.Context()))
	}
	recording, err := a.trial.Journal.Recording()
	check(a.T, err)
	recording.Sends = a.trial.Gate.Sends()
	return recording
}

// Record returns what a service makes of one trial, for its own tests.
func Record(t *testing.T, example Example) recorder.Recording {
	return listen(t, example, open(t, example)).record(nil, example.Act)
}

func open(t *testing.T, example Example) service.Backend {
	checker := new(conf.Checker)
	example.Service.Validate(checker)
	check(t, checker.Err())
	if reader, ok := example.Service.(conf.KeyReader); ok {
		check(t, reader.ReadKeys(checker))
	}
	backend, err := example.Service.Open(t.Context(), func(context.Context, string) (*pgx.ConnConfig, error) {
		db := pgtest.New(t)
		return db.Server.Config(db.Name)
	})
	check(t, err)
	t.Cleanup(func() { check(t, backend.Close()) })
	if loader, ok := backend.(service.Loader); ok {
		check(t, loader.Load(t.Context(), &service.History{Read: example.read}))
	}
	return backend
}

func (e Example) read(q conf.Query, load func(iter.Seq2[recorder.Fields, error]) (int, error)) error {
	_, err := load(func(yield func(recorder.Fields, error) bool) {
		for _, row := range e.Rows[q.SQL] {
			if !yield(row, nil) {
				return
			}
		}
	})
	return err
}

type worker struct {
	Example
	t        *testing.T
	backend  service.Backend
	endpoint service.Endpoint
}

func listen(t *testing.T, example Example, backend service.Backend) *worker {
	isOwn := func(r *http.Request) bool { return r.Host == ownHost }
	endpoint, err := backend.Listen(service.Worker{URL: "http://" + ownHost, IsOwn: isOwn, TLS: new(tls.Config)})
	check(t, err)
	t.Cleanup(func() { check(t, endpoint.Close()) })
	return &worker{example, t, backend, endpoint}
}

func (w *worker) begin(trial *service.Trial, inject func(recorder.Send) writegate.Fault) *Agent {
	trial.Case, trial.Number = recorder.Case{ID: "7", At: time.Date(2024, 5, 1, 9, 0, 0, 0, time.UTC)}, 1
	trial.Journal, trial.Access, trial.Drill = journal.New(trial.Case.At), w.endpoint.Access(), inject != nil
	trial.Gate = writegate.New(trial.Journal, writegate.Options{Inject: inject})
	trial.Announce = func([]service.Webhook, <-chan struct{}) {}
	trial.Complete = func(_ context.Context, action recorder.Action) (recorder.Action, error) { return action, nil }
	session, err := w.endpoint.Begin(trial)
	check(w.t, err)
	return &Agent{T: w.t, Env: trial.Access.Env, trial: trial, session: session}
}

func (w *worker) record(inject func(recorder.Send) writegate.Fault, act func(*Agent)) recorder.Recording {
	agent := w.begin(new(service.Trial), inject)
	act(agent)
	return agent.end()
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
