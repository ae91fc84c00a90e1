package replay

import (
	"slices"
	"time"

	"github.com/replaydiff/replaydiff/recorder"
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
