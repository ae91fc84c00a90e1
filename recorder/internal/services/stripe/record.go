package stripe

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/recorder/internal/excerpt"
)

// The kinds of action that have a meaning apart from Stripe's routes.
const (
	actionRefund        = "refund"
	actionCredit        = "credit"
	actionDisputeClose  = "dispute.close"
	actionDisputeUpdate = "dispute.update"
	actionCancel        = "subscription.cancel"
)

// Text is cut to these lengths. The journal cuts an action's, and keeps its hash.
const (
	maxActionText = maxRequestBytes
	maxEventText  = 1_000
)

// describe says what a request did or tried to do. A read does nothing.
func describe(before, after *view, r *request, answer reply) []recorder.Action {
	if !r.isWrite() {
		return nil
	}
	var actions []recorder.Action
	if answer.refusal == nil {
		actions = describeEffects(before, after, r)
	}
	switch {
	case len(actions) > 0:
	case r.route.describe != nil:
		actions = r.route.describe(before, r, answer.result)
	default:
		actions = describeCall(r, r.params, answer.result)
	}
	for i := range actions {
		actions[i].Implied = recorder.Fields(implied(before, r, actions[i]))
		// An agent pins the prorations to the moment of its preview, which is as good as now.
		if date := r.params.number("proration_date"); date >= before.at.Unix() && date <= before.now.Add(time.Minute).Unix() {
			actions[i].Implied = recorder.Fields(object(actions[i].Implied).with(r.params.only("proration_date")))
		}
	}
	return actions
}

// implied gives what the object in the path says for a call's parameters, so that spelling that out is no difference.
func implied(before *view, r *request, a recorder.Action) object {
	switch {
	case a.Kind == actionCancel:
		target := before.get(subscriptions, r.id())
		return target.only(slices.Collect(maps.Keys(r.params))...).without("cancel_at", "cancel_at_period_end", "metadata").
			with(target.only("current_period_end"))
	case r.route.verb == "capture":
		whole := before.get(r.route.kind, r.id())["amount"]
		return object{captureParam[r.route.kind]: whole}.only(captureParam[r.route.kind])
	case r.route.verb == "update" && !movesMoney(a), r.route.verb == "confirm":
		return before.get(r.route.kind, r.id()).only(slices.Collect(maps.Keys(r.params))...).without("metadata", "items")
	}
	return nil
}

var captureParam = map[kind]string{charges: "amount", intents: "amount_to_capture"}

// describeCall gives the action of a write that has no kind of its own.
func describeCall(r *request, params, result object) []recorder.Action {
	fields := params.with(object{"id": r.id()}.only("id")).with(result.only("id"))
	return action(fmt.Sprintf("stripe.%s.%s", r.route.kind, r.route.verb), fields)
}

func action(kind string, fields object) []recorder.Action {
	return []recorder.Action{{Kind: kind, Fields: recorder.Fields(fields.without("expand"))}}
}

func (a *Account) recordActions(actions []recorder.Action, r *request, answer reply) {
	for _, action := range actions {
		action.Fields = a.scrubFields(object(action.Fields).with(object{"stripe_account": r.connected}.only("stripe_account")), maxActionText)
		action.Source, action.Status = recorder.Observed, recorder.Applied
		action.IdempotencyKey = a.scrubText(r.idempotencyKey, maxEventText)
		if answer.refusal != nil {
			action.Status, action.Refusal = recorder.Refused, a.scrubText(answer.refusal.Msg, maxEventText)
			action.Malformed = isMalformed(r, answer.refusal)
		}
		if action.Implied != nil {
			action.Implied = a.scrubFields(object(action.Implied), maxEventText)
		}
		for _, name := range slices.Sorted(maps.Keys(action.Fields)) {
			if id, ok := action.Fields[name].(string); ok && a.journal.Minted(id) {
				action.Generated = append(action.Generated, name)
			}
		}
		a.journal.Action(action)
	}
}

func (a *Account) recordEvent(r *request, answer reply, started float64) {
	detail := object{"kind": answer.kind, "idempotency_key": r.idempotencyKey}.only("kind", "idempotency_key").with(object{
		"write": r.isWrite(), "digest": r.digest(), "status": int64(answer.status()), "replayed": answer.replayed,
	})
	if len(r.params) > 0 {
		detail["parameters"] = map[string]any(r.params)
	}
	if answer.refusal != nil {
		detail["error"] = answer.refusal.Msg
	} else if r.method == http.MethodPost {
		detail["id"] = answer.result.id()
	}
	kept := a.scrubFields(detail, maxEventText)
	if answer.refusal == nil && !r.isWrite() {
		body, _ := json.Marshal(answer.result) // it is sent as JSON too
		kept["reply"] = excerpt.Of(a.scrubText(string(body), len(body)), nil)
	}
	var code recorder.EventCode
	if r.method == http.MethodDelete {
		code = recorder.KeyIgnored
	}
	a.journal.Event(recorder.Event{
		Millis:  started,
		Wire:    recorder.WireStripe,
		Code:    code,
		Summary: a.scrubText(r.method+" "+r.path, maxEventText),
		Outcome: strconv.Itoa(answer.status()),
		Failed:  answer.refusal != nil,
		Detail:  kept,
	})
}

const whatIsServed = "It serves payments, refunds, disputes, customers, subscriptions, invoices, credit notes, prices, coupons and events."

func (a *Account) recordBlocked(r *request, remedy string) {
	endpoint := a.scrubText(r.method+" "+anonymous(r.path), maxEventText)
	a.journal.Problem(recorder.Problem{
		Code:    recorder.Blocked,
		Subject: endpoint,
		Message: fmt.Sprintf("The agent called %s, which the embedded Stripe does not serve. %s", endpoint, remedy),
	})
}

// scrubFields copies fields for the journal: with its types, cut to length, and without the API key.
func (a *Account) scrubFields(fields object, limit int) map[string]any {
	scrubbed := make(map[string]any, len(fields))
	for name, value := range fields {
		scrubbed[a.scrubText(name, limit)] = a.scrub(value, limit)
	}
	return scrubbed
}

func (a *Account) scrub(value any, limit int) any {
	switch value := value.(type) {
	case string:
		return a.scrubText(value, limit)
	case int64:
		return number(value)
	case map[string]any:
		return a.scrubFields(value, limit)
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = a.scrub(item, limit)
		}
		return items
	}
	return value
}

func (a *Account) scrubText(text string, limit int) string {
	if a.apiKey != "" {
		text = strings.ReplaceAll(text, a.apiKey, "[API key]")
	}
	if utf8.RuneCountInString(text) > limit {
		return fmt.Sprintf("%.*s…", limit, text)
	}
	return strings.Clone(text) // a part of the request would keep all of it in memory
}
