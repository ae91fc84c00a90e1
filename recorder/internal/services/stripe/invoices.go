package stripe

import (
	"context"
	_ "embed"
	"fmt"
	"net/http"
	"slices"
	"strings"

	sdk "github.com/stripe/stripe-go/v76"
)

//go:embed sql/has_column.sql
var hasColumnSQL string

// An invoice is known only through the charges that name it, and can only be read.
var invoiceRoutes = []route{
	{pattern: "GET /v1/invoices", kind: invoices, verb: "list", serve: listInvoices},
	{pattern: "GET /v1/invoices/{id}", kind: invoices, verb: "retrieve", serve: retrieve},
	{pattern: "GET /v1/invoice_payments", kind: invoicePayments, verb: "list", serve: listInvoicePayments},
}

// blockUnknowable refuses to tell of invoices if no charge has the column for that: an empty list would mislead the agent.
func (a *Account) blockUnknowable(ctx context.Context, r *request) *sdk.Error {
	if r.route.kind != invoices && r.route.kind != invoicePayments {
		return nil
	}
	key := "invoice"
	if r.params.has("subscription") {
		key = keySubscription
	}
	var known bool
	if err := a.store.pool.QueryRow(ctx, hasColumnSQL, key).Scan(&known); err != nil {
		a.journal.Fail(fmt.Errorf("stripe: %s: %w", r.route.pattern, err))
		return internalError()
	}
	if known {
		return nil
	}
	remedy := fmt.Sprintf("It needs a column in stripe.charges: select … as %s.", strings.TrimPrefix(key, "_"))
	a.recordBlocked(r, remedy)
	return errorFor(http.StatusNotFound, "replaydiff's Stripe does not serve this request. "+remedy)
}

// lastAttempt is the charge that paid an invoice, or else the last that tried to, without its derived fields.
func (v *view) lastAttempt(invoice string) object {
	if invoice == "" {
		return nil
	}
	attempts := v.all(every(charges).where("invoice", invoice))
	if len(attempts) == 0 {
		return nil
	}
	return attempts[max(0, slices.IndexFunc(attempts, func(charge object) bool { return charge.flag("paid") }))]
}

func invoiceStatus(charge object) string {
	if charge.flag("paid") {
		return string(sdk.InvoiceStatusPaid)
	}
	return string(sdk.InvoiceStatusOpen)
}

// invoiceOf has the links of old versions of the API and of new ones. It is nil for no charge.
func (v *view) invoiceOf(charge object) object {
	if charge == nil {
		return nil
	}
	var paid, credited int64
	if charge.flag("paid") {
		paid = charge.number("amount")
	}
	for _, note := range v.all(every(creditNotes).where("invoice", charge.text("invoice"))) {
		credited += note.number("amount")
	}
	var parent any
	if charge.has(keySubscription) {
		parent = object{"type": "subscription_details", "subscription_details": object{"subscription": charge[keySubscription]}}
	}
	return invoices.blank().with(charge.only("customer", "currency", "payment_intent", "created", keyCreated)).with(object{
		"id": charge["invoice"], "charge": charge.id(), "subscription": charge[keySubscription], "parent": parent,
		"status": invoiceStatus(charge), "paid": charge["paid"], "attempted": true,
		"total": charge["amount"], "subtotal": charge["amount"], "amount_due": charge["amount"],
		"amount_paid": number(paid), "amount_remaining": number(charge.number("amount") - paid),
		"post_payment_credit_notes_amount": number(credited),
		"lines":                            listOf([]object{}, "/v1/invoices/"+charge.text("invoice")+"/lines"),
	})
}

// billed selects the charges for a subscription's invoices, or for any invoice.
func (v *view) billed(customer, subscription string) selection {
	q := every(charges)
	if customer != "" {
		q = q.where("customer", customer)
	}
	if subscription != "" {
		q = q.where(keySubscription, subscription)
	}
	return q.such(func(charge object) bool { return charge.has("invoice") })
}

// listInvoices pages through the charges that stand for them.
func listInvoices(v *view, r *request) (object, error) {
	params := r.params.with(nil)
	for cursor := range params.only("starting_after", "ending_before") {
		charge := v.lastAttempt(params.text(cursor))
		if charge == nil {
			return nil, noSuch(invoices, params.text(cursor), cursor)
		}
		params[cursor] = charge.id()
	}
	owner := v.get(subscriptions, params.text("subscription")).with(params.only("customer")).text("customer")
	q := v.billed(owner, params.text("subscription")).such(func(charge object) bool {
		wanted := !params.has("status") || params.text("status") == invoiceStatus(charge)
		return wanted && v.lastAttempt(charge.text("invoice")).id() == charge.id()
	})
	page, err := v.list(&request{path: r.path, params: params}, q)
	items, _ := page["data"].([]object)
	for i, charge := range items {
		items[i] = v.invoiceOf(charge)
	}
	return page, err
}

// paymentsOf is how versions since 2025-03-31 lead from an invoice to its payment intent.
func paymentsOf(charge object) []object {
	if !charge.has("invoice") {
		return nil
	}
	payment := invoicePayments.blank().with(charge.only("invoice", "currency", "created")).with(object{
		"id": madeUpID(invoicePayments, charge.text("invoice")), "is_default": true,
		"status": invoiceStatus(charge), "amount_requested": charge["amount"],
		"payment": object{"type": "payment_intent", "payment_intent": charge["payment_intent"]},
	})
	if charge.flag("paid") {
		payment["amount_paid"] = charge["amount"]
	}
	return []object{payment}
}

func listInvoicePayments(v *view, r *request) (object, error) {
	invoice := r.params.text("invoice")
	switch intent := r.params.child("payment").text("payment_intent"); {
	case invoice != "":
		if _, err := v.named(invoices, r.params); err != nil {
			return nil, err
		}
	case intent != "":
		invoice = v.latestCharge(intent).text("invoice")
	default:
		return nil, invalid("", "invoice", "replaydiff's Stripe lists invoice payments only by invoice or by payment intent.")
	}
	payments := slices.DeleteFunc(paymentsOf(v.lastAttempt(invoice)), func(payment object) bool {
		return r.params.has("status") && r.params["status"] != payment["status"]
	})
	return listOf(payments, r.path), nil
}
