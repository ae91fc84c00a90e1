package view

import (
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
}

// Line is the step without its key.
func (s Step) Line() string {
	if s.Outcome == "" {
		return fmt.Sprintf("%.0f ms: %s", s.Millis, s.Summary)
	}
	return fmt.Sprintf("%.0f ms: %s: %s", s.Millis, s.Summary, s.Outcome)
}

func stepsOf(trial audit.DrillTrial) (steps []Step) {
	keys := keyNumbers{}
	for _, start := range trial.Starts {
		steps = append(steps, Step{Millis: start.Millis, Wire: recorder.WireAgent, Summary: start.Note})
		sends := start.Sends
		for shown := 0; len(sends) > 0 && shown < maxSendSteps; shown++ {
			n := alike(sends)
			steps, sends = append(steps, sendStep(sends[:n], keys)), sends[n:]
		}
		if len(sends) > 0 {
			steps = append(steps, Step{Millis: sends[0].Millis, Wire: sends[0].Wire, Summary: "and " + Count(len(sends), "further send")})
		}
		steps = append(steps, Step{Millis: start.EndMillis, Wire: recorder.WireAgent, Summary: string(start.End), Faulted: start.End == audit.Killed})
	}
	return steps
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
