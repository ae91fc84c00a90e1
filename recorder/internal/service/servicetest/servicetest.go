// Package servicetest is the suite that every service passes.
package servicetest

import (
	"fmt"
	"maps"
	"net"
	"net/http"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/replaydiff/replaydiff/internal/kinds"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/recorder/internal/service"
	"github.com/replaydiff/replaydiff/recorder/internal/writegate"
)

// An Example is a configured service and an ordinary use of it.
type Example struct {
	Service service.Service
	// Rows are what each query in its section returns, by its SQL.
	Rows map[string][]recorder.Fields
	// Act must not fail the test on an error from the service, since the suite injects some.
	Act func(*Agent)
	// Kinds are those of the actions that Act takes, in order.
	Kinds []string
}

// Run checks the rules of the contract.
func Run(t *testing.T, example Example) {
	backend := open(t, example)
	for name, rule := range map[string]func(*testing.T, *worker){
		"it sets the variables that it names":          namesItsVariables,
		"its ports are open until it is closed":        ownsItsPorts,
		"it leaves other hosts alone":                  leavesOtherHosts,
		"a trial sees nothing of the one before":       forgetsEachTrial,
		"a worker sees nothing of another":             keepsWorkersApart,
		"a write that a fault withholds has no effect": obeysFaults,
		"work between two trials is not lost":          noticesGaps,
	} {
		t.Run(name, func(t *testing.T) { rule(t, listen(t, example, backend)) })
	}
}

func namesItsVariables(t *testing.T, w *worker) {
	if diff := cmp.Diff(slices.Sorted(slices.Values(w.Service.EnvNames())), slices.Sorted(maps.Keys(w.endpoint.Access().Env))); diff != "" {
		t.Errorf("(-named +set):\n%s", diff)
	}
}

func ownsItsPorts(t *testing.T, w *worker) {
	ports := w.endpoint.Access().Ports
	for _, port := range ports {
		conn, err := net.Dial("tcp", fmt.Sprint("127.0.0.1:", port))
		check(t, err)
		conn.Close()
	}
	check(t, w.endpoint.Close())
	for _, port := range ports {
		listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", port))
		check(t, err)
		listener.Close()
	}
}

func leavesOtherHosts(t *testing.T, w *worker) {
	got := w.record(nil, func(a *Agent) {
		if status := a.Call("POST nobody.invalid/v1/things", "{}").Code; status != statusUntaken {
			t.Errorf("it answered %d", status)
		}
	})
	wantNothing(t, got)
}

func forgetsEachTrial(t *testing.T, w *worker) {
	first, idle, again := w.record(nil, w.Act), w.record(nil, func(*Agent) {}), w.record(nil, w.Act)
	var applied []string
	for _, action := range first.Actions {
		if action.Status == recorder.Applied {
			applied = append(applied, action.Kind)
		}
	}
	if !slices.Equal(applied, w.Kinds) || len(first.Events) == 0 || len(first.Problems) > 0 {
		t.Errorf("want events, no problem and the actions %q, got %+v", w.Kinds, first)
	}
	wantNothing(t, idle)
	if diff := cmp.Diff(first.Actions, again.Actions); diff != "" {
		t.Errorf("(-first +again):\n%s", diff)
	}
}

func keepsWorkersApart(t *testing.T, w *worker) {
	other := listen(t, w.Example, w.backend)
	wantNothing(t, other.record(nil, func(*Agent) { w.record(nil, w.Act) }))
}

func obeysFaults(t *testing.T, w *worker) {
	for _, status := range []int{0, http.StatusServiceUnavailable} {
		got := w.record(func(recorder.Send) writegate.Fault { return writegate.Fault{Withhold: true, Status: status} }, w.Act)
		for _, action := range got.Actions {
			if action.Source == recorder.Observed && action.Status == recorder.Applied {
				t.Errorf("%s went round the gate", action.Kind)
			}
		}
		for _, send := range got.Sends {
			if send.Applied || send.Digest == "" || !slices.Contains(w.Kinds, send.Kind) || status != 0 && send.Status != status {
				t.Errorf("under a fault with the status %d, the send is %+v", status, send)
			}
			if kinds.Of(send.Kind).Money && !kinds.Pays(string(send.Wire)) {
				t.Errorf("no drill would hit %s, as its wire %q is not the name under which it is registered", send.Kind, send.Wire)
			}
		}
	}
}

func noticesGaps(t *testing.T, w *worker) {
	before := w.begin(&service.Trial{Served: true}, nil)
	gap := w.begin(&service.Trial{Gap: true}, nil)
	wantNothing(t, before.end())
	w.Act(gap)
	next := w.begin(&service.Trial{Served: true}, nil)
	if got, _ := gap.trial.Journal.Recording(); len(got.Events) == 0 {
		t.Error("the gap has no event")
	}
	wantNothing(t, next.end())
}

func wantNothing(t *testing.T, got recorder.Recording) {
	t.Helper()
	if len(got.Actions)+len(got.Events)+len(got.Problems)+len(got.Sends) > 0 {
		t.Errorf("want an empty recording, got %+v", got)
	}
}
