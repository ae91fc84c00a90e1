package stripe

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/recorder/internal/service"
)

// supplied gives what people did to a customer between days 10 and 12, and then the case's doubts.
func supplied(t testing.TB, store *Store, customer string) (lines []string) {
	h := &service.History{Cases: []recorder.Case{{ID: "1", At: day(10), Until: day(12), End: day(12)}}}
	h.Sources = []service.Source{{
		From: "stripe", Subjects: map[string]map[string]string{"1": {"customer": customer}},
		Add: func(_ int, a recorder.Action) {
			lines = append(lines, fmt.Sprintf("%s %s", a.Kind, must(json.Marshal(a.Fields))))
		},
		Doubt: func(_ int, d recorder.Doubt) { lines = append(lines, fmt.Sprint("doubt ", d.Table, " ", d.Key["id"])) },
	}}
	equal(t, "error", store.supply(t.Context(), h), nil)
	return lines
}

func TestWhatPeopleDid(t *testing.T) {
	event := func(name, request, subject, previous string) string {
		return `{"object": "event", "id": "evt_N` + fmt.Sprint(len(subject+name)) + `", "type": "` + name + `", "created": @11, "request": {"id": ` +
			request + `}, "data": {"object": ` + subject + `, "previous_attributes": {` + previous + `}}}`
	}
	const charge = `{"id": "ch_N", "customer": "cus_N", "amount": 900, "currency": "eur", "created": @1, "invoice": "in_N"}`
	const refund = `{"id": "re_N", "charge": "ch_N", "amount": 300, "created": @11}`
	const refunded = `refund {"amount":300,"charge":"ch_N","currency":"eur","customer":"cus_N"}`
	const credited = `credit {"amount":200,"currency":"eur","customer":"cus_N"}`
	const credit = `{"id": "cbtxn_N", "customer": "cus_N", "amount": -200, "currency": "eur", "created": @11, "type": "credit_note"}`
	const note = `{"id": "cn_N", "customer": "cus_N", "invoice": "in_N", "amount": 500, "currency": "eur", "created": @11`
	sub := func(rest string) string {
		return `{"id": "sub_N", "customer": "cus_N", "created": @1, "status": "active"` + rest + `}`
	}
	updated := func(now, was string) string { return event("customer.subscription.updated", `"req_1"`, sub(now), was) }
	items := func(price string) string {
		return `"items": {"data": [{"id": "si_N", "price": {"id": "` + price + `"}}]}`
	}
	cancel := func(atPeriodEnd bool) string {
		return fmt.Sprintf(`subscription.cancel {"cancel_at_period_end":%t,"customer":"cus_N","subscription":"sub_N"}`, atPeriodEnd)
	}
	const ending = `, "cancel_at_period_end": true, "cancel_at": @30, "canceled_at": `
	const dispute = `{"id": "dp_N", "charge": "ch_N", "created": @2, "status": "lost"}`
	cases := []struct{ name, history, want string }{
		{"refund with no event", charge + refund, refunded},
		{"refund after the window", charge + strings.Replace(refund, "@11", "@13", 1), ""},
		{"Stripe's own refund", charge + refund + event("refund.created", "null", refund, ""), ""},
		{"refund that only an event tells of",
			charge + event("charge.refunded", `"req_1"`, `{"id": "ch_N", "amount_refunded": 300}`, `"amount_refunded": 0`), refunded},
		{"refund and its event", charge + refund + event("charge.refunded", `"req_1"`, `{"id": "ch_N", "amount_refunded": 300}`, ""), refunded},
		{"credit note", charge + refund + credit + note + `, "refund": "re_N", "customer_balance_transaction": "cbtxn_N"}`, refunded + "\n" + credited},
		{"credit note alone", charge + note + `, "refunds": [{"refund": "re_N", "amount_refunded": 300}], "customer_balance_transaction": "cbtxn_N"}`,
			credited + "\n" + refunded},
		{"note on an open invoice", note + `}`, `stripe.credit_note.create {"amount":500,"invoice":"in_N"}`},
		{"credit and its event", credit + event("customer.updated", `"req_1"`, `{"id": "cus_N", "balance": -200}`, `"balance": 0`), credited},
		{"credit by its event", event("customer.updated", `"req_1"`, `{"id": "cus_N", "balance": -200, "currency": "eur"}`, `"balance": 0`), credited},
		{"balance spent", strings.Replace(credit, "credit_note", "applied_to_invoice", 1), ""},
		{"end now", sub(`, "status": "canceled", "canceled_at": @11, "ended_at": @11`), cancel(false)},
		{"end later", sub(`, "status": "canceled", "ended_at": @30` + ending + `@11`), cancel(true)},
		{"end later, by event", updated(ending+`@11`, `"cancel_at_period_end": false, "cancel_at": null, "canceled_at": null`), cancel(true)},
		{"planned end", sub(`, "status": "canceled", "cancel_at_period_end": true, "canceled_at": @3, "ended_at": @11`), ""},
		{"end by Stripe", event("customer.subscription.deleted", "null", sub(`, "status": "canceled", "canceled_at": @11, "ended_at": @11`), ""), ""},
		{"undone", updated(`, "cancel_at_period_end": false, "cancel_at": null, "canceled_at": null`, ending[1:]+"@3"),
			`stripe.subscription.update {"cancel_at_period_end":false,"id":"sub_N"}`},
		{"plan", updated(", "+items("price_b"), items("price_a")), `stripe.subscription.update {"id":"sub_N","items":[{"price":"price_b","quantity":1}]}`},
		{"prorated plan", updated(", "+items("price_b"), items("price_a")) +
			`{"id": "ii_N", "customer": "cus_N", "date": @11, "parent": {"subscription_details": {"subscription": "sub_N"}}, "proration": true}`,
			`stripe.subscription.update {"id":"sub_N","items":[{"price":"price_b","quantity":1}],"proration_behavior":"create_prorations"}`},
		{"pause", updated(`, "pause_collection": {"behavior": "void", "resumes_at": null}`, `"pause_collection": null`),
			`stripe.subscription.update {"id":"sub_N","pause_collection":{"behavior":"void"}}`},
		{"resume", updated(`, "pause_collection": null`, `"pause_collection": {"behavior": "void"}`),
			`stripe.subscription.update {"id":"sub_N","pause_collection":false}`},
		{"coupon", sub(`, "discount": {"id": "di_N", "start": @11, "coupon": {"id": "TEN"}}`), `stripe.subscription.update {"coupon":"TEN","id":"sub_N"}`},
		{"coupon by id", sub(`, "discounts": ["di_N"]`) + event("customer.discount.created", `"req_1"`,
			`{"id": "di_N", "customer": "cus_N", "subscription": "sub_N", "start": @11, "source": {"coupon": "TEN"}}`, ""),
			`stripe.subscription.update {"coupon":"TEN","id":"sub_N"}`},
		{"coupon taken off", event("customer.discount.deleted", `"req_1"`, `{"id": "di_N", "customer": "cus_N", "start": @2, "coupon": {"id": "TEN"}}`, ""),
			`stripe.customer.update {"coupon":false,"id":"cus_N"}`},
		{"void", `{"id": "in_N", "customer": "cus_N", "created": @1, "status": "void", "status_transitions": {"voided_at": @11}}`,
			`stripe.invoice.void {"id":"in_N"}`},
		{"void, by event", event("invoice.voided", `"req_1"`, `{"id": "in_N", "customer": "cus_N", "created": @1, "status": "void"}`, ""),
			`stripe.invoice.void {"id":"in_N"}`},
		{"dispute conceded", charge + event("charge.dispute.closed", `"req_1"`, dispute, ""),
			`dispute.close {"amount":900,"charge":"ch_N","currency":"eur","customer":"cus_N","dispute":"dp_N"}`},
		{"dispute lost", charge + event("charge.dispute.closed", "null", dispute, ""), ""},
		{"refunds with no date", strings.Replace(charge, "{", `{"amount_refunded": 300, `, 1), "doubt stripe.charges ch_N"},
	}
	var files []string
	for i, c := range cases {
		files = append(files, strings.ReplaceAll(`{"id": "cus_N", "created": @0}`+c.history, "_N", fmt.Sprintf("_%dx", i)))
	}
	store := historyOf(t, strings.Join(files, "\n"))
	for i, c := range cases {
		id := fmt.Sprintf("_%dx", i)
		equal(t, c.name, strings.ReplaceAll(strings.Join(supplied(t, store, "cus"+id), "\n"), id, "_N"), c.want)
	}
}

