package replay

import (
	"context"
	"io"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/replay/internal/agent"
	"github.com/replaydiff/replaydiff/replay/internal/trial"
)

// Shell rewinds to the newest selected case and opens a shell in the agent's place.
// What is done there is recorded and judged as the agent's would be.
func (r *Replay) Shell(ctx context.Context, stdin io.Reader, stdout, stderr io.Writer) (result differ.Result, err error) {
	shell := func(ctx context.Context, t *trial.Trial) (agent.Exit, error) {
		return withinLimits(ctx, t, func(ctx context.Context, session *agent.Session) (agent.Exit, error) {
			return session.Shell(ctx, t.Case, stdin, stdout, stderr)
		})
	}
	keep := func(judged differ.Result) error {
		result = judged
		return nil
	}
	jobs := queueOf([]job{{r.template.History.Cases[0], 1}})
	err = r.withWorker(ctx, 0, func(w *trial.Worker) error { return r.runJobs(ctx, w, jobs, shell, keep) })
	return result, err
}
