package tap

import (
	"context"

	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/recorder/internal/service"
)

// annotate notes what the agent has declared and committed by the time a send is held.
func (t *Trial) annotate(ctx context.Context, send *recorder.Send) error {
	for _, collector := range each[service.Collector](t.sessions) {
		send.Declared += collector.Count()
	}
	ledger := t.taps.network.options.Ledger
	if len(ledger) == 0 {
		return nil
	}
	before, err := t.taps.rows.Changes(ctx, ledger)
	send.Ledger = &recorder.LedgerChanges{Before: before}
	return err
}

// sends completes the gate's list with the ledger changes that followed each.
func (t *Trial) sends(ctx context.Context) ([]recorder.Send, error) {
	sends := t.gate.Sends()
	if len(sends) == 0 || sends[0].Ledger == nil {
		return sends, nil
	}
	all, err := t.taps.rows.Changes(ctx, t.taps.network.options.Ledger)
	for _, send := range sends {
		send.Ledger.After = all - send.Ledger.Before
	}
	return sends, err
}
