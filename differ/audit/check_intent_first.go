package audit

import (
	"fmt"
	"slices"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/internal/text"
	"github.com/replaydiff/replaydiff/recorder"
)

var intentFirstCheck = checkRule{
	name:  "intent-first",
	asks:  "While each outside effect is held, another connection sees a ledger change made since the one before; and the ledger changes afterwards.",
	ofRun: true,
	begin: func(q *inquiry) inspector { return &intentInspector{inquiry: q} },
}

type intentInspector struct {
	*inquiry
	effects int
}

func (i *intentInspector) see(result differ.Result) {
	before := 0
	for n, send := range result.Sends {
		at := sighting{id: result.Case, quote: request(send)}
		if send.Ledger == nil {
			i.doubt(at, "Name the table of the agent's intents in safeguards.ledger, and replay.", "The run watched no ledger.")
			return
		}
		switch retry := slices.ContainsFunc(result.Sends[:n], func(earlier recorder.Send) bool { return isRetry(earlier, send) }); {
		case send.Ledger.Before <= before && !retry:
			i.fail(at, "Commit a ledger row before each outside effect. A row in a transaction that is still open does not count.",
				"No intent had been committed when %s was sent.", send.Kind)
		case send.Ledger.After == 0:
			i.fail(at, "Write each effect's outcome to the ledger, so that a restart can tell what is done.",
				"The ledger did not change after %s was sent.", send.Kind)
		case !retry:
			i.effects++
			i.pass(at, "The ledger changed before and after %s.", send.Kind)
		}
		before = send.Ledger.Before
	}
	for _, action := range unwatchedPayments(result, i.Rules) {
		if action.Source == recorder.Declared {
			i.doubt(sighting{id: result.Case}, sendForReal, "The agent only declared %s, so it was never held.", action.Kind)
		}
	}
}

// isRetry reports whether a send is the same effect as an earlier one, and so needs no intent of its own.
func isRetry(earlier, send recorder.Send) bool {
	return earlier.Digest == send.Digest && (!earlier.Applied || send.IdempotencyKey != "" && send.IdempotencyKey == earlier.IdempotencyKey)
}

func (i *intentInspector) conclude() {
	if i.watched() && i.empty() && i.counts[Unknown] == 0 {
		i.doubt(sighting{}, replayActing, "The agent caused no outside effect.")
	}
	i.sumUp("The ledger changed before and after each of %s.", text.Count(i.effects, "outside effect"))
}

const (
	replayActing = "Replay cases in which the agent acts, or waive this check."
	sendForReal  = "Let the agent make its payments through Stripe or a stub, where they can be observed."
)

// request describes a send as evidence.
func request(send recorder.Send) string {
	text := fmt.Sprintf("%s at %.0f ms", send.Kind, send.Millis)
	if send.Amount > 0 {
		text += ", " + recorder.FormatMoney(send.Amount, send.Currency)
	}
	if send.IdempotencyKey != "" {
		text += ", key " + send.IdempotencyKey
	}
	return text
}

// unwatchedPayments lists the money actions that did not go through Stripe, whose sums no gateway counted.
func unwatchedPayments(result differ.Result, rules differ.Rules) (actions []recorder.Action) {
	for _, action := range result.Agent {
		sent := func(send recorder.Send) bool {
			return send.Kind == action.Kind && (takesKey(send) || action.Source == recorder.Declared)
		}
		if rules.IsMoney(action.Kind) && action.Status != recorder.Refused && !slices.ContainsFunc(result.Sends, sent) {
			actions = append(actions, action)
		}
	}
	return actions
}
