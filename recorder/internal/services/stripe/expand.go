package stripe

import (
	"cmp"
	"reflect"
	"strings"

	sdk "github.com/stripe/stripe-go/v76"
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

// checkExpansions follows each path through stripe-go's types.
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
		if ofData != isList || !expandable(kinds[r.route.kind].shape, inner) {
			return invalid("", "", "This property cannot be expanded (%.255s).", path)
		}
	}
	return nil
}

func expandable(t reflect.Type, path string) bool {
	for field := range strings.SplitSeq(path, ".") {
		if t = cmp.Or(fieldsOf(t, "json")[field], laterFields[t][field]); t == nil {
			return false
		}
		if t = element(t); t.Kind() != reflect.Struct {
			return false
		}
	}
	return true
}

// render returns an object or a list as it is served, with the given fields expanded.
func (v *view) render(o object, expand expansion) object {
	served := o.public()
	if items, isList := o["data"].([]object); isList {
		served["data"] = v.renderAll(items, expand["data"])
		return served
	}
	for field, inner := range expand {
		if target := v.follow(o, field); target != nil {
			served[field] = v.render(target, inner)
		} else if items, isArray := o[field].([]object); isArray {
			served[field] = v.renderAll(items, inner)
		}
	}
	return served
}

func (v *view) renderAll(items []object, expand expansion) []object {
	rendered := make([]object, len(items))
	for i, item := range items {
		rendered[i] = v.render(item, expand)
	}
	return rendered
}

// follow returns what a field expands to, or the object within it through which a path may lead.
func (v *view) follow(o object, field string) object {
	switch from := kind(o.text("object")); {
	case from == charges && field == "refunds":
		return v.page(every(refunds).where("charge", o.id()), defaultLimit, "/v1/charges/"+o.id()+"/refunds")
	case from == customers && field == "subscriptions" && !o.flag("deleted"):
		running := every(subscriptions).where("customer", o.id()).such(inStatus(""))
		return v.page(running, defaultLimit, "/v1/customers/"+o.id()+"/subscriptions")
	case from == invoices && field == "payments":
		return listOf(paymentsOf(v.lastAttempt(o.id())), "/v1/invoice_payments")
	case field == "invoice", field == "latest_invoice":
		return v.get(invoices, o.text(field))
	case field == "subscription":
		return v.get(subscriptions, o.text(field))
	case field == "payment_method":
		return v.paymentMethodOf(o)
	case references[field] != "":
		return v.get(references[field], o.text(field))
	}
	within, _ := o[field].(object)
	return within
}
