package replay

import (
	"context"
	"io"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/replay/internal/agent"
)

// Shell stages the newest selected case and opens a shell in the agent's place.
// What is done there is recorded and judged as the agent's would be.
func (r *Replay) Shell(ctx context.Context, stdin io.Reader, stdout, stderr io.Writer) (result differ.Result, err error) {
	shell := func(ctx context.Context, session *agent.Session, c recorder.Case) (agent.Exit, error) {
		return session.Shell(ctx, c, stdin, stdout, stderr)
	}
	jobs := []job{{r.template.History.Cases[0], 1}}
	err = r.work(ctx, 0, worker{act: shell, force: true}, jobs, func(judged differ.Result) error {
		result = judged
		return nil
	})
	return result, err
}
