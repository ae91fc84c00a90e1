package replay

import (
	"slices"
	"time"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/recorder/tap"
	"github.com/replaydiff/replaydiff/replay/internal/agent"
)

// A served agent's trial ends when the wires have been quiet this long. After a worker's last one, nothing else would notice late work.
const (
	quietTime     = 100 * time.Millisecond
	lastQuietTime = time.Second
)

// addAftermath adds what a served agent did after its reply. One that would not rest is stopped, to keep it out of the next case.
func (w worker) addAftermath(recording *recorder.Recording) error {
	exit, err := w.runner.Aftermath()
	if exit.Log != "" {
		recording.Log = agent.JoinLogs(recording.Log, exit.Log)
	}
	if exit.Problem != nil {
		recording.Problems = append(recording.Problems, *exit.Problem)
	}
	if slices.ContainsFunc(recording.Problems, func(p recorder.Problem) bool { return p.Code == recorder.AgentError }) {
		w.runner.Stop()
	}
	return err
}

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
