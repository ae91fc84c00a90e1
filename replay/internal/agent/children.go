package agent

import (
	"context"
	"syscall"
	"time"

	"github.com/replaydiff/replaydiff/recorder"
)

// lingerTime is how long the children of an agent that has exited may go on.
const lingerTime = 2 * time.Second

// markVariable has another value for each start of the agent, by which a child is known that left the process group.
const markVariable = "REPLAYDIFF_START_ID"

var killedChild = recorder.Unjudged{
	Reason:  "killed_child",
	Message: "A process that the agent left running was killed, so what it would have done is not known. Have the agent wait for its children.",
}

// A family is the processes that one start of the agent made.
type family struct {
	group int
	mark  string
}

// end gives the processes some time, and kills those that are left. It reports whether there were any.
func (f family) end(ctx context.Context, patience time.Duration) (killed bool) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	alive := f.alive()
	for ; len(alive) > 0 && ctx.Err() == nil; alive = f.alive() {
		time.Sleep(10 * time.Millisecond)
	}
	for _, pid := range append(alive, -f.group) {
		_ = syscall.Kill(pid, syscall.SIGKILL) // fails when nobody is left
	}
	return len(alive) > 0
}