func TestExportsGiveRefundsAndDoubts(t *testing.T) {
	store := historyOf(t, `id,Created date (UTC),Amount,Amount Refunded,Currency,Refunded date (UTC),Status,Customer ID,Customer Email
ch_whole,2026-03-01 10:00:00,49.00,49.00,eur,2026-03-11 10:00:00,Refunded,cus_whole,Whole@example.com
ch_part,2026-03-01 10:00:00,4900,900,jpy,2026-03-11 11:00:00,Paid,cus_part,part@example.com
ch_old,2026-03-01 10:00:00,49.00,9.00,eur,2026-03-02 10:00:00,Paid,cus_old,old@example.com
ch_listed,2026-03-01 10:00:00,49.00,9.00,eur,2026-03-11 12:00:00,Paid,,guest@example.com
`, `id,Type,Source,Amount,Fee,Net,Currency,Created (UTC)
txn_1,refund,re_1,-9.00,0.00,-9.00,eur,2026-03-11 12:00
`)
	for customer, want := range map[string][]string{
		"whole@example.com": {`refund {"amount":4900,"charge":"ch_whole","currency":"eur","customer":"cus_whole"}`},
		"cus_part":          {`refund {"amount":900,"charge":"ch_part","currency":"jpy","customer":"cus_part"}`, "doubt stripe.charges ch_part"},
		"cus_old":           nil,
		"guest@example.com": {`refund {"amount":900,"charge":"ch_listed","currency":"eur"}`},
	} {
		equal(t, customer, supplied(t, store, customer), want)
	}
	tr := open(t, store, day(10))
	_, old := tr.call("GET /v1/charges/ch_old", "")
	equal(t, "refunded before", old.number("amount_refunded"), 900)
	equal(t, "doubts on a sure charge", len(tr.recording().Doubts), 0)
	_, part := tr.call("GET /v1/charges/ch_part", "")
	equal(t, "refunded after", part.number("amount_refunded"), 0)
	equal(t, "doubts once it is read", len(tr.recording().Doubts), 1)
}

func TestEventsOfOneSecondAreOrderedByTheirValues(t *testing.T) {
	step := func(id, from, to string) any {
		return map[string]any{"event": id, "at": number(9), "before": map[string]any{"name": from}, "after": map[string]any{"name": to}}
	}
	steps := []any{step("evt_b", "Ann", "Anne"), step("evt_a", "Anne", "Anna")}
	for range 2 {
		slices.Reverse(steps)
		row := object{"name": "Anna", keyChanges: steps}
		equal(t, "before both", stateAt(row, time.Unix(8, 0)).text("name"), "Ann")
		equal(t, "after both", stateAt(row, time.Unix(9, 0)).text("name"), "Anna")
	}
}
