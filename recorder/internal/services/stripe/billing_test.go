package stripe

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
)

// billingShop has a subscription whose 30 days run from day 1, so that on day 16 half is left.
func billingShop(t *testing.T) *Store {
	price := func(id string, amount int, interval, more string) string {
		return fmt.Sprintf(`{"id": %q, "object": "price", "created": @0, "active": true, "currency": "eur", "product": "prod_1", "nickname": "n",
			"type": "recurring", "unit_amount": %d, "recurring": {"interval": %q, "interval_count": 1}%s}`, id, amount, interval, more)
	}
	invoice := func(id, status, more string) string {
		return fmt.Sprintf(`{"id": %q, "object": "invoice", "customer": "cus_a", "currency": "eur", "status": %q, "total": 1000, "subtotal": 1000,
			"amount_due": 1000, "period_start": @1, "period_end": @1, %s, "lines": {"object": "list", "has_more": false, "url": "", "data": [
			{"id": "il_%[1]s", "object": "line_item", "type": "subscription", "amount": 1000, "currency": "eur", "quantity": 2,
			 "period": {"start": @1, "end": @31}}]}}`, id, status, more)
	}
	return historyOf(t, strings.Join([]string{
		`{"id": "prod_1", "object": "product", "created": @0, "updated": @0, "name": "Plan", "active": true}`,
		price("price_s", 1000, "month", ""), price("price_l", 3000, "month", `, "lookup_key": "large"`), price("price_y", 9000, "year", ""),
		`{"id": "TEN", "object": "coupon", "created": @0, "percent_off": 10, "duration": "forever", "valid": true, "times_redeemed": 0}`,
		`{"id": "USD", "object": "coupon", "created": @0, "amount_off": 500, "currency": "usd", "duration": "once", "valid": true, "times_redeemed": 0}`,
		`{"id": "OLD", "object": "coupon", "created": @0, "percent_off": 10, "duration": "once", "valid": false, "redeem_by": @2, "times_redeemed": 0}`,
		`{"id": "promo_1", "object": "promotion_code", "created": @0, "code": "SORRY", "active": true, "coupon": "TEN", "times_redeemed": 0}`,
		`{"id": "cus_a", "object": "customer", "created": @0, "currency": "eur", "email": "a@example.com", "balance": 0}`,
		`{"id": "pm_a", "object": "payment_method", "created": @0, "customer": "cus_a", "type": "card", "card": {"last4": "4242"}}`,
		`{"id": "pm_b", "object": "payment_method", "created": @0, "customer": "cus_b", "type": "card", "card": {"last4": "1111"}}`,
		`{"id": "sub_a", "object": "subscription", "created": @1, "customer": "cus_a", "status": "active", "items": {"object": "list", "url": "",
			"data": [{"id": "si_a", "object": "subscription_item", "created": @1, "quantity": 1, "price": "price_s",
			 "current_period_start": @1, "current_period_end": @31}]}}`,
		`{"id": "sub_p", "object": "subscription", "created": @0, "customer": "cus_p", "status": "paused", "items": {"object": "list", "url": "",
			"data": [{"id": "si_p", "object": "subscription_item", "created": @0, "quantity": 1, "price": "price_s",
			 "current_period_start": @1, "current_period_end": @31}]}}`,
		invoice("in_paid", "paid", `"created": @1, "subscription": "sub_a", "charge": "ch_a", "payment_intent": "pi_a",
			"amount_paid": 1000, "amount_remaining": 0`),
		invoice("in_open", "open", `"created": @2, "due_date": @20, "amount_paid": 0, "amount_remaining": 1000`),
		`{"id": "ch_a", "object": "charge", "created": @1, "amount": 1000, "currency": "eur", "customer": "cus_a", "payment_intent": "pi_a",
		  "payment_method": "pm_a", "invoice": "in_paid", "status": "succeeded"}`,
	}, "\n"))
}

const upgrade = "items[0][id]=si_a&items[0][price]=price_l"

