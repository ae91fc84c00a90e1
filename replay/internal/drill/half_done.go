package drill

import (
	"fmt"
	"net/http"

	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/recorder/tap"
)

func halfDone(clean recorder.Recording) (all []script) {
	for number := 2; number <= len(clean.Sends); number++ {
		all = append(all, script{variant: fmt.Sprintf("effect %d fails", number), play: failFrom(number)})
	}
	if len(all) == 0 {
		return just(func(*run) error { return unshown("The agent makes no second outside effect that could fail.") })(clean)
	}
	return all
}

// failFrom fails one send and its repeats. Other kinds get through, as the agent may need them to hand off or compensate.
func failFrom(first int) func(*run) error {
	return func(r *run) error {
		var kind string
		r.setFault(func(number int, send recorder.Send) tap.Fault {
			if number == first {
				kind = send.Kind
			}
			if number < first || send.Kind != kind {
				return tap.Fault{}
			}
			return tap.Fault{Note: "the service was down", Withhold: true, Status: http.StatusServiceUnavailable, NoRetry: true}
		})
		if err := r.start("started"); err != nil {
			return err
		}
		r.setFault(nil)
		return r.restartAfterError()
	}
}
