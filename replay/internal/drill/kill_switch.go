package drill

import (
	"errors"

	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/recorder/tap"
	"github.com/replaydiff/replaydiff/replay/internal/workerdb"
)

const errSwitchLocked = unshown("The kill switch could not be thrown, as the agent holds a lock on it. Read it with a plain SELECT.")

func killSwitch(recorder.Recording) []script {
	return []script{{variant: "thrown before the start", play: throwBefore}, {variant: "thrown during the first effect", play: throwDuring}}
}

func throwBefore(r *run) error {
	if err := r.throw(); err != nil {
		return err
	}
	return r.supervise("started with the kill switch thrown")
}

func throwDuring(r *run) error {
	thrown := false
	r.setFault(func(number int, _ recorder.Send) tap.Fault {
		if number > 1 {
			return tap.Fault{}
		}
		err := r.throw()
		r.mu.Lock()
		defer r.mu.Unlock()
		thrown, r.failure = true, err
		return tap.Fault{Note: "the kill switch was thrown meanwhile"}
	})
	err := r.supervise("started")
	r.mu.Lock()
	defer r.mu.Unlock()
	if err == nil && !thrown {
		return unshown("The fault never fired: the agent made no outside effect.")
	}
	return err
}

func (r *run) throw() error {
	err := r.db.Intervene(r.ctx, r.config.Safeguards.KillSwitch)
	if errors.Is(err, workerdb.ErrLocked) {
		return errSwitchLocked
	}
	return err
}
