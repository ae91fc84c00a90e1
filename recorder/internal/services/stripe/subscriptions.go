package stripe

import (
	"encoding/json"
	"maps"
	"slices"
	"time"

	sdk "github.com/stripe/stripe-go/v76"

	"github.com/replaydiff/replaydiff/recorder"
)

var subscriptionRoutes = []route{
	{pattern: "GET /v1/customers/{id}/subscriptions", kind: subscriptions, verb: "list", serve: listSubscriptions},
	{pattern: "POST /v1/subscriptions/{id}/resume", kind: subscriptions, verb: "resume", serve: resumeSubscription},
	{pattern: "GET /v1/subscriptions", kind: subscriptions, verb: "list", serve: listSubscriptions},
	{pattern: "GET /v1/subscriptions/{id}", kind: subscriptions, verb: "retrieve", serve: retrieve},
	{pattern: "POST /v1/subscriptions/{id}", kind: subscriptions, verb: "update", serve: updateSubscription, describe: describeSubscriptionUpdate},
	{pattern: "DELETE /v1/subscriptions/{id}", kind: subscriptions, verb: "cancel", serve: cancelSubscription, describe: describeCancellation},
}

func (v *view) deriveSubscription(o object) object {
	if !o.has("currency") && !firstPrice(o).has("currency") {
		o = o.with(object{"currency": v.currencyOf(v.get(customers, o.text("customer")))}.only("currency"))
	}
	return o.with(object{"latest_invoice": v.newest(every(invoices).where("subscription", o.id()))["id"]})
}

func ended(subscription object, at time.Time) object {
	return subscription.with(object{
		"status": string(sdk.SubscriptionStatusCanceled), "canceled_at": at.Unix(), "ended_at": at.Unix(),
		"cancel_at_period_end": false, "cancel_at": nil,
	})
}

func isCanceled(subscription object) bool {
	return subscription.text("status") == string(sdk.SubscriptionStatusCanceled)
}

// inStatus is the list's status filter. Without one, canceled subscriptions are left out.
func inStatus(status string) func(object) bool {
	return func(subscription object) bool {
		switch status {
		case "":
			return !isCanceled(subscription)
		case "ended":
			return isCanceled(subscription) || subscription["status"] == string(sdk.SubscriptionStatusIncompleteExpired)
		}
		return status == "all" || status == subscription.text("status")
	}
}

func listSubscriptions(v *view, r *request) (object, error) {
	q := filtered(r, "status", "price").such(inStatus(r.params.text("status")))
	if r.id() != "" {
		q = q.where("customer", r.id())
	}
	if r.params.has("price") {
		q = q.such(func(subscription object) bool { return hasPrice(subscription, r.params.text("price")) })
	}
	return v.list(r, q)
}

func hasPrice(subscription object, price string) bool {
	return slices.ContainsFunc(subscription.children("items"), func(item object) bool { return item.child("price").id() == price })
}

func cancelSubscription(v *view, r *request) (object, error) {
	subscription := v.get(subscriptions, r.id())
	if subscription == nil || isCanceled(subscription) {
		return nil, notFound(subscriptions, r.id())
	}
	return v.cancel(subscription, r.params), nil
}

func (v *view) cancel(subscription, params object) object {
	if params.flag("prorate") && subscription["status"] != "trialing" {
		v.prorate(subscription, subscription.children("items"), v.now.Unix(), -1)
	}
	if params.flag("invoice_now") {
		v.bill(subscription, nil, "subscription_cycle")
	}
	details := params.child("cancellation_details").with(object{"reason": "cancellation_requested"})
	return v.put(subscriptions, ended(subscription.updated(object{"cancellation_details": details}), v.now))
}

func resumeSubscription(v *view, r *request) (object, error) {
	before, err := v.need(subscriptions, r.id())
	if err != nil {
		return nil, err
	}
	if before["status"] != string(sdk.SubscriptionStatusPaused) {
		return nil, invalid("", "", "Only a subscription with the status paused can be resumed. To collect payments again, unset pause_collection.")
	}
	after, err := v.rebill(before, before.with(object{"status": "active"}), object{"billing_cycle_anchor": "now"}.with(r.params))
	if err != nil {
		return nil, err
	}
	return v.put(subscriptions, after), nil
}

func updateSubscription(v *view, r *request) (object, error) {
	subscription, err := v.need(subscriptions, r.id())
	if err != nil {
		return nil, err
	}
	return v.changeSubscription(subscription, r.params)
}

