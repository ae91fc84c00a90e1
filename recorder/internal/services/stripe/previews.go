package stripe

import (
	"net/http"
	"strings"

	sdk "github.com/stripe/stripe-go/v76"
)

// verbPreview marks a route that runs writes to show their outcome. Nothing of them is kept, so it counts as a read.
const verbPreview = "preview"

var previewRoutes = []route{
	{pattern: "POST /v1/invoices/create_preview", kind: invoices, verb: verbPreview, serve: previewInvoice},
	{pattern: "GET /v1/invoices/upcoming", kind: invoices, verb: verbPreview, serve: previewInvoice},
	{pattern: "GET /v1/invoices/upcoming/lines", kind: lineItems, verb: verbPreview, serve: linesOf(previewInvoice)},
	{pattern: "GET /v1/credit_notes/preview", kind: creditNotes, verb: verbPreview, serve: createCreditNote},
}

func isPreview(r *http.Request) bool {
	found, _ := match(r.Method, r.URL.Path)
	return found != nil && found.verb == verbPreview
}

// subscriptionChange turns a preview's parameters, in their old spelling or their new one, into those of an update.
func subscriptionChange(params object) object {
	change := params.only("coupon").with(params.child("subscription_details"))
	for name, value := range params {
		if rest, ok := strings.CutPrefix(name, "subscription_"); ok && rest != "details" {
			change[rest] = value
		}
	}
	if given, ok := params["discounts"]; ok {
		change["discounts"] = given
	}
	return change
}

// subscriptionToPreview is the one named, or a new one of the given items, or the customer's next to renew, or nil.
func (v *view) subscriptionToPreview(params, change object) (next object, err error) {
	switch {
	case params.has("subscription"):
		return v.named(subscriptions, params)
	case change.has("items"):
		return object{"object": string(subscriptions), "customer": params["customer"]}, nil
	case !params.has("customer"):
		return nil, missing("customer")
	}
	for _, o := range v.all(every(subscriptions).where("customer", params.text("customer")).such(inStatus(""))) {
		if !o.flag("cancel_at_period_end") && (next == nil || o.number("current_period_end") < next.number("current_period_end")) {
			next = o
		}
	}
	return next, nil
}

func previewInvoice(v *view, r *request) (object, error) {
	change := subscriptionChange(r.params)
	subscription, err := v.subscriptionToPreview(r.params, change)
	if err != nil {
		return nil, err
	}
	owner := r.params.only("customer").with(subscription.only("customer"))
	customer := v.get(customers, owner.text("customer"))
	if owner.has("customer") && customer == nil {
		return nil, noSuch(customers, owner.text("customer"), "customer")
	}
	if !v.store.has(subscriptions) || len(r.params.only("schedule", "schedule_details")) > 0 || subscription.has("schedule") {
		v.doubt(invoices, "", "The preview leaves out subscription schedules, and subscriptions that the history lacks.")
	}
	var lines []object
	if subscription != nil {
		if subscription, lines, err = v.nextLines(subscription, change); err != nil {
			return nil, err
		}
	}
	for _, params := range r.params.children("invoice_items") {
		if _, err := v.itemFor(customer, params); err != nil {
			return nil, err
		}
	}
	pending := v.pendingItems(customer.id(), subscription.id())
	if len(lines)+len(pending) == 0 && (subscription != nil || r.method == http.MethodGet) {
		return nil, withStatus(http.StatusNotFound, invalid(sdk.ErrorCodeInvoiceUpcomingNone, "", "There is no upcoming invoice."))
	}
	invoice := v.withLines(v.draftFor(owner.with(subscription), "upcoming"), pending, lines)
	if len(lines) > 0 && lines[0].child("period").has("start") {
		due := lines[0].child("period")["start"]
		invoice = invoice.with(object{"created": due, "period_end": due, "next_payment_attempt": due})
	}
	return invoice.with(object{"id": "upcoming_" + invoice.id()}), nil
}

// nextLines applies a change, and gives the lines for the period that the next invoice charges for, if it does.
func (v *view) nextLines(before, change object) (after object, lines []object, err error) {
	switch {
	case isCanceled(before):
		return before, nil, nil
	case change.flag("cancel_now"):
		return v.cancel(before, object{"prorate": change["proration_behavior"] != "none"}), nil, nil
	case !before.has("id"):
		change = change.with(object{"billing_cycle_anchor": "now", "proration_behavior": "none"})
	}
	if after, err = v.changeSubscription(before, change); err != nil {
		return nil, nil, err
	}
	end := after.number("current_period_end")
	switch {
	case after["status"] != "trialing" && after.number("current_period_start") != before.number("current_period_start"):
		return after, v.periodLines(after), nil
	case change["proration_behavior"] == "always_invoice", after.flag("cancel_at_period_end"),
		after.has("cancel_at") && after.number("cancel_at") <= end:
		return after, nil, nil
	case end == 0 || len(after.children("items")) == 0:
		v.doubt(subscriptions, after.id(), "The history lacks this subscription's items or its billing period, so the preview does too.")
		return after, v.periodLines(after), nil
	}
	return after, v.periodLines(withPeriod(after, end, periodAfter(after, end))), nil
}