// billingStories each start on day 16. The amounts are worked out by hand: half of 10.00 back, and half of 30.00 due.
var billingStories = []struct {
	name  string
	steps [][2]string // a request, and fields of its reply
	did   string      // the kinds of the actions that worked
}{
	{"the catalog is read", [][2]string{
		{"GET /v1/prices?lookup_keys[]=large&expand[]=data.product", `{"data.0.id": "price_l", "data.0.product.name": "Plan", "data.1": null}`},
		{"GET /v1/prices?recurring[interval]=year&active=true", `{"data.0.id": "price_y", "data.1": null}`},
		{"GET /v1/products?ids[]=prod_1", `{"data.0.name": "Plan"}`},
		{"GET /v1/promotion_codes?code=sorry&expand[]=data.promotion.coupon", `{"data.0.promotion.coupon.percent_off": 10}`},
		{"GET /v1/customers/cus_a/payment_methods?type=card", `{"data.0.card.last4": "4242", "data.1": null}`},
		{"GET /v1/invoices?due_date[gt]=1", `{"data.0.id": "in_open", "data.1": null}`},
		{"GET /v1/invoices/in_paid/lines", `{"data.0.amount": 1000}`},
		{"GET /v1/invoices/in_paid?expand[]=payments.data.payment.charge&expand[]=total_taxes", `{"payments.data.0.payment.payment_intent": "pi_a"}`},
		{"GET /v1/subscriptions/sub_a?expand[]=latest_invoice.confirmation_secret&expand[]=items.data.price.product",
			`{"latest_invoice.confirmation_secret.type": "payment_intent", "items.data.0.price.product.name": "Plan", "currency": "eur"}`},
	}, ""},
	{"a preview changes nothing", [][2]string{
		{"POST /v1/invoices/create_preview?subscription=sub_a&subscription_details[items][0][id]=si_a&subscription_details[items][0][price]=price_l",
			`{"lines.data.0.amount": -500, "lines.data.1.amount": 1500, "total": 4000, "lines.data.0.parent.subscription_item_details.proration": true}`},
		{"GET /v1/invoices/upcoming?customer=cus_a&coupon=TEN", `{"total": 900}`},
		{"GET /v1/invoices/upcoming?subscription=sub_a&subscription_cancel_now=true", `{"total": -500, "amount_due": 0}`},
		{"GET /v1/credit_notes/preview?invoice=in_open&amount=300", `{"total": 300}`},
		{"GET /v1/invoices/in_open", `{"amount_due": 1000}`},
		{"GET /v1/subscriptions/sub_a", `{"plan.id": "price_s", "discounts": []}`},
		{"GET /v1/invoiceitems?customer=cus_a", `{"data": []}`},
	}, ""},
	{"a change of plan is prorated on the next invoice", [][2]string{
		{"POST /v1/subscriptions/sub_a?" + upgrade, `{"items.data.0.price.id": "price_l", "plan.amount": 3000, "latest_invoice": "in_paid"}`},
		{"GET /v1/invoiceitems?customer=cus_a&pending=true", `{"data.0.amount": 1500, "data.1.amount": -500}`},
		{"POST /v1/invoices/create_preview?subscription=sub_a", `{"total": 4000}`},
	}, "stripe.subscription.update"},
	{"or at once", [][2]string{
		{"POST /v1/subscriptions/sub_a?proration_behavior=always_invoice&expand[]=latest_invoice.charge&" + upgrade,
			`{"latest_invoice.status": "paid", "latest_invoice.charge.amount": 1000}`},
	}, "stripe.subscription.update"},
	{"or not at all", [][2]string{
		{"POST /v1/subscription_items/si_a?quantity=3&proration_behavior=none", `{"quantity": 3}`},
		{"POST /v1/invoices/create_preview?subscription=sub_a", `{"total": 3000}`},
	}, "stripe.subscription.update"},
	{"another interval starts a period", [][2]string{
		{"POST /v1/subscription_items/si_a?price=price_y", `{"current_period_end": 1805198400}`},
		{"GET /v1/invoices?subscription=sub_a", `{"data.0.amount_paid": 8500}`},
	}, "stripe.subscription.update"},
	{"an item without an id is added", [][2]string{
		{"POST /v1/subscriptions/sub_a?items[0][price]=price_s", `{"error.param": "items"}`},
		{"POST /v1/subscriptions/sub_a?items[0][price]=price_y", `{"error.param": "items"}`},
		{"POST /v1/subscriptions/sub_a?items[0][price]=price_x", `{"error.code": "resource_missing"}`},
		{"POST /v1/subscription_items?subscription=sub_a&price=price_l", `{"price.id": "price_l"}`},
		{"DELETE /v1/subscription_items/si_a", `{"deleted": true}`},
		{"GET /v1/subscription_items?subscription=sub_a", `{"data.0.price.id": "price_l", "data.1": null}`},
	}, "stripe.subscription.update stripe.subscription.update"},
	{"a prorated end leaves a credit", [][2]string{
		{"DELETE /v1/subscriptions/sub_a?prorate=true&invoice_now=true", `{"status": "canceled"}`},
		{"GET /v1/customers/cus_a", `{"balance": -500}`},
		{"POST /v1/subscriptions/sub_a?" + upgrade, `{"error.code": "invalid_canceled_subscription_fields"}`},
	}, "subscription.cancel"},
	{"discounts come and go", [][2]string{
		{"POST /v1/subscriptions/sub_a?discounts[0][coupon]=NONE", `{"error.code": "resource_missing"}`},
		{"POST /v1/subscriptions/sub_a?discounts[0][coupon]=OLD", `{"error.code": "coupon_expired"}`},
		{"POST /v1/subscriptions/sub_a?discounts[0][coupon]=USD", `{"error.param": "coupon"}`},
		{"POST /v1/subscriptions/sub_a?discounts[0][promotion_code]=promo_1&expand[]=discounts", `{"discounts.0.source.coupon": "TEN"}`},
		{"DELETE /v1/subscriptions/sub_a/discount", `{"deleted": true}`},
		{"POST /v1/coupons?amount_off=250&currency=eur&id=MINE", `{"duration": "once"}`},
		{"POST /v1/promotion_codes?promotion[type]=coupon&promotion[coupon]=MINE", `{"active": true}`},
		{"POST /v1/customers/cus_a?coupon=MINE", `{"discount.coupon.amount_off": 250}`},
		{"GET /v1/invoices/upcoming?subscription=sub_a", `{"total": 750}`},
	}, "stripe.subscription.update stripe.subscription.update stripe.coupon.create stripe.promotion_code.create stripe.customer.update"},
	{"collection pauses and resumes", [][2]string{
		{"POST /v1/subscriptions/sub_a?pause_collection[behavior]=void", `{"status": "active", "pause_collection.behavior": "void"}`},
		{"POST /v1/subscriptions/sub_a/resume", `{"error.type": "invalid_request_error"}`},
		{"POST /v1/subscriptions/sub_a?pause_collection=", `{"pause_collection": null}`},
		{"POST /v1/subscriptions/sub_p/resume?expand[]=latest_invoice", `{"status": "active", "latest_invoice.total": 1000}`},
	}, "stripe.subscription.update stripe.subscription.update stripe.subscription.resume"},
	{"an open invoice is credited and voided", [][2]string{
		{"POST /v1/invoices/in_paid/void", `{"error.type": "invalid_request_error"}`},
		{"POST /v1/credit_notes?invoice=in_open&lines[0][type]=invoice_line_item&lines[0][invoice_line_item]=il_in_open&lines[0][quantity]=1" +
			"&expand[]=invoice", `{"amount": 500, "type": "pre_payment", "invoice.amount_due": 500}`},
		{"POST /v1/invoices/in_open/void", `{"error.type": "invalid_request_error"}`},
		{"POST /v1/credit_notes/$ID/void?expand[]=invoice", `{"status": "void", "invoice.amount_due": 1000}`},
		{"POST /v1/invoices/in_open/void", `{"status": "void"}`},
		{"GET /v1/invoices?status=void", `{"data.0.id": "in_open"}`},
	}, "stripe.credit_note.create stripe.credit_note.void stripe.invoice.void"},
	{"a new invoice uses the balance", [][2]string{
		{"POST /v1/customers/cus_a/balance_transactions?amount=-200&currency=eur", `{"ending_balance": -200}`},
		{"POST /v1/invoiceitems?customer=cus_a&amount=700", `{"currency": "eur"}`},
		{"POST /v1/invoices?customer=cus_a&pending_invoice_items_behavior=include", `{"status": "draft", "total": 700}`},
		{"POST /v1/invoices/$ID/pay?payment_method=pm_b", `{"error.param": "payment_method"}`},
		{"POST /v1/invoices/$ID/pay?expand[]=customer&expand[]=payment_intent",
			`{"amount_paid": 500, "customer.balance": 0, "payment_intent.amount": 500}`},
		{"POST /v1/payment_methods/pm_a/detach", `{"customer": null}`},
	}, "credit stripe.invoiceitem.create stripe.invoice.create stripe.invoice.pay stripe.payment_method.detach"},
}

