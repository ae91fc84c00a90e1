package agent

import (
	"strings"
	"testing"
	"time"

	"github.com/replaydiff/replaydiff/recorder"
)

func TestARestartFindsTheStateOfAKilledDelivery(t *testing.T) {
	cfg := script(t, `cat "$REPLAYDIFF_STATE_DIR/step" 2>/dev/null && { echo $REPLAYDIFF_NOW; exec cat; }
		echo saved >"$REPLAYDIFF_STATE_DIR/step"; `+leaveChild+"echo >&3; wait")
	begun, gone := watchChild(t, cfg.Dir)
	session := begin(t, cfg, nil)
	first := session.Start(t.Context(), ticket, ticket.At)
	await(t, begun, "the agent's start")
	session.Kill()
	await(t, gone, "the child's end")
	if exit, err := first.Wait(); err != nil || !exit.Killed || exit.Problem != nil {
		t.Errorf("got %+v, %v", exit, err)
	}

	changed := ticket
	changed.Input = recorder.Fields{"body": "please"}
	exit, err := session.Deliver(t.Context(), changed, ticket.At.Add(25*time.Hour))
	const want = "saved\n2026-11-04T10:12:00Z\n" + `{"id":"4711","at":"2026-11-03T09:12:00Z","input":{"body":"please"}}`
	if err != nil || exit.Killed || strings.TrimSpace(exit.Log) != want {
		t.Errorf("got %+v, %v", exit, err)
	}
}

func TestDeliveriesOverlap(t *testing.T) {
	session := begin(t, script(t, `cd "$REPLAYDIFF_STATE_DIR"; touch $$; until [ $(ls | wc -l) = 2 ]; do sleep 0.01; done`), nil)
	for _, d := range []*Delivery{session.Start(t.Context(), ticket, ticket.At), session.Start(t.Context(), ticket, ticket.At)} {
		if exit, err := d.Wait(); err != nil || exit.Problem != nil {
			t.Errorf("got %+v, %v", exit, err)
		}
	}
}
