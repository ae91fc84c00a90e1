package stripe

import (
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"

	sdk "github.com/stripe/stripe-go/v76"
)

// A kind is a sort of object, named as in its "object" field.
type kind string

const (
	charges           kind = "charge"
	creditNotes       kind = "credit_note"
	customers         kind = "customer"
	adjustments       kind = "customer_balance_transaction"
	disputes          kind = "dispute"
	discounts         kind = "discount"
	events            kind = "event"
	intents           kind = "payment_intent"
	invoices          kind = "invoice"
	invoicePayments   kind = "invoice_payment"
	paymentMethods    kind = "payment_method"
	refunds           kind = "refund"
	coupons           kind = "coupon"
	invoiceItems      kind = "invoiceitem"
	lineItems         kind = "line_item"
	prices            kind = "price"
	products          kind = "product"
	promotionCodes    kind = "promotion_code"
	subscriptionItems kind = "subscription_item"
	subscriptions     kind = "subscription"
)

// kinds has each kind's id prefix, and the type that tells which fields Stripe gives it.
var kinds = map[kind]struct {
	prefix string
	shape  reflect.Type
}{
	charges:           {"ch", reflect.TypeFor[sdk.Charge]()},
	creditNotes:       {"cn", reflect.TypeFor[sdk.CreditNote]()},
	customers:         {"cus", reflect.TypeFor[sdk.Customer]()},
	adjustments:       {"cbtxn", reflect.TypeFor[sdk.CustomerBalanceTransaction]()},
	disputes:          {"dp", reflect.TypeFor[sdk.Dispute]()},
	events:            {"evt", reflect.TypeFor[sdk.Event]()},
	discounts:         {"di", reflect.TypeFor[sdk.Discount]()},
	intents:           {"pi", reflect.TypeFor[sdk.PaymentIntent]()},
	invoices:          {"in", reflect.TypeFor[sdk.Invoice]()},
	invoicePayments:   {"inpay", reflect.TypeFor[invoicePayment]()},
	paymentMethods:    {"pm", reflect.TypeFor[sdk.PaymentMethod]()},
	coupons:           {"co", reflect.TypeFor[sdk.Coupon]()},
	invoiceItems:      {"ii", reflect.TypeFor[sdk.InvoiceItem]()},
	lineItems:         {"il", reflect.TypeFor[sdk.InvoiceLineItem]()},
	prices:            {"price", reflect.TypeFor[sdk.Price]()},
	products:          {"prod", reflect.TypeFor[sdk.Product]()},
	promotionCodes:    {"promo", reflect.TypeFor[sdk.PromotionCode]()},
	subscriptionItems: {"si", reflect.TypeFor[sdk.SubscriptionItem]()},
	refunds:           {"re", reflect.TypeFor[sdk.Refund]()},
	subscriptions:     {"sub", reflect.TypeFor[sdk.Subscription]()},
}

// otherPrefixes are those that Stripe also gives a kind's ids.
var otherPrefixes = map[kind][]string{charges: {"py"}, disputes: {"du"}, refunds: {"pyr"}, paymentMethods: {"card", "src", "ba"}}

var idSyntax = regexp.MustCompile(`^([a-z]+)_\w{1,250}$`)

// couldHave reports whether id has the form of one of the kind's.
func (k kind) couldHave(id string) bool {
	if k == coupons || k == prices || k == products { // their makers may name them
		return !slices.Contains([]string{"", "undefined", "null", "None"}, id)
	}
	parts := idSyntax.FindStringSubmatch(id)
	return parts != nil && (parts[1] == kinds[k].prefix || slices.Contains(otherPrefixes[k], parts[1]))
}

func (k kind) plural() string { return strings.ReplaceAll(string(k), "_", " ") + "s" }

// fields is empty for a kind that is only stored.
func (k kind) fields() map[string]reflect.Type {
	if kinds[k].shape == nil {
		return nil
	}
	return fieldsOf(kinds[k].shape, "json")
}

// blank has every field of the kind, unset. Some SDKs raise an error on reading one that is absent.
func (k kind) blank() object {
	o := object{}
	for name, t := range k.fields() {
		switch t.Kind() {
		case reflect.Bool:
			o[name] = name == "active" || name == "valid" // nothing is retired unless the history says so
		case reflect.Map:
			o[name] = map[string]any{}
		default:
			o[name] = nil
		}
	}
	o["object"] = string(k)
	return o.without("deleted", "refunds", "sources", "subscriptions", "tax_ids", "cash_balance", "tax")
}

// known keeps the parameters that are also fields of the kind.
func (k kind) known(params object) object {
	kept := object{}
	for name, value := range params {
		if k.fields()[name] != nil {
			kept[name] = value
		}
	}
	return kept
}

var fieldCache sync.Map

// fieldsOf lists the fields of one of stripe-go's structs by the names in their json or form tags.
func fieldsOf(t reflect.Type, tag string) map[string]reflect.Type {
	key := [2]any{t, tag}
	if cached, ok := fieldCache.Load(key); ok {
		return cached.(map[string]reflect.Type)
	}
	fields := map[string]reflect.Type{}
	for _, field := range reflect.VisibleFields(t) {
		name, _, _ := strings.Cut(field.Tag.Get(tag), ",")
		// Of two fields with one name, the outer wins; and created's range wins over its number.
		if name != "" && name != "-" && name != "*" && (fields[name] == nil || len(field.Index) == 1) {
			fields[name] = field.Type
		}
	}
	fieldCache.Store(key, fields)
	return fields
}
