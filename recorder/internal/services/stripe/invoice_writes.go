package stripe

import (
	"cmp"
	"slices"
	"strings"

	sdk "github.com/stripe/stripe-go/v76"
)

var invoiceWriteRoutes = []route{
	{pattern: "POST /v1/invoices", kind: invoices, verb: "create", serve: createInvoice},
	invoiceRoute("POST /v1/invoices/{id}", "update", updateInvoice, "draft", "open", "paid", "uncollectible", "void"),
	invoiceRoute("DELETE /v1/invoices/{id}", "delete", deleteInvoice, "draft"),
	invoiceRoute("POST /v1/invoices/{id}/finalize", "finalize", finalizeInvoice, "draft"),
	invoiceRoute("POST /v1/invoices/{id}/send", "send", sendInvoice, "draft", "open", "paid"),
	invoiceRoute("POST /v1/invoices/{id}/pay", "pay", payInvoice, "draft", "open", "uncollectible"),
	invoiceRoute("POST /v1/invoices/{id}/void", "void", voidInvoice, "open", "uncollectible"),
	invoiceRoute("POST /v1/invoices/{id}/mark_uncollectible", "mark_uncollectible", writeOffInvoice, "open"),
}

// invoiceRoute serves a write that an invoice allows in the given statuses.
func invoiceRoute(pattern, verb string, write func(v *view, invoice, params object) (object, error), statuses ...string) route {
	return route{pattern: pattern, kind: invoices, verb: verb, serve: func(v *view, r *request) (object, error) {
		invoice, err := v.need(invoices, r.id())
		if err != nil {
			return nil, err
		}
		if status := invoice.text("status"); !slices.Contains(statuses, status) {
			return nil, invalid("", "", "This invoice is %s. To %s it, it must be %s.", status, verb, strings.Join(statuses, " or "))
		}
		return write(v, invoice, r.params)
	}}
}

func createInvoice(v *view, r *request) (object, error) {
	if !r.params.has("customer") {
		return nil, missing("customer")
	}
	customer, err := v.named(customers, r.params)
	if err == nil && r.params.has("subscription") {
		_, err = v.named(subscriptions, r.params)
	}
	if err != nil {
		return nil, err
	}
	if sent := r.params["collection_method"] == "send_invoice"; sent != (len(r.params.only("days_until_due", "due_date")) > 0) {
		return nil, invalid("", "days_until_due", "An invoice has a due date if, and only if, its collection_method is send_invoice.")
	}
	fields := object{"billing_reason": "manual"}.with(invoices.known(r.params).without("discounts", "default_tax_rates", "shipping_cost"))
	if r.params.has("days_until_due") {
		fields["due_date"] = v.now.Unix() + r.params.number("days_until_due")*24*60*60
	}
	invoice, err := v.discounted(v.newDraft(fields), r.params)
	if err != nil {
		return nil, err
	}
	var pending []object
	if strings.HasPrefix(r.params.text("pending_invoice_items_behavior"), "include") || r.params.has("subscription") {
		pending = v.pendingItems(customer.id(), r.params.text("subscription"))
	}
	return v.withLines(invoice, pending, nil), nil
}

func (v *view) newDraft(fields object) object {
	customer := v.get(customers, fields.text("customer"))
	return v.create(invoices, object{
		"status": "draft", "currency": cmp.Or(v.currencyOf(customer), "usd"), "amount_paid": number(0),
		"customer_email": customer["email"], "customer_name": customer["name"], "period_start": v.now.Unix(), "period_end": v.now.Unix(),
	}.with(fields))
}

// withLines adds invoice items and other lines to a draft, and works out its totals.
func (v *view) withLines(invoice object, items, others []object) object {
	lines := invoice.children("lines")
	for _, item := range items {
		v.put(invoiceItems, item.with(object{"invoice": invoice.id()}))
		line := item.only("amount", "currency", "description", "discountable", "metadata", "period", "price", "proration", "quantity",
			"subscription", "subscription_item")
		lines = append(lines, line.with(object{"id": v.mint(lineItems), "object": string(lineItems), "type": "invoiceitem", "invoice_item": item.id()}))
	}
	lines = append(lines, others...)
	var subtotal, discountable int64
	for i, line := range lines {
		lines[i] = line.with(object{"invoice": invoice.id()})
		if subtotal += line.number("amount"); line.flag("discountable") {
			discountable += line.number("amount")
		}
	}
	parts, off := takenOff(discountable, v.discountsFor(invoice))
	total, balance := subtotal-off, v.get(customers, invoice.text("customer")).number("balance")
	due := number(max(total+balance, 0))
	return v.put(invoices, invoice.with(object{
		"lines":    listOf(lines, "/v1/invoices/"+invoice.id()+"/lines").with(object{"total_count": len(lines)}),
		"subtotal": number(subtotal), "subtotal_excluding_tax": number(subtotal), "total": number(total), "total_excluding_tax": number(total),
		"total_discount_amounts": parts, "starting_balance": number(balance), "amount_due": due, "amount_remaining": due,
	}))
}

// moveTo gives an invoice a status, and notes when.
func (v *view) moveTo(invoice object, status, stamp string) object {
	return v.put(invoices, invoice.with(object{
		"status": status, "paid": status == "paid",
		"status_transitions": map[string]any(invoice.child("status_transitions").with(object{stamp: v.now.Unix()})),
	}))
}

