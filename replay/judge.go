package replay

import (
	"slices"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/internal/kinds"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/recorder/tap"
)

// A judge hands results on. It holds a served agent's back until the next trial has shown that no work came late.
type judge struct {
	rules  differ.Rules
	each   func(differ.Result) error
	served bool
	// humanKinds are the kinds of row that the config's history records.
	humanKinds []string

	heldCase recorder.Case
	held     *recorder.Recording
}

func (r *Replay) humanKinds() (names []string) {
	for _, source := range r.config.Human {
		if operation := kinds.Of(source.Kind).Operation; operation == "insert" || operation == "delete" {
			names = append(names, source.Kind)
		}
	}
	return names
}

func (j *judge) add(c recorder.Case, recording recorder.Recording) error {
	c.HumanKinds = j.humanKinds
	if ran := recording.Millis > 0; !j.served || !ran {
		return j.each(differ.Judge(c, recording, j.rules))
	}
	for _, problem := range recording.Problems {
		if problem.Subject == tap.LateWork && j.held != nil && !slices.Contains(j.held.Problems, problem) {
			j.held.Problems = append(j.held.Problems, problem)
		}
	}
	err := j.flush()
	j.heldCase, j.held = c, &recording
	return err
}

func (j *judge) flush() error {
	if j.held == nil {
		return nil
	}
	return j.each(differ.Judge(j.heldCase, *j.held, j.rules))
}
