package review_test

import (
	"context"
	"encoding/json"
	"path/filepath"
	"sync"
	"testing"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/differ/gate"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/reports"
	"github.com/replaydiff/replaydiff/reports/review"
)

// A sample is a served run of four cases, each named for its outcome: critical, major, error and match.
type sample struct {
	url      string
	run      *reports.Run
	baseline string
	drafts   map[string]gate.Entry
	stop     func()
}

func serveSample(t *testing.T) sample {
	t.Helper()
	run := sampleRun(t)
	s := sample{run: run, baseline: filepath.Join(t.TempDir(), "baseline.json"), drafts: map[string]gate.Entry{}}
	drafts, err := gate.Entries(run.Results())
	check(t, err)
	for _, draft := range drafts {
		s.drafts[draft.Case] = draft
	}
	return s.again(t)
}

// again starts another server on the same run and baseline.
func (s sample) again(t *testing.T) sample {
	t.Helper()
	server, err := review.Listen(s.run, review.Options{Baseline: s.baseline, Author: "reviewer"})
	check(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	done := make(chan error)
	go func() { done <- server.Serve(ctx) }()
	s.url, s.stop = server.URL(), sync.OnceFunc(func() {
		cancel()
		check(t, <-done)
	})
	t.Cleanup(s.stop)
	return s
}

func sampleRun(t *testing.T) *reports.Run {
	t.Helper()
	did := func(kind string, fields recorder.Fields) []recorder.Action {
		return []recorder.Action{{Kind: kind, Fields: fields, Status: recorder.Applied, Source: recorder.Observed}}
	}
	recordings := map[string]recorder.Recording{
		"critical": {Actions: did("refund", recorder.Fields{"charge": "ch_1", "amount": json.Number("500"), "currency": "eur"})},
		"major":    {Actions: did("tag", recorder.Fields{"name": "vip"})},
		"error":    {Problems: []recorder.Problem{{Code: recorder.AgentError, Message: "The agent exited with status 1."}}},
		"match":    {},
	}
	folder, err := reports.Create(t.TempDir(), recorder.Manifest{Cases: []string{"critical", "major", "error", "match"}, Repeat: 1}, differ.Rules{})
	check(t, err)
	for id, recording := range recordings {
		recording.Trial = 1
		check(t, folder.Add(differ.Judge(recorder.Case{ID: id}, recording, differ.Rules{})))
	}
	run, err := folder.Finish()
	check(t, err)
	return run
}

// decided is a case's entry with one decision on all of its findings, whether or not that is allowed.
func (s sample) decided(id string, decision gate.Decision) gate.Entry {
	entry := s.drafts[id]
	entry.Findings = append([]gate.Finding(nil), entry.Findings...)
	for i := range entry.Findings {
		entry.Findings[i].Decision = decision
	}
	return entry
}

// write replaces the baseline, as an editor or git would.
func (s sample) write(t *testing.T, entries ...gate.Entry) {
	t.Helper()
	baseline := gate.NewBaseline(differ.Rules{})
	for _, entry := range entries {
		check(t, baseline.Put(entry))
	}
	check(t, reports.WriteBaseline(s.baseline, baseline))
}

func (s sample) read(t *testing.T) *gate.Baseline {
	t.Helper()
	baseline, err := reports.ReadBaseline(s.baseline)
	check(t, err)
	return baseline
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