// finalize settles a draft against the customer's balance. Any other invoice stays as it is.
func (v *view) finalize(invoice object) object {
	if invoice["status"] != "draft" {
		return invoice
	}
	if v.isNew(invoice) { // the history's own totals have what ours leave out, such as tax
		invoice = v.withLines(invoice, nil, nil)
	}
	start := invoice.number("starting_balance")
	end := min(invoice.number("total")+start, 0)
	v.moveBalance(invoice, end-start, "applied_to_invoice")
	name := strings.ToUpper(invoice.id()[max(len(invoice.id())-8, 0):])
	invoice = v.moveTo(invoice.with(object{
		"ending_balance": number(end), "number": name, "effective_at": v.now.Unix(), "hosted_invoice_url": "https://invoice.stripe.com/i/" + name,
	}), "open", "finalized_at")
	if invoice.number("amount_due") == 0 {
		return v.moveTo(invoice, "paid", "paid_at")
	}
	return invoice
}

func (v *view) isNew(o object) bool { return o.position().created.After(v.at) }

func (v *view) moveBalance(invoice object, amount int64, why string) {
	if customer := v.get(customers, invoice.text("customer")); customer != nil && amount != 0 {
		v.adjust(customer, invoice.only("currency").with(object{"amount": number(amount), "invoice": invoice.id(), "type": why}))
	}
}

func (v *view) pay(invoice object, method string) object {
	fields := invoice.only("customer", "currency").with(object{"amount": invoice["amount_due"], "invoice": invoice.id()})
	fields = fields.with(object{"payment_method": method}.only("payment_method"))
	intent := v.create(intents, fields)
	charge := v.charge(fields.with(object{"payment_intent": intent.id(), keySubscription: invoice["subscription"]}), true)
	return v.settle(invoice.with(object{
		"charge": charge.id(), "payment_intent": intent.id(), "attempted": true, "attempt_count": number(invoice.number("attempt_count") + 1),
	}))
}

func (v *view) settle(invoice object) object {
	v.reactivate(invoice)
	return v.moveTo(invoice.with(object{"amount_paid": invoice["amount_due"], "amount_remaining": number(0)}), "paid", "paid_at")
}

// reactivate ends a subscription's arrears, if they came from this invoice.
func (v *view) reactivate(invoice object) {
	subscription := v.get(subscriptions, invoice.text("subscription"))
	if status := subscription.text("status"); (status == "past_due" || status == "unpaid") && subscription["latest_invoice"] == invoice.id() {
		v.put(subscriptions, subscription.with(object{"status": "active"}))
	}
}

func updateInvoice(v *view, invoice, params object) (object, error) {
	if fixed := params.only("discounts", "collection_method", "default_tax_rates", "shipping_cost"); len(fixed) > 0 && invoice["status"] != "draft" {
		return nil, invalid(sdk.ErrorCodeInvoiceNotEditable, "", "An invoice's amounts and collection method are fixed once it is finalized.")
	}
	invoice, err := v.discounted(invoice.updated(invoices.known(params).without("discounts", "default_tax_rates", "shipping_cost")), params)
	if err != nil {
		return nil, err
	}
	if params["discounts"] != nil && invoice["status"] == "draft" {
		return v.withLines(invoice, nil, nil), nil
	}
	return v.put(invoices, invoice), nil
}

func deleteInvoice(v *view, invoice, _ object) (object, error) {
	if invoice.has("subscription") && invoice["billing_reason"] != "manual" {
		return nil, invalid("", "", "An invoice that a subscription made cannot be deleted.")
	}
	return v.put(invoices, deleted(invoice)), nil
}

func finalizeInvoice(v *view, invoice, params object) (object, error) {
	return v.finalize(invoice.updated(params.only("auto_advance"))), nil
}

func sendInvoice(v *view, invoice, _ object) (object, error) {
	if invoice["collection_method"] != "send_invoice" {
		return nil, invalid("", "", "Only an invoice whose collection_method is send_invoice can be sent.")
	}
	return v.finalize(invoice), nil
}

func payInvoice(v *view, invoice, params object) (object, error) {
	if err := v.checkOwnMethod(invoice.text("customer"), params, "payment_method"); err != nil {
		return nil, err
	}
	switch invoice = v.finalize(invoice); {
	case invoice["status"] == "paid":
		return invoice, nil
	case params.flag("paid_out_of_band"):
		return v.settle(invoice.with(object{"paid_out_of_band": true})), nil
	}
	return v.pay(invoice, params.text("payment_method")), nil
}

func voidInvoice(v *view, invoice, _ object) (object, error) {
	if v.newest(issuedNotes(invoice.id())) != nil {
		return nil, invalid("", "", "An invoice with credit notes cannot be voided until they are.")
	}
	if invoice.has("ending_balance") {
		v.moveBalance(invoice, invoice.number("starting_balance")-invoice.number("ending_balance"), "unapplied_from_invoice")
	}
	v.reactivate(invoice)
	return v.moveTo(invoice, "void", "voided_at"), nil
}

func writeOffInvoice(v *view, invoice, _ object) (object, error) {
	v.reactivate(invoice)
	return v.moveTo(invoice, "uncollectible", "marked_uncollectible_at"), nil
}