// settings are the parameters that a subscription simply takes over.
var settings = []string{
	"application_fee_percent", "automatic_tax", "billing_thresholds", "cancellation_details", "collection_method", "days_until_due",
	"default_payment_method", "default_source", "description", "invoice_settings", "metadata", "on_behalf_of", "pause_collection",
	"payment_settings", "pending_invoice_item_interval", "transfer_data", "trial_settings",
}

func (v *view) changeSubscription(before, params object) (after object, err error) {
	if err := v.checkChange(before, params); err != nil {
		return nil, err
	}
	given := params.with(nil)
	maps.DeleteFunc(given, func(name string, _ any) bool { return !slices.Contains(settings, name) })
	if after = before; params.has("pause_collection") {
		after = after.without("pause_collection") // a new pause does not keep the old one's end
	}
	after = after.updated(given)
	if rates, ok := params["default_tax_rates"]; ok {
		after["default_tax_rates"] = taxRates(rates)
	}
	if after, err = v.withItems(after, params.children("items")); err != nil {
		return nil, err
	}
	if after, err = v.discounted(after, params); err != nil {
		return nil, err
	}
	for _, extra := range params.children("add_invoice_items") {
		if _, err := v.itemFor(v.get(customers, after.text("customer")), extra.with(object{"subscription": after.id()})); err != nil {
			return nil, err
		}
	}
	if after, err = v.rebill(before, v.withTrial(after, params), params); err != nil {
		return nil, err
	}
	return v.put(subscriptions, v.withEnding(after, params)), nil
}

func (v *view) checkChange(subscription, params object) error {
	if isCanceled(subscription) && len(params.without("cancellation_details", "metadata", "expand")) > 0 {
		return invalid("invalid_canceled_subscription_fields", "", "A canceled subscription can only update its cancellation_details and metadata.")
	}
	if params.flag("cancel_at_period_end") && params.has("cancel_at") {
		return invalid(sdk.ErrorCodeParametersExclusive, "", "You may only specify one of these parameters: cancel_at, cancel_at_period_end.")
	}
	times := params.only("cancel_at", "trial_end").with(params.child("pause_collection").only("resumes_at"))
	for _, name := range slices.Sorted(maps.Keys(times)) {
		if _, isTime := times[name].(json.Number); isTime && times.number(name) < v.at.Unix() {
			return invalid("", name, "Invalid timestamp: %s must be in the future.", name)
		}
	}
	return v.checkOwnMethod(subscription.text("customer"), params, "default_payment_method")
}

func (v *view) withTrial(subscription, params object) object {
	now := v.now.Unix()
	switch end := params["trial_end"]; {
	case end == "now" && subscription["status"] == "trialing":
		return subscription.with(object{"status": "active", "trial_end": number(now)})
	case params.number("trial_end") == 0:
		return subscription
	case subscription["status"] == "trialing":
		return withPeriod(subscription, subscription.number("current_period_start"), end).with(object{"trial_end": end, "billing_cycle_anchor": end})
	default:
		trial := object{"status": "trialing", "trial_start": number(now), "trial_end": end, "billing_cycle_anchor": end}
		return withPeriod(subscription, now, end).with(trial)
	}
}

func (v *view) withEnding(subscription, params object) object {
	switch {
	case params.number("cancel_at") > 0:
		return subscription.with(object{"cancel_at_period_end": false, "cancel_at": params["cancel_at"], "canceled_at": v.now.Unix()})
	case schedulesCancellation(params):
		return subscription.with(object{"cancel_at_period_end": true, "cancel_at": subscription["current_period_end"], "canceled_at": v.now.Unix()})
	case params["cancel_at_period_end"] == false, params["cancel_at"] == "":
		return subscription.with(object{"cancel_at_period_end": false, "cancel_at": nil, "canceled_at": nil})
	}
	return subscription
}

func schedulesCancellation(params object) bool {
	return params.flag("cancel_at_period_end") || params.has("cancel_at")
}

func describeSubscriptionUpdate(before *view, r *request, result object) []recorder.Action {
	if schedulesCancellation(r.params) {
		return describeCancellation(before, r, result)
	}
	return describeCall(r, r.params, result)
}

// describeCancellation always has cancel_at_period_end, so that a history that records it can be compared.
func describeCancellation(before *view, r *request, _ object) []recorder.Action {
	target := before.get(subscriptions, r.id()).only("customer").with(object{"subscription": r.id()})
	return action(actionCancel, object{"cancel_at_period_end": false}.with(r.params).with(target))
}
