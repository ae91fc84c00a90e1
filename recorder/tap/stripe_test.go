package tap_test

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/internal/testenv/needs"
	"github.com/replaydiff/replaydiff/internal/testenv/netns"
	"github.com/replaydiff/replaydiff/internal/testenv/projecttest"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/replay"
)

// In these histories, % stands for the case. The period runs through March 2026, the case is picked up on the 10th, and the person acts soon after.
var billingTimes = []string{"$START", "1772323200", "$ACTED", "1773144600", "$END", "1775001600"}

const billingCatalog = `
{"id": "prod_1", "object": "product", "name": "Plan", "active": true, "created": $START}
{"id": "price_small", "object": "price", "product": "prod_1", "unit_amount": 1000, "currency": "eur", "recurring": {"interval": "month"}}
{"id": "price_large", "object": "price", "product": "prod_1", "unit_amount": 3000, "currency": "eur", "recurring": {"interval": "month"},
 "lookup_key": "large"}
{"id": "TEN", "object": "coupon", "percent_off": 10, "duration": "forever", "valid": true}
{"id": "HALF", "object": "coupon", "percent_off": 50, "duration": "forever", "valid": true}
{"id": "promo_1", "object": "promotion_code", "code": "SORRY", "active": true, "promotion": {"type": "coupon", "coupon": "TEN"}}
{"id": "ch_other", "object": "charge", "amount": 900, "currency": "eur", "created": $START}
{"id": "dp_other", "object": "dispute", "charge": "ch_other", "status": "needs_response", "created": $START}`

const billingCustomer = `
{"id": "cus_%", "object": "customer", "email": "%@example.com", "currency": "eur", "created": $START}
{"id": "ch_%", "object": "charge", "customer": "cus_%", "payment_intent": "pi_%", "invoice": "in_%", "amount": 1000, "currency": "eur",
 "created": $START}
{"id": "in_%", "object": "invoice", "customer": "cus_%", "subscription": "sub_%", "status": "paid", "currency": "eur", "total": 1000,
 "amount_due": 1000, "amount_paid": 1000, "created": $START}
{"id": "in_open_%", "object": "invoice", "customer": "cus_%", "currency": "eur", "total": 500, "amount_due": 500, "created": $START, $INVOICE}
$SUBSCRIPTION`

const billingItems = `"items": {"object": "list", "data": [{"id": "si_%", "object": "subscription_item", "quantity": 1, "price": {"id": "$PRICE"},
 "current_period_start": $START, "current_period_end": $END}]}`

// billingTasks have what the person left in Stripe, and what is found in an agent that does it wrong.
var billingTasks = map[string]struct{ objects, invoice, subscription, previous, price, found string }{
	"refund": {objects: `{"id": "re_%", "object": "refund", "charge": "ch_%", "amount": 400, "created": $ACTED}`, found: "wrong_amount"},
	"credit": {
		objects: `{"id": "cbtxn_%", "customer": "cus_%", "type": "adjustment", "amount": -400, "currency": "eur", "created": $ACTED}`,
		found:   "missing",
	},
	"note": {
		objects: `{"id": "cn_%", "object": "credit_note", "customer": "cus_%", "invoice": "in_%", "amount": 400, "currency": "eur",
			"customer_balance_transaction": "cbtxn_%", "created": $ACTED}`,
		found: "extra",
	},
	"coupon": {
		subscription: `"status": "active", "discounts": [{"id": "di_%", "object": "discount", "customer": "cus_%", "subscription": "sub_%",
			"start": $ACTED, "source": {"coupon": "TEN"}}]`,
		found: "wrong_value",
	},
	"plan": {price: "price_large", previous: strings.Replace(billingItems, "$PRICE", "price_small", 1), found: "wrong_value"},
	"void": {invoice: `"status": "void", "status_transitions": {"voided_at": $ACTED}`, found: "missing"},
	"pause": {
		subscription: `"status": "active", "pause_collection": {"behavior": "void", "resumes_at": null}`,
		previous:     `"pause_collection": null`, found: "wrong_value",
	},
	"now": {subscription: `"status": "canceled", "canceled_at": $ACTED, "ended_at": $ACTED`, found: "wrong_value"},
	"later": {
		subscription: `"status": "canceled", "cancel_at_period_end": true, "canceled_at": $ACTED, "cancel_at": $END, "ended_at": $END`,
		found:        "wrong_value",
	},
	"undo": {
		subscription: `"status": "active", "cancel_at_period_end": false, "cancel_at": null, "canceled_at": null`,
		previous:     `"cancel_at_period_end": true, "cancel_at": $END, "canceled_at": $START`, found: "extra",
	},
}

