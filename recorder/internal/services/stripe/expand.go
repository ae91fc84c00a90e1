package stripe

import (
	"cmp"
	"slices"
	"strings"

	sdk "github.com/stripe/stripe-go/v76"

	"github.com/replaydiff/replaydiff/recorder/internal/services/stripe/spec"
)

const maxExpandDepth = 4

// references are the fields that expand to objects of ours. Others, such as a transfer, stay ids.
var references = map[string]kind{
	"charge":                       charges,
	"latest_charge":                charges,
	"credit_note":                  creditNotes,
	"customer":                     customers,
	"customer_balance_transaction": adjustments,
	"payment_intent":               intents,
	"coupon":                       coupons,
	"default_payment_method":       paymentMethods,
	"default_price":                prices,
	"discount":                     discounts,
	"discounts":                    discounts,
	"invoice":                      invoices,
	"invoice_item":                 invoiceItems,
	"latest_invoice":               invoices,
	"price":                        prices,
	"product":                      products,
	"promotion_code":               promotionCodes,
	"subscription":                 subscriptions,
	"refund":                       refunds,
}

// An expansion is a tree of the fields to expand.
type expansion map[string]expansion

func (r *request) expandPaths() []string {
	items, _ := r.params["expand"].([]any)
	paths := make([]string, len(items))
	for i, item := range items {
		paths[i], _ = item.(string)
	}
	return paths
}

func (r *request) expansions() expansion {
	root := expansion{}
	for _, path := range r.expandPaths() {
		node := root
		for field := range strings.SplitSeq(path, ".") {
			if node[field] == nil {
				node[field] = expansion{}
			}
			node = node[field]
		}
	}
	return root
}

// checkExpansions follows each path through the fields that the request's version has.
func checkExpansions(r *request) *sdk.Error {
	isList := r.route.verb == "list" || r.route.verb == "search"
	for _, path := range r.expandPaths() {
		if strings.Count(path, ".") >= maxExpandDepth {
			return invalid("property_expansion_max_depth", "", "You cannot expand more than 4 levels of a property: %.255s", path)
		}
		if r.route.verb == "search" && path == "total_count" {
			continue
		}
		inner, ofData := strings.CutPrefix(path, "data.")
		if ofData != isList || !expandable(spec.Of(string(r.route.kind)), inner, r.version) {
			return invalid("", "", "This property cannot be expanded (%.255s).", path)
		}
	}
	return nil
}

func expandable(from *spec.Value, path, version string) bool {
	for name := range strings.SplitSeq(path, ".") {
		if from.Object != "" {
			from = spec.Of(from.Object)
		}
		if from == nil || from.Fields == nil {
			return true // beyond what the table lists
		}
		if from = from.Field(name); !from.In(version) {
			return false
		}
		if from = cmp.Or(from.Item, from); !from.Is(spec.Hash+spec.Opaque) && !slices.Contains(onRequest, name) {
			return false
		}
	}
	return true
}

// onceIncluded are the lists that old versions give without being asked.
var onceIncluded = map[kind]string{charges: "refunds", intents: "charges"}

// render returns an object or a list without our own keys, and with the given fields expanded.
func (v *view) render(o object, expand expansion) object {
	o = withNewNames(o)
	served := o.public()
	v.doubts = append(v.doubts, doubtsOn(o)...)
	if field := onceIncluded[kind(o.text("object"))]; field != "" && v.version != "" && v.version < "2022-11-15" {
		served[field] = v.render(v.follow(o, field), expand[field])
	}
	if _, isList := o["data"].([]object); isList && expand["data"] == nil {
		served["data"] = v.renderValue("data", o["data"], nil)
	}
	for field, inner := range expand {
		if target := v.follow(o, field); target != nil {
			served[field] = v.render(target, inner)
		} else if o[field] != nil {
			served[field] = v.renderValue(field, o[field], inner)
		}
	}
	return served
}

func (v *view) renderValue(field string, value any, expand expansion) any {
	if items, isArray := asArray(value); isArray {
		for i, item := range items {
			items[i] = v.renderValue(field, item, expand)
		}
		return items
	}
	target := asObject(value)
	if id, isID := value.(string); isID && references[field] != "" {
		target = v.get(references[field], id)
	}
	if target == nil {
		return value
	}
	return v.render(target, expand)
}

// follow returns what a field expands to, if that is not simply the object with its id.
func (v *view) follow(o object, field string) object {
	switch from := kind(o.text("object")); {
	case from == charges && field == "refunds":
		return v.page(every(refunds).where("charge", o.id()), defaultLimit, "/v1/charges/"+o.id()+"/refunds")
	case from == intents && field == "charges":
		return v.page(every(charges).where("payment_intent", o.id()), defaultLimit, "/v1/charges?payment_intent="+o.id())
	case from == customers && field == "subscriptions" && !o.flag("deleted"):
		running := every(subscriptions).where("customer", o.id()).such(inStatus(""))
		return v.page(running, defaultLimit, "/v1/customers/"+o.id()+"/subscriptions")
	case from == invoices && field == "payments":
		return listOf(v.paymentsOf(o), "/v1/invoice_payments")
	case from == invoices && field == "confirmation_secret" && o.has("payment_intent"):
		return object{"type": "payment_intent", "client_secret": o.text("payment_intent") + "_secret_replay"}
	case from == charges && field == "dispute":
		return v.get(disputes, o.text(field))
	case field == "payment_method":
		return v.paymentMethodOf(o)
	}
	return nil
}
