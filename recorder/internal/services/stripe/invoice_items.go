package stripe

import (
	"cmp"
	"slices"

	sdk "github.com/stripe/stripe-go/v76"
)

var invoiceItemRoutes = []route{
	{pattern: "GET /v1/invoiceitems", kind: invoiceItems, verb: "list", serve: listInvoiceItems},
	{pattern: "GET /v1/invoiceitems/{id}", kind: invoiceItems, verb: "retrieve", serve: retrieve},
	{pattern: "POST /v1/invoiceitems", kind: invoiceItems, verb: "create", checks: []check{atLeast(0, "quantity")}, serve: createInvoiceItem},
	{pattern: "DELETE /v1/invoiceitems/{id}", kind: invoiceItems, verb: "delete", serve: deleteInvoiceItem},
}

func listInvoiceItems(v *view, r *request) (object, error) {
	return v.list(r, filtered(r, "pending").such(func(item object) bool {
		return !r.params.has("pending") || r.params.flag("pending") != item.has("invoice")
	}))
}

// pendingItems are those that the next invoice takes, oldest first. A subscription's leaves those of other subscriptions.
func (v *view) pendingItems(customer, subscription string) []object {
	q := every(invoiceItems).where("customer", customer).such(func(item object) bool {
		return !item.has("invoice") && (subscription == "" || cmp.Or(item.text("subscription"), subscription) == subscription)
	})
	q.oldestFirst = true
	return v.all(q)
}

func (v *view) newInvoiceItem(fields object) object {
	now := v.now.Unix()
	item := v.create(invoiceItems, object{"date": now, "quantity": number(1), "period": object{"start": now, "end": now}})
	return v.put(invoiceItems, item.with(fields))
}

// itemFor makes a pending item from the parameters of one.
func (v *view) itemFor(customer, params object) (object, error) {
	price, err := v.priceIn(params)
	if err != nil {
		return nil, err
	}
	fields := params.only("amount", "currency", "description", "discountable", "metadata", "period", "quantity", "subscription")
	switch {
	case price["type"] == "recurring":
		return nil, invalid("", "price", "The price %s is recurring, and an invoice item needs one for a single payment.", price.id())
	case price != nil:
		fields = price.only("currency").with(fields).with(object{"price": map[string]any(price.public())})
		fields["amount"] = number(v.costOf(fields))
	case len(params.only("unit_amount", "unit_amount_decimal")) > 0:
		fields["amount"] = number(v.costOf(fields.with(object{"price": params})))
	case !params.has("amount"):
		return nil, missing("amount")
	}
	return v.newInvoiceItem(object{
		"customer": customer.id(), "currency": cmp.Or(v.currencyOf(customer), "usd"), "discountable": fields.number("amount") >= 0,
	}.with(fields)), nil
}

func createInvoiceItem(v *view, r *request) (object, error) {
	if !r.params.has("customer") {
		return nil, missing("customer")
	}
	customer, err := v.named(customers, r.params)
	if err != nil {
		return nil, err
	}
	item, err := v.itemFor(customer, r.params)
	if err != nil || !r.params.has("invoice") {
		return item, err
	}
	invoice, err := v.named(invoices, r.params)
	if err != nil {
		return nil, err
	}
	if invoice["status"] != "draft" || invoice.text("customer") != customer.id() {
		return nil, invalid(sdk.ErrorCodeInvoiceNotEditable, "invoice", "An item can only be added to a draft of the same customer.")
	}
	v.withLines(invoice, []object{item}, nil)
	return v.get(invoiceItems, item.id()), nil
}

func deleteInvoiceItem(v *view, r *request) (object, error) {
	item, err := v.need(invoiceItems, r.id())
	if err != nil {
		return nil, err
	}
	if invoice := v.get(invoices, item.text("invoice")); item.has("invoice") {
		if invoice["status"] != "draft" {
			return nil, invalid(sdk.ErrorCodeInvoiceNotEditable, "", "This item is on an invoice that can no longer be edited.")
		}
		rest := slices.DeleteFunc(invoice.children("lines"), func(line object) bool { return line["invoice_item"] == item.id() })
		v.withLines(invoice.without("lines"), nil, rest)
	}
	return v.put(invoiceItems, deleted(item)), nil
}
