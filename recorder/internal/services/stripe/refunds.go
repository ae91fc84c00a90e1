package stripe

import (
	"strings"

	sdk "github.com/stripe/stripe-go/v76"

	"github.com/replaydiff/replaydiff/recorder"
)

var refundRoutes = []route{
	{pattern: "GET /v1/refunds", kind: refunds, verb: "list", serve: listByPayment},
	{pattern: "GET /v1/refunds/{id}", kind: refunds, verb: "retrieve", serve: retrieve},
	refundRoute("POST /v1/refunds", refunds, createRefund),
	{pattern: "POST /v1/refunds/{id}", kind: refunds, verb: "update", serve: update},
	{pattern: "POST /v1/refunds/{id}/cancel", kind: refunds, verb: "cancel", serve: cancelRefund},

	{pattern: "GET /v1/charges/{id}/refunds", kind: refunds, verb: "list", serve: listUnder(charges)},
	{pattern: "GET /v1/charges/{id}/refunds/{id}", kind: refunds, verb: "retrieve", serve: under(charges, retrieve)},
	refundRoute("POST /v1/charges/{id}/refunds", refunds, createRefund),
	refundRoute("POST /v1/charges/{id}/refund", charges, refundCharge),
	{pattern: "POST /v1/charges/{id}/refunds/{id}", kind: refunds, verb: "update", serve: under(charges, update)},
}

func refundRoute(pattern string, returns kind, serve handler) route {
	return route{
		pattern: pattern, kind: returns, verb: "create", serve: serve, describe: describeRefund,
		checks: []check{atLeast(1, "amount"), onlyWithOrigin},
	}
}

// onlyWithOrigin refuses the parameters that belong to a refund of a customer's cash balance, as Stripe does.
func onlyWithOrigin(params object) *sdk.Error {
	if params.has("currency") && !params.has("origin") {
		return invalid(sdk.ErrorCodeParameterUnknown, "currency", "Received unknown parameter: currency")
	}
	return nil
}

// rewindRefund turns an application's own word for "done" into Stripe's.
func rewindRefund(refund object) object {
	status := sdk.RefundStatus(strings.Replace(strings.ToLower(refund.text("status")), "cancelled", "canceled", 1))
	switch status {
	case sdk.RefundStatusFailed, sdk.RefundStatusCanceled, sdk.RefundStatusPending, sdk.RefundStatusRequiresAction:
	default:
		status = sdk.RefundStatusSucceeded
	}
	return refund.with(object{"status": string(status)})
}

func countsAsPaidOut(refund object) bool {
	status := sdk.RefundStatus(refund.text("status"))
	return status != sdk.RefundStatusFailed && status != sdk.RefundStatusCanceled
}

// refundParams are the parameters, with the charge that the older routes have in their path.
func refundParams(r *request) object { return r.params.with(object{"charge": r.id()}.only("charge")) }

func createRefund(v *view, r *request) (object, error) {
	params := refundParams(r)
	charge := v.chargeFor(params)
	switch byIntent := params.has("payment_intent"); {
	case charge == nil && params.has("charge"):
		return nil, notFound(charges, params.text("charge"))
	case charge == nil && !byIntent:
		return nil, invalid(sdk.ErrorCodeParameterMissing, "", "One of the following params should be provided: payment_intent or charge.")
	case charge == nil:
		if _, err := v.named(intents, params); err != nil {
			return nil, err
		}
		return nil, invalid("", "payment_intent", "This PaymentIntent does not have a successful charge to refund.")
	case byIntent && charge["payment_intent"] != params["payment_intent"]:
		return nil, invalid("", "payment_intent", "Charge %s does not belong to this PaymentIntent.", charge.id())
	case charge.flag("paid") && !charge.flag("captured") && charge.has("payment_intent") && !charge.flag(keyMadeUpIntent):
		return nil, invalid("", "", "Charge %s is not captured. Cancel its PaymentIntent instead of refunding it.", charge.id())
	case params.flag("reverse_transfer") && !charge.flag(keyMayTransfer) && len(charge.only("transfer", "transfer_data", "destination")) == 0:
		return nil, invalid("", "", "Cannot reverse transfer on charge %s because it does not have an associated transfer.", charge.id())
	}
	return v.refund(charge, params)
}