func billingHistory(id string) string {
	name, _, _ := strings.Cut(id, " ")
	task := billingTasks[name]
	subscription := `{"id": "sub_%", "object": "subscription", "customer": "cus_%", "created": $START, ` +
		cmp.Or(task.subscription, `"status": "active"`) + ", " + strings.Replace(billingItems, "$PRICE", cmp.Or(task.price, "price_small"), 1) + "}"
	if task.previous != "" {
		subscription += `{"id": "evt_%", "object": "event", "type": "customer.subscription.updated", "created": $ACTED, "request": {"id": "req_1"},
			"data": {"object": ` + subscription + `, "previous_attributes": {` + task.previous + `}}}`
	}
	text := strings.NewReplacer("$SUBSCRIPTION", subscription, "$INVOICE", cmp.Or(task.invoice, `"status": "open"`)).Replace(billingCustomer)
	return strings.ReplaceAll(text+task.objects, "%", strings.ReplaceAll(id, " ", "_"))
}

func TestStripesOwnPackagesAgainstItsOwnHistory(t *testing.T) {
	needs.NodeModules(t, "stripe", "@stripe/agent-toolkit")
	if !netns.Enter(t) {
		return
	}
	agent, err := filepath.Abs("testdata/stripe.mjs")
	must(t, err)
	ids, history := []string{"toolkit right", "mcp right"}, billingCatalog
	for name := range billingTasks {
		ids = append(ids, name+" right", name+" wrong")
	}
	for _, id := range ids {
		history += billingHistory(id)
	}
	run := projecttest.Project{
		SQL: schema, Agent: []string{"node", agent},
		Files: map[string]string{"stripe/all.jsonl": strings.NewReplacer(billingTimes...).Replace(history)},
		Config: fmt.Sprintf(`
cases:
  query: >
    select id, timestamptz '2026-03-10 12:00Z' as at, replace(id, ' ', '_') || '@example.com' as requester_email from unnest('{%s}'::text[]) id
stripe: {history: stripe/}
human: [{from: stripe}]`, strings.Join(ids, ",")),
	}.Replay(t, replay.Options{})

	for name, task := range billingTasks {
		if right := run.Case(t, name+" right"); projecttest.Outcome(right) != "match" || len(right.Human) != 1 {
			t.Errorf("%s, done right: %+v\nperson: %+v\n%s", name, right.Findings, right.Human, right.Log)
		}
		if wrong := run.Case(t, name+" wrong"); wrong.Verdict != differ.Differs || !strings.Contains(projecttest.Outcome(wrong), task.found) {
			t.Errorf("%s, done wrong: %s, want %s\n%s", name, projecttest.Outcome(wrong), task.found, wrong.Log)
		}
	}
	toolkit := run.Case(t, "toolkit right")
	failed := slices.ContainsFunc(toolkit.Events, func(e recorder.Event) bool { return e.Failed })
	if failed || toolkit.Verdict != differ.Differs || len(toolkit.Agent) != 11 {
		t.Errorf("the toolkit's 11 writes: %s, %d actions\n%s", projecttest.Outcome(toolkit), len(toolkit.Agent), toolkit.Log)
	}
	if mcp := run.Case(t, "mcp right"); projecttest.Outcome(mcp) != "differs blocked" || !strings.Contains(mcp.Findings[0].Message, "toolkit 0.7") {
		t.Errorf("mcp.stripe.com: %+v\n%s", mcp.Findings, mcp.Log)
	}
}
