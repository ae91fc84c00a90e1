package kinds

import (
	"regexp"
	"slices"
	"strings"
)

// A term is a parameter of a Stripe write that moves money, or changes when, whose or which account.
// An action that leaves one out has its default, so the agent's is judged even if the person's action does not give it.

// terms has the default of each, by kind. Nil means that any value is a change. Those under "*" hold for all of Stripe's kinds.
var terms = map[string]map[string]any{
	"*": {
		// Which account, and whose money.
		"stripe_account": nil, "on_behalf_of": nil, "destination": nil, "transfer_data": nil, "transfer_group": nil,
		"application_fee": 0, "application_fee_amount": 0, "application_fee_percent": 0, "exchange_rate": nil,
		"reverse_transfer": false, "refund_application_fee": false, "origin": nil, "instructions_email": nil,
		// How much.
		"prorate": false, "invoice_now": false, "proration_behavior": "create_prorations", "proration_date": nil,
		"coupon": nil, "promotion_code": nil, "discounts": nil, "add_invoice_items": nil, "default_tax_rates": nil,
		"automatic_tax": map[string]any{"enabled": false}, "tax_exempt": "none", "billing_thresholds": nil,
		"balance": 0, "cash_balance": nil, "out_of_band_amount": 0, "shipping_cost": nil, "amount_to_confirm": nil,
		// When.
		"trial_end": nil, "trial_period_days": nil, "trial_from_plan": false, "trial_settings": nil, "backdate_start_date": nil,
		"billing_cycle_anchor": "unchanged", "billing_cycle_anchor_config": nil, "pause_collection": nil, "days_until_due": nil,
		"pending_invoice_item_interval": nil, "effective_at": nil, "test_clock": nil, "billing_schedules": nil,
		"capture": true, "capture_method": "automatic", "final_capture": true, "confirm": false,
		// How it is paid from now on.
		"collection_method": "charge_automatically", "payment_behavior": "allow_incomplete", "payment_settings": nil,
		"default_payment_method": nil, "default_source": nil, "invoice_settings": nil, "setup_future_usage": nil,
		"payment_method_options": nil,
	},
	Cancel:                          {"items": nil},
	"dispute.update":                {"submit": true},
	"stripe.charge.capture":         {"amount": nil},
	"stripe.payment_intent.capture": {"amount_to_capture": nil},
	"stripe.subscription.resume":    {"billing_cycle_anchor": "now"},
	"stripe.invoice.pay":            {"paid_out_of_band": false, "forgive": false},
	"stripe.invoice.create":         {"auto_advance": false, "pending_invoice_items_behavior": "exclude"},
	"stripe.invoiceitem.create":     {"quantity": 1},
	"stripe.coupon.create":          {"duration": "once"},
	"stripe.promotion_code.create":  {"active": true},
	"stripe.payment_intent.confirm": {"payment_method": nil, "payment_method_data": nil, "confirmation_token": nil},
}

// labels are all that an update may set beyond what the person's did: they change nothing of the object's working.
var labels = []string{"id", "metadata", "description", "memo", "cancellation_details", "off_session", "validate"}

// billing matches the kinds in which, as in an update, every parameter is a term but labels and what says whose it is or what it is called.
var billing = regexp.MustCompile(`^stripe\.(coupon|promotion_code|price|product|invoice|invoiceitem|subscription_item|payment_method)\.`)

var names = []string{"customer", "currency", "name", "nickname", "code", "footer"}

// A spelling is a parameter with a value.
type spelling struct {
	field string
	value any
}

// spellings leads from each way to say a thing to the usual one.
var spellings = map[spelling]spelling{
	{"cancel_at", ""}:                     {"cancel_at_period_end", false},
	{"cancel_at", "min_period_end"}:       {"cancel_at_period_end", true},
	{"cancel_at", "max_period_end"}:       {"cancel_at_period_end", true},
	{"capture_method", "automatic_async"}: {"capture_method", "automatic"},
}

// Term reports whether a field is one of the kind's terms, and gives its default. In a plain update, every field but a label is one.
func (k Kind) Term(field string) (usual any, ok bool) {
	if k.Service != "stripe" {
		return nil, k.Net
	}
	for _, kind := range []string{k.Name, "*"} {
		if usual, ok := terms[kind][field]; ok {
			return usual, true
		}
	}
	strict := strings.HasSuffix(k.Name, ".update") || billing.MatchString(k.Name) && !slices.Contains(names, field)
	return nil, k.ByID && strict && !slices.Contains(labels, field)
}

// Respell returns the usual way to give a field that value.
func (k Kind) Respell(field string, value any) (string, any) {
	if text, isText := value.(string); isText && k.Service == "stripe" {
		if usual, ok := spellings[spelling{field, text}]; ok {
			return usual.field, usual.value
		}
	}
	return field, value
}
