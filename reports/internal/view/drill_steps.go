package view

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/replaydiff/replaydiff/differ/audit"
	"github.com/replaydiff/replaydiff/internal/kinds"
	"github.com/replaydiff/replaydiff/recorder"
)

// maxSendSteps bounds the lines for one start. drills.json has every send.
const maxSendSteps = 15

// A Step is one line of a drill's timeline.
type Step struct {
	Millis float64       `json:"ms"`
	Wire   recorder.Wire `json:"wire"`
	// Summary numbers the idempotency keys, so that it shows which are the same without quoting any.
	Summary string `json:"summary"`
	Key     string `json:"key,omitempty"`
	Outcome string `json:"outcome,omitempty"`
	// Faulted marks what the drill did.
	Faulted bool `json:"faulted,omitempty"`
	// SQL is the statement, which may hold customer data.
	SQL string `json:"sql,omitempty"`
	// Mark is "duplicate", or "at fault" on any other step that made the drill fail.
	Mark string `json:"mark,omitempty"`
}

// Line is the step without its key and its SQL.
func (s Step) Line() string {
	line := fmt.Sprintf("%.0f ms: %s", s.Millis, s.Summary)
	if s.Outcome != "" {
		line += ": " + s.Outcome
	}
	if s.Mark != "" {
		line += " (" + s.Mark + ")"
	}
	return line
}

const (
	duplicate = "duplicate"
	atFault   = "at fault"
)

func stepsOf(trial audit.DrillTrial) (steps []Step) {
	keys := keyNumbers{}
	// Where something was done again, the first time is not at fault.
	if slices.ContainsFunc(trial.Starts, func(s audit.Start) bool {
		return len(s.Repeats) > 0 || slices.ContainsFunc(s.Statements, func(sql audit.Statement) bool { return sql.Repeat })
	}) {
		trial.Blames = ""
	}
	for _, start := range trial.Starts {
		work := sendSteps(start, keys, trial.Blames)
		for _, statement := range start.Statements {
			work = append(work, statementStep(statement, trial.Blames))
		}
		slices.SortStableFunc(work, func(a, b Step) int { return cmp.Compare(a.Millis, b.Millis) })
		steps = append(append(steps, Step{Millis: start.Millis, Wire: recorder.WireAgent, Summary: start.Note}), work...)
		steps = append(steps, Step{Millis: start.EndMillis, Wire: recorder.WireAgent, Summary: string(start.End), Faulted: start.End == audit.Killed})
	}
	return steps
}

func sendSteps(start audit.Start, keys keyNumbers, blamed string) (steps []Step) {
	for i := 0; i < len(start.Sends); {
		sends := start.Sends[i:]
		if len(steps) == maxSendSteps {
			return append(steps, Step{Millis: sends[0].Millis, Wire: sends[0].Wire, Summary: "and " + Count(len(sends), "further send")})
		}
		n := alike(sends)
		step := sendStep(sends[:n], keys)
		step.Mark = markOf(slices.Contains(start.Repeats, i), sends[0].Applied && sends[0].Kind == blamed)
		steps, i = append(steps, step), i+n
	}
	return steps
}

func statementStep(s audit.Statement, blamed string) Step {
	step := Step{Millis: s.Millis, Wire: recorder.WireSQL, Summary: cmp.Or(s.Kind, "a write"), SQL: s.SQL, Outcome: "ran"}
	if s.Failed {
		step.Outcome = "failed"
	}
	step.Mark = markOf(s.Repeat, !s.Failed && blamed != "" && s.Kind == blamed)
	return step
}

func markOf(repeat, blamed bool) string {
	switch {
	case repeat:
		return duplicate
	case blamed:
		return atFault
	}
	return ""
}

// alike counts the sends at the front that ask the same, and come to nothing in the same way.
func alike(sends []recorder.Send) int {
	first := sends[0]
	n := slices.IndexFunc(sends, func(s recorder.Send) bool {
		return s.Applied || s.Digest != first.Digest || sendOutcome(s) != sendOutcome(first)
	})
	if n < 0 {
		return len(sends)
	}
	return max(n, 1)
}

// keyNumbers counts from 1, in the order in which the keys were first sent.
type keyNumbers map[string]int

func (k keyNumbers) of(key string) int {
	if k[key] == 0 {
		k[key] = len(k) + 1
	}
	return k[key]
}

func sendStep(sends []recorder.Send, keys keyNumbers) Step {
	send := sends[0]
	step := Step{Millis: send.Millis, Wire: send.Wire, Summary: send.Kind, Outcome: sendOutcome(send), Faulted: send.Fault != ""}
	if send.Amount > 0 {
		step.Summary += " of " + recorder.FormatMoney(send.Amount, send.Currency)
	}
	if len(sends) > 1 {
		step.Summary += fmt.Sprintf(", %d times in %.0f ms", len(sends), sends[len(sends)-1].Millis-send.Millis)
	}
	var numbers []int
	for _, s := range sends {
		if s.IdempotencyKey != "" {
			numbers = append(numbers, keys.of(s.IdempotencyKey))
		}
	}
	switch numbers = slices.Compact(slices.Sorted(slices.Values(numbers))); {
	case len(numbers) > 1:
		step.Summary += fmt.Sprintf(", %d keys", len(numbers))
	case len(numbers) == 1:
		step.Summary, step.Key = step.Summary+fmt.Sprintf(", key %d", numbers[0]), send.IdempotencyKey
	case kinds.Idempotent(string(send.Wire)):
		step.Summary += ", no key"
	}
	return step
}

func sendOutcome(send recorder.Send) string {
	effect := "no effect"
	if send.Applied {
		effect = "took effect"
	}
	switch {
	case send.Fault != "":
		return effect + "; " + send.Fault
	case send.Applied:
		return effect
	case send.Status < 400:
		return effect + "; the first answer was given again"
	}
	return fmt.Sprintf("%s; refused with %d", effect, send.Status)
}
