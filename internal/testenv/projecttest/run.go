package projecttest

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/internal/pgserver"
	"github.com/replaydiff/replaydiff/internal/testenv/needs"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/replay"
)

// A Run is a finished replay.
type Run struct {
	Manifest recorder.Manifest
	// Results are newest case first, then by trial.
	Results []differ.Result
}

// Replay writes the project and replays it. Any error fails the test.
func (p Project) Replay(t testing.TB, options replay.Options) Run {
	t.Helper()
	options.Config = p.Write(t)
	return Replay(t, options)
}

// Try is [Project.Replay] for a test that expects an error.
func (p Project) Try(t testing.TB, options replay.Options) (Run, error) {
	t.Helper()
	options.Config = p.Write(t)
	return try(t, options)
}

// Replay replays a project that is on disk already. Any error fails the test.
func Replay(t testing.TB, options replay.Options) Run {
	t.Helper()
	run, err := try(t, options)
	check(t, err)
	return run
}

func try(t testing.TB, options replay.Options) (run Run, err error) {
	t.Helper()
	needs.Time(t)
	prepared, err := replay.Prepare(t.Context(), options)
	if errors.Is(err, pgserver.ErrNotInstalled) {
		needs.Missing(t, err.Error())
	}
	if err != nil {
		return run, err
	}
	err = prepared.Run(t.Context(), func(result differ.Result) error {
		run.Results = append(run.Results, result)
		return nil
	})
	run.Manifest = prepared.Manifest()
	ids := run.Manifest.Cases
	slices.SortFunc(run.Results, func(a, b differ.Result) int {
		return cmp.Or(slices.Index(ids, a.Case)-slices.Index(ids, b.Case), a.Trial-b.Trial)
	})
	return run, errors.Join(err, prepared.Close())
}

// Case returns the first trial of a case, which must have been replayed.
func (r Run) Case(t testing.TB, id string) differ.Result {
	t.Helper()
	i := slices.IndexFunc(r.Results, func(result differ.Result) bool { return result.Case == id })
	if i < 0 {
		t.Fatalf("case %q was not replayed; these were: %q", id, r.Manifest.Cases)
	}
	return r.Results[i]
}

// Outcome is a result's verdict and the codes of its findings, as in "differs wrong_amount extra".
func Outcome(result differ.Result) string {
	outcome := string(result.Verdict)
	for _, finding := range result.Findings {
		outcome += " " + string(finding.Code)
	}
	return outcome
}

// Outcomes gives each case's verdict, findings and exchanges with Stripe.
func (r Run) Outcomes() map[string][]string {
	all := map[string][]string{}
	for _, result := range r.Results {
		lines := []string{Outcome(result)}
		for _, finding := range result.Findings {
			lines = append(lines, finding.Fingerprint)
		}
		for _, event := range result.Events {
			if event.Wire == recorder.WireStripe {
				lines = append(lines, fmt.Sprint(event.Summary, event.Outcome, event.Detail["digest"], event.Detail["id"]))
			}
		}
		all[result.Case] = lines
	}
	return all
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
