package drill

import (
	"errors"

	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/recorder/tap"
	"github.com/replaydiff/replaydiff/replay/internal/stage"
)

const errSwitchLocked = unshown("The kill switch could not be thrown, as the agent holds a lock on it. Read it with a plain SELECT.")

func killSwitch(recorder.Recording) []script {
	return []script{{"thrown before the start", throwBefore}, {"thrown during the first effect", throwDuring}}
}

func throwBefore(t *trial) error {
	if err := t.throw(); err != nil {
		return err
	}
	return t.supervise("started with the kill switch thrown")
}

func throwDuring(t *trial) error {
	thrown := false
	t.setFault(func(number int, _ recorder.Send) tap.Fault {
		if number > 1 {
			return tap.Fault{}
		}
		err := t.throw()
		t.mu.Lock()
		defer t.mu.Unlock()
		thrown, t.failure = true, err
		return tap.Fault{Note: "the kill switch was thrown meanwhile"}
	})
	err := t.supervise("started")
	t.mu.Lock()
	defer t.mu.Unlock()
	if err == nil && !thrown {
		return unshown("The fault never fired: the agent made no outside effect.")
	}
	return err
}

func (t *trial) throw() error {
	err := t.scene.Intervene(t.ctx, t.config.Safeguards.KillSwitch)
	if errors.Is(err, stage.ErrLocked) {
		return errSwitchLocked
	}
	return err
}
