package stripe

import (
	"slices"
	"strings"

	"github.com/replaydiff/replaydiff/recorder/internal/services/stripe/spec"
)

// onRequest are the fields that Stripe leaves out unless they are expanded.
var onRequest = []string{
	"applies_to", "cash_balance", "confirmation_secret", "currency_options", "invoice_credit_balance", "payments",
	"refunds", "sources", "subscriptions", "tax", "tax_ids", "tiers",
}

// usual has the values of fields that Stripe never leaves null, for objects whose history does not give them.
// An empty hash stands for one with all of its fields unset.
var usual = map[kind]object{
	charges: {
		"fraud_details": object{}, "payment_method_details": object{"type": "card"}, "destination": nil, "order": nil, "source": nil,
	},
	creditNotes:             {"amount_shipping": number(0), "discount_amount": number(0), "pdf": "", "metadata": object{}},
	lineItems:               {"discounts": []any{}},
	"credit_note_line_item": {"discount_amount": number(0)},
	customers: {
		"invoice_settings": object{}, "delinquent": false, "preferred_locales": []any{}, "tax_exempt": "none",
		"metadata": object{}, "next_invoice_sequence": number(1),
	},
	disputes: {"reason": "general", "balance_transaction": nil, "payment_method_details": object{"type": "card"}},
	intents: {
		"capture_method": "automatic", "confirmation_method": "automatic", "payment_method_types": []any{"card"},
		"payment_method_options": object{}, "amount_details": object{"tip": object{}},
		"managed_payments": object{"enabled": false}, "shared_payment_granted_token": nil, "metadata": object{},
	},
	invoices: {
		"collection_method": "charge_automatically", "starting_balance": number(0), "attempt_count": number(0), "amount_shipping": number(0),
		"pre_payment_credit_notes_amount": number(0), "post_payment_credit_notes_amount": number(0), "amount_overpaid": number(0),
		"metadata": object{}, "discounts": []any{}, "total_discount_amounts": []any{}, "total_taxes": []any{}, "issuer": object{"type": "self"},
		"amount_paid_off_stripe": number(0),
	},
	paymentMethods: {
		"type": "card", "metadata": object{}, "allow_redisplay": "unspecified", "shared_payment_granted_token": nil,
		"billing_details": object{"address": nil, "email": nil, "name": nil, "phone": nil},
	},
	refunds: {"metadata": object{}},
	subscriptions: {
		"collection_method": "charge_automatically", "default_tax_rates": []any{}, "discounts": []any{}, "cancellation_details": object{},
		"billing_mode": object{"type": "classic"}, "invoice_settings": object{"issuer": object{"type": "self"}},
	},
	subscriptionItems: {"tax_rates": []any{}, "discounts": []any{}},
	prices:            {"billing_scheme": "per_unit"},
	"plan":            {"billing_scheme": "per_unit", "usage_type": "licensed", "metadata": object{}},
}

// inShape gives a reply, and each object within it, the fields of an API version: it drops those that the version has
// lost, and adds those that are absent, since some SDKs raise an error on reading one. Without a version it has those of all.
func inShape(o object, version string) object {
	if o == nil {
		return nil
	}
	return asObject(shaped(o, nil, version))
}

func shaped(value any, shape *spec.Value, version string) any {
	if items, isArray := asArray(value); isArray {
		if shape != nil {
			shape = shape.Item
		}
		for i, item := range items {
			items[i] = shaped(item, shape, version)
		}
		return items
	}
	o := asObject(value)
	switch {
	case o == nil, shape.Is(spec.Map), o["object"] == string(events): // an event keeps the version of its birth
		return value
	case o.flag("deleted") && o["object"] != string(discounts):
		return map[string]any(o.public())
	case spec.Of(o.text("object")) != nil:
		shape, o = spec.Of(o.text("object")), withUsual(withNewNames(o))
	}
	served := withAbsent(o, shape)
	for name, inner := range served {
		if field := shape.Field(name); strings.HasPrefix(name, "_") || field != nil && !field.In(version) {
			delete(served, name)
		} else {
			served[name] = shaped(inner, field, version)
		}
	}
	return map[string]any(served)
}

func withUsual(o object) object {
	o = o.with(nil)
	for name, value := range usual[kind(o.text("object"))] {
		if o[name] == nil {
			o[name] = value
		}
	}
	return o
}

// withAbsent makes up no number and no text.
func withAbsent(o object, shape *spec.Value) object {
	o = o.with(nil)
	if shape == nil {
		return o
	}
	for name, field := range shape.Fields {
		switch {
		case o[name] != nil:
		case slices.Contains(onRequest, name) && !field.Is(spec.Needed+spec.Integer):
			delete(o, name)
		case field.Is(spec.Null):
			o[name] = nil
		case field.Is(spec.Array):
			o[name] = []any{}
		case field.Is(spec.Boolean):
			o[name] = false
		case field.Field("has_more") != nil:
			o[name] = listOf(nil, "")
		case field.Is(spec.Map), field.Is(spec.Hash) && field.Is(spec.Needed):
			o[name] = object{}
		case field.Is(spec.Needed):
			o[name] = nil
		default:
			delete(o, name)
		}
	}
	return o
}