// refundCharge is the oldest route, which answers with the charge.
func refundCharge(v *view, r *request) (object, error) {
	if _, err := createRefund(v, r); err != nil {
		return nil, err
	}
	return v.need(charges, r.id())
}

// refund pays back the amount in params, or else all that remains.
func (v *view) refund(charge, params object) (object, error) {
	left, currency := remaining(charge), charge.text("currency")
	amount := left
	if params.has("amount") {
		amount = params.number("amount")
	}
	money := func(minor int64) string { return recorder.FormatMoney(minor, currency) }
	switch dispute := v.disputeOf(charge.id()); {
	case !charge.flag("paid"):
		return nil, invalid(sdk.ErrorCodeChargeNotRefundable, "", "Charge %s has not succeeded, so it cannot be refunded.", charge.id())
	case left == 0:
		return nil, alreadyRefunded(charge)
	case dispute != nil && !dispute.flag("is_charge_refundable"):
		return nil, invalid(sdk.ErrorCodeChargeDisputed, "", "Charge %s has been charged back; cannot issue a refund.", charge.id())
	case params.has("currency") && params.text("currency") != currency:
		return nil, invalid("", "currency", "The refund's currency must be that of the charge (%s).", currency)
	case amount > refundable(charge):
		return nil, invalid("", "amount",
			"Refund amount (%s) is greater than charge amount (%s)", money(amount), money(refundable(charge)))
	case amount > left:
		return nil, invalid("", "amount",
			"Refund amount (%s) is greater than unrefunded amount on charge (%s)", money(amount), money(left))
	case amount < left && !charge.flag("captured"):
		return nil, invalid("", "amount", "You cannot partially refund an uncaptured charge.")
	}
	return v.create(refunds, params.only("reason", "metadata", "instructions_email").with(object{
		"charge": charge.id(), "amount": number(amount), "status": string(sdk.RefundStatusSucceeded),
	})), nil
}

func alreadyRefunded(charge object) *sdk.Error {
	return invalid(sdk.ErrorCodeChargeAlreadyRefunded, "", "Charge %s has already been refunded.", charge.id())
}

func cancelRefund(v *view, r *request) (object, error) {
	refund, err := v.need(refunds, r.id())
	if err != nil {
		return nil, err
	}
	if status := refund.text("status"); status != string(sdk.RefundStatusRequiresAction) {
		return nil, invalid("", "", "Only a refund with the status requires_action can be canceled. This one has %s.", status)
	}
	return v.put(refunds, refund.with(object{"status": string(sdk.RefundStatusCanceled)})), nil
}

func describeRefund(before *view, r *request, result object) []recorder.Action {
	params := refundParams(r)
	return refundAction(before.chargeFor(params), params, result != nil)
}

// refundAction describes a refund of a charge, which is nil if it is unknown.
func refundAction(charge, params object, applied bool) []recorder.Action {
	fields := params.only("charge", "payment_intent", "customer", "amount", "currency", "reason", "metadata",
		"reverse_transfer", "refund_application_fee", "instructions_email", "origin", "effective_at")
	if charge == nil {
		return action(actionRefund, fields)
	}
	// Without an amount, a refused attempt aimed at the whole charge, as the one that went through did.
	amount := refundable(charge)
	if applied {
		amount = remaining(charge)
	}
	// Whatever customer the call names, the money goes to the charge's.
	fields = fields.without("customer", "payment_intent")
	return action(actionRefund, refundTarget(charge).with(object{"amount": number(amount)}).with(fields))
}

// refundTarget is what a charge tells of its refunds. A payment intent that we made up is left out.
func refundTarget(charge object) object {
	target := charge.only("payment_intent", "customer", "currency").with(object{"charge": charge.id()})
	if charge.flag(keyMadeUpIntent) {
		delete(target, "payment_intent")
	}
	return target
}
