package stripe

import (
	"time"

	sdk "github.com/stripe/stripe-go/v76"

	"github.com/replaydiff/replaydiff/recorder"
)

var subscriptionRoutes = []route{
	{pattern: "GET /v1/subscriptions", kind: subscriptions, verb: "list", serve: listSubscriptions},
	{pattern: "GET /v1/subscriptions/{id}", kind: subscriptions, verb: "retrieve", serve: retrieve},
	{pattern: "POST /v1/subscriptions/{id}", kind: subscriptions, verb: "update", serve: updateSubscription, describe: describeSubscriptionUpdate},
	{pattern: "DELETE /v1/subscriptions/{id}", kind: subscriptions, verb: "cancel", serve: cancelSubscription, describe: describeCancellation},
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
			return isCanceled(subscription)
		}
		return status == "all" || status == subscription.text("status")
	}
}

func listSubscriptions(v *view, r *request) (object, error) {
	q := filtered(r, "status", "price").such(inStatus(r.params.text("status")))
	if r.params.has("price") {
		q = q.such(func(subscription object) bool { return hasPrice(subscription, r.params.text("price")) })
	}
	return v.list(r, q)
}

func hasPrice(subscription object, price string) bool {
	items, _ := subscription.child("items")["data"].([]any)
	for _, item := range items {
		if fields, ok := item.(map[string]any); ok && object(fields).child("price").id() == price {
			return true
		}
	}
	return false
}

func cancelSubscription(v *view, r *request) (object, error) {
	subscription := v.get(subscriptions, r.id())
	if subscription == nil || isCanceled(subscription) {
		return nil, notFound(subscriptions, r.id())
	}
	return v.put(subscriptions, ended(subscription.updated(r.params.only("cancellation_details")), v.now)), nil
}

// updateSubscription keeps what concerns cancelling and labelling. A change of plan is recorded, and has no effect.
func updateSubscription(v *view, r *request) (object, error) {
	subscription, err := v.need(subscriptions, r.id())
	if err != nil {
		return nil, err
	}
	if isCanceled(subscription) && len(r.params.without("cancellation_details", "metadata", "expand")) > 0 {
		return nil, invalid("invalid_canceled_subscription_fields", "", "A canceled subscription can only update its cancellation_details and metadata.")
	}
	subscription = subscription.updated(r.params.only("cancellation_details", "metadata", "description", "pause_collection"))
	switch params := r.params; {
	case params.number("cancel_at") > 0:
		subscription = subscription.with(object{
			"cancel_at_period_end": false, "cancel_at": params["cancel_at"], "canceled_at": v.now.Unix(),
		})
	case schedulesCancellation(params):
		subscription = subscription.with(object{
			"cancel_at_period_end": true, "cancel_at": subscription["current_period_end"], "canceled_at": v.now.Unix(),
		})
	case params["cancel_at_period_end"] == false, params["cancel_at"] == "":
		subscription = subscription.with(object{"cancel_at_period_end": false, "cancel_at": nil, "canceled_at": nil})
	}
	return v.put(subscriptions, subscription), nil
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
