package stripe

import (
	"strings"

	sdk "github.com/stripe/stripe-go/v76"

	"github.com/replaydiff/replaydiff/recorder"
)

var chargeRoutes = []route{
	{pattern: "GET /v1/charges", kind: charges, verb: "list", serve: list},
	{pattern: "GET /v1/charges/{id}", kind: charges, verb: "retrieve", serve: retrieve},
	{pattern: "POST /v1/charges", kind: charges, verb: "create", checks: []check{atLeast(1, "amount")}, serve: createCharge},
	{pattern: "POST /v1/charges/{id}", kind: charges, verb: "update", serve: update},
	{pattern: "POST /v1/charges/{id}/capture", kind: charges, verb: "capture", checks: []check{atLeast(1, "amount")}, serve: captureCharge},
}

// linkIntent gives every charge a payment intent, since agents often go through it.
// Some applications keep only the intent's id, which then stands for both.
func linkIntent(charge object) {
	switch {
	case charge.has("payment_intent"):
	case strings.HasPrefix(charge.id(), "pi_"):
		charge["payment_intent"] = charge.id()
	default:
		charge["payment_intent"], charge[keyMadeUpIntent] = madeUpID(intents, charge.id()), true
	}
}

// rewindCharge keeps only the statuses that a charge has from the start. An application's "refunded" is not one.
func rewindCharge(charge, row object) object {
	status := sdk.ChargeStatus(strings.ToLower(row.text("status")))
	if status != sdk.ChargeStatusFailed && status != sdk.ChargeStatusPending {
		status = sdk.ChargeStatusSucceeded
	}
	paid := status == sdk.ChargeStatusSucceeded
	captured := paid && row["captured"] != false
	charge = charge.with(object{"status": string(status), "paid": paid, "captured": captured})
	switch {
	case !captured:
		charge["amount_captured"] = number(0)
	case !row.has("amount_captured"):
		charge["amount_captured"] = row["amount"]
	}
	if !row.has("billing_details") {
		charge["billing_details"] = map[string]any{"address": nil, "email": nil, "name": nil, "phone": nil}
	}
	return charge
}

func (v *view) deriveCharge(charge object) object {
	var refunded int64
	for _, refund := range v.all(every(refunds).where("charge", charge.id())) {
		if countsAsPaidOut(refund) {
			refunded += refund.number("amount")
		}
	}
	dispute := v.disputeOf(charge.id())
	return charge.with(object{
		"amount_refunded": number(refunded),
		"refunded":        refunded > 0 && refunded >= refundable(charge),
		"disputed":        dispute != nil,
		"dispute":         dispute["id"],
	})
}

// refundable is the most that refunds of a charge can add up to.
func refundable(charge object) int64 {
	if charge.flag("captured") {
		return charge.number("amount_captured")
	}
	return charge.number("amount")
}

func remaining(charge object) int64 {
	return max(0, refundable(charge)-charge.number("amount_refunded"))
}

// inherit fills in fields that a refund or a dispute lacks from its charge.
func (v *view) inherit(o object, fields ...string) object {
	charge := v.written[charges][o.text("charge")]
	if charge == nil {
		charge = v.earlier[charges][o.text("charge")]
	}
	if charge == nil {
		row, err := v.store.get(v.ctx, charges, o.text("charge"), v.at)
		v.fail(err)
		charge = row
	}
	return o.with(charge.only(fields...)).with(o.only(fields...))
}

// latestCharge returns a payment intent's last charge without its derived fields, or nil.
func (v *view) latestCharge(intent string) object {
	if intent == "" {
		return nil
	}
	return v.newest(every(charges).where("payment_intent", intent))
}

// chargeFor finds the charge that fields name, directly or through a payment intent.
func (v *view) chargeFor(fields object) object {
	if fields.has("charge") {
		return v.get(charges, fields.text("charge"))
	}
	return v.get(charges, v.latestCharge(fields.text("payment_intent")).id())
}

func createCharge(v *view, r *request) (object, error) {
	if !r.params.has("customer") && !r.params.has("source") {
		return nil, invalid(sdk.ErrorCodeParameterMissing, "", "Must provide source or customer.")
	}
	if err := v.checkPayment(r.params); err != nil {
		return nil, err
	}
	return v.charge(charges.known(r.params).without("source"), r.params["capture"] != false), nil
}

// minimums are Stripe's smallest charges, in minor units.
var minimums = map[string]int64{
	"usd": 50, "eur": 50, "aud": 50, "brl": 50, "cad": 50, "chf": 50, "inr": 50, "nzd": 50, "sgd": 50, "gbp": 30,
	"aed": 200, "myr": 200, "pln": 200, "ron": 200, "dkk": 250, "nok": 300, "sek": 300, "hkd": 400,
	"mxn": 1000, "thb": 1000, "czk": 1500, "jpy": 50, "krw": 50, "huf": 17500,
}

func (v *view) checkPayment(params object) error {
	currency := params.text("currency")
	if least := minimums[currency]; params.number("amount") < least {
		return invalid(sdk.ErrorCodeAmountTooSmall, "amount", "Amount must be at least %s.", recorder.FormatMoney(least, currency))
	}
	if !params.has("customer") {
		return nil
	}
	_, err := v.named(customers, params)
	return err
}

// charge makes a new charge. No card is ever declined.
func (v *view) charge(fields object, capture bool) object {
	fields = fields.with(object{"captured": capture})
	return v.create(charges, rewindCharge(fields, fields))
}

func captureCharge(v *view, r *request) (object, error) {
	charge, err := v.need(charges, r.id())
	if err != nil {
		return nil, err
	}
	return v.capture(charge, r.params, "amount")
}

// capture takes the amount in the named parameter, or else the whole.
func (v *view) capture(charge, params object, param string) (object, error) {
	amount := charge.number("amount")
	if params.has(param) {
		amount = params.number(param)
	}
	switch {
	case charge.flag("captured"):
		return nil, invalid(sdk.ErrorCodeChargeAlreadyCaptured, "", "Charge %s has already been captured.", charge.id())
	case charge.flag("refunded"):
		return nil, alreadyRefunded(charge)
	case !charge.flag("paid"):
		return nil, invalid("", "", "Charge %s has not succeeded, so it cannot be captured.", charge.id())
	case amount > charge.number("amount"):
		return nil, invalid(sdk.ErrorCodeAmountTooLarge, param, "The amount to capture is greater than the amount authorized.")
	}
	return v.put(charges, charge.with(object{"captured": true, "amount_captured": number(amount)})), nil
}