func TestBilling(t *testing.T) {
	store := billingShop(t)
	for _, story := range billingStories {
		tr, id := open(t, store, day(16)), ""
		for _, s := range story.steps {
			_, reply := tr.call(strings.ReplaceAll(s[0], "$ID", id), "")
			for path, want := range fields(s[1]) {
				got := valueAt(reply, path)
				if n, ok := got.(json.Number); ok && strings.HasSuffix(path, "period_end") { // the case's clock runs on
					got = number(must(n.Int64()) / 100 * 100)
				}
				equal(t, fmt.Sprint(story.name, ": ", s[0], ": ", path, " ", reply.child("error")["message"]), got, want)
			}
			if reply.has("id") {
				id = reply.id()
			}
		}
		var did []string
		for _, a := range tr.recording().Actions {
			if a.Refusal == "" {
				did = append(did, a.Kind)
			}
		}
		equal(t, story.name, strings.Join(did, " "), story.did)
	}
}

func TestWhatTheHistoryLacksIsTakenWithADoubt(t *testing.T) {
	tr := open(t, shop(t), day(10))
	status, _ := tr.call("POST /v1/subscriptions/sub_1", "discounts[0][coupon]=ANY")
	equal(t, "status", status, 200)
	equal(t, "doubt", tr.recording().Doubts[0].Table, "stripe.coupons")
	status, _ = tr.call("POST /v1/invoices/create_preview", "customer=cus_bo")
	equal(t, "a preview", status, 200)
	tr.did(`applied stripe.subscription.update {"coupon":"ANY","id":"sub_1"}`)
}

func TestProrationsPinnedToNowAreNoDifference(t *testing.T) {
	store := billingShop(t)
	for n, implied := range map[int]bool{16: true, 10: false} {
		tr := open(t, store, day(16))
		tr.call("POST /v1/subscriptions/sub_a", fmt.Sprint(upgrade, "&proration_date=", day(n).Unix()))
		equal(t, fmt.Sprint("day ", n), object(tr.recording().Actions[0].Implied).has("proration_date"), implied)
	}
}
