package replay

import (
	"slices"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/recorder/tap"
)

// A judge hands results on. It holds a served agent's back until the next trial has shown that no work came late.
type judge struct {
	rules  differ.Rules
	each   func(differ.Result) error
	served bool

	heldCase recorder.Case
	held     *recorder.Recording
}

func (j *judge) add(c recorder.Case, recording recorder.Recording) error {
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
