package view

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/recorder"
)

// An Event is one step of the timeline.
type Event struct {
	Millis float64       `json:"ms"`
	Wire   recorder.Wire `json:"wire"`
	// Actor is set on a process's step.
	Actor   string `json:"actor,omitempty"`
	Summary string `json:"summary"`
	Outcome string `json:"outcome,omitempty"`
	Failed  bool   `json:"failed,omitempty"`
	Detail  []Fact `json:"detail,omitempty"`
	Rows    *Rows  `json:"rows,omitempty"`
	// Caused is what the application did for this step of the agent's, and Tally counts it.
	Caused []Event `json:"caused,omitempty"`
	Tally  string  `json:"tally,omitempty"`
	// Routine marks a statement that neither failed nor is known to have changed a row.
	Routine bool `json:"-"`
}

var changedRows = regexp.MustCompile(`^(INSERT \d+|UPDATE|DELETE|MERGE|COPY) [1-9]|^NOTIFY`)

// A folder puts the application's events beneath the agent's. No tap sees a cause, so it goes by time and process.
type folder struct {
	steps []Event
	// calls are those to the application, and the webhooks, with the step beneath which each lies.
	calls []placedCall
	// background is the step that work outside any call is put down to, and announcer that of the last write to a service.
	background, announcer int
	accepted              bool
}

type placedCall struct {
	recorder.Event
	step int
}

func describeTimeline(events []recorder.Event) []Event {
	f := folder{background: -1, announcer: -1}
	for _, e := range events {
		shown := Event{
			Millis: e.Millis, Wire: e.Wire, Summary: e.Summary, Outcome: e.Outcome, Failed: e.Failed, Detail: eventFacts(e), Rows: describeRows(e.Rows),
			Routine: e.Wire == recorder.WireSQL && !e.Failed && !changedRows.MatchString(e.Outcome),
		}
		step := len(f.steps)
		if e.Actor == "" || e.Actor == recorder.ActorAgent {
			f.steps = append(f.steps, shown)
			f.noteOwn(e, step)
		} else {
			step, shown.Actor = f.causeOf(e), e.Actor
			f.steps[step].Caused = append(f.steps[step].Caused, shown)
		}
		if e.Wire == recorder.WireApp || e.Wire == recorder.WireWebhook {
			f.calls = append(f.calls, placedCall{e, step})
		} else if e.Detail["write"] == true && !e.Failed {
			f.announcer = step
		}
	}
	for i, step := range f.steps {
		f.steps[i].Tally = tallyOf(step.Caused)
	}
	return f.steps
}

// noteOwn takes the agent's latest write for the cause of what follows, unless an earlier one was answered 202, which promises later work.
func (f *folder) noteOwn(e recorder.Event, step int) {
	wrote := e.Detail["write"] == true || e.Wire == recorder.WireSQL && changedRows.MatchString(e.Outcome)
	if accepted := e.Outcome == "202"; wrote && !e.Failed && (accepted || !f.accepted) {
		f.background, f.accepted = step, accepted
	}
}

func (f *folder) causeOf(e recorder.Event) int {
	if e.Wire == recorder.WireWebhook && f.announcer >= 0 {
		f.background = f.announcer
		return f.background
	}
	for _, call := range slices.Backward(f.calls) {
		end, _ := strconv.ParseFloat(display(call.Detail["end_ms"]), 64) // a call with no end holds nothing
		isRead := call.Wire == recorder.WireApp && call.Detail["write"] != true
		if call.Detail["process"] == e.Actor && e.Millis <= end && (!isRead || e.Detail["write"] != true && e.Wire != recorder.WireMail) {
			return call.step
		}
	}
	if f.background < 0 {
		f.background = len(f.steps)
		f.steps = append(f.steps, Event{Millis: e.Millis, Wire: recorder.WireApp, Summary: "The application's own work"})
	}
	return f.background
}

// tallyOf reads like "12 sql · 1 stripe · 2 webhook (1 failed)".
func tallyOf(caused []Event) string {
	var wires []recorder.Wire
	counts, failures := map[recorder.Wire]int{}, map[recorder.Wire]int{}
	for _, e := range caused {
		if counts[e.Wire]++; counts[e.Wire] == 1 {
			wires = append(wires, e.Wire)
		}
		if e.Failed {
			failures[e.Wire]++
		}
	}
	var parts []string
	for _, wire := range wires {
		part := Sprintf("%d %s", counts[wire], wire)
		if failures[wire] > 0 {
			part += Sprintf(" (%d failed)", failures[wire])
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, " · ")
}

// undelivered names the webhooks that the application never took. They stand beside what is missing, or else beside the worst finding.
func undelivered(result differ.Result, finding int) (hints []string) {
	isMissing := func(f differ.Finding) bool { return f.Code == differ.Missing }
	if !isMissing(result.Findings[finding]) && (finding > 0 || slices.ContainsFunc(result.Findings, isMissing)) {
		return nil
	}
	for _, e := range result.Events {
		hint := Sprintf("The webhook %s failed on every try (%s), which may explain this.", e.Summary, cmp.Or(e.Outcome, "no reply"))
		if e.Code == recorder.WebhookFailed && !slices.Contains(hints, hint) {
			hints = append(hints, hint)
		}
	}
	return hints
}
