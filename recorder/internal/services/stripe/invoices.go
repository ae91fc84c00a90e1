package stripe

import (
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"net/http"
	"slices"
	"strings"

	sdk "github.com/stripe/stripe-go/v76"

	"github.com/replaydiff/replaydiff/recorder"
)

//go:embed sql/has_column.sql
var hasColumnSQL string

// If the history has no invoices, each is known through the charges that name it.
var invoiceRoutes = []route{
	{pattern: "GET /v1/invoices", kind: invoices, verb: "list", serve: list},
	{pattern: "GET /v1/invoices/{id}", kind: invoices, verb: "retrieve", serve: retrieve},
	{pattern: "GET /v1/invoices/{id}/lines", kind: lineItems, verb: "list", serve: linesOf(inPath(invoices))},
	{pattern: "GET /v1/invoice_payments", kind: invoicePayments, verb: "list", serve: listInvoicePayments},
}

// blockUnknowable refuses to tell of invoices if no charge has the column for that: an empty list would mislead the agent.
func (a *Account) blockUnknowable(ctx context.Context, r *request) *sdk.Error {
	if r.route.kind != invoices && r.route.kind != invoicePayments || a.store.has(invoices) {
		return nil
	}
	if r.route.verb == verbPreview || r.route.verb == "create" || a.journal.Minted(r.id()) {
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
	if a.store.saved { // the account may really have none
		a.journal.Doubt(recorder.Doubt{Table: "stripe.invoices", Why: "The history has no invoices, so none from before the case is served."})
		return nil
	}
	remedy := fmt.Sprintf("It needs a column in stripe.charges: select … as %s. Or add invoices to stripe.history.", strings.TrimPrefix(key, "_"))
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
	for _, note := range v.all(issuedNotes(charge.text("invoice"))) {
		credited += note.number("amount")
	}
	return invoices.blank().with(charge.only("customer", "currency", "payment_intent", "created", keyCreated)).with(object{
		"id": charge["invoice"], keyOrder: charge.id(), "charge": charge.id(), "subscription": charge[keySubscription],
		"status": invoiceStatus(charge), "paid": charge["paid"], "attempted": true,
		"total": charge["amount"], "subtotal": charge["amount"], "amount_due": charge["amount"],
		"amount_paid": number(paid), "amount_remaining": number(charge.number("amount") - paid),
		"post_payment_credit_notes_amount": number(credited),
		"lines":                            listOf([]object{}, "/v1/invoices/"+charge.text("invoice")+"/lines"),
	})
}

// invoicesOfCharges finds invoices through the charges that stand for them, which have the same places in lists.
func (v *view) invoicesOfCharges(q selection, limit int) []object {
	standing := q
	standing.kind, standing.tests = charges, nil
	found := v.findInHistory(standing.such(func(charge object) bool {
		return charge.has("invoice") && v.lastAttempt(charge.text("invoice")).id() == charge.id() && q.wants(v.invoiceOf(charge))
	}), limit)
	for i, charge := range found {
		found[i] = v.invoiceOf(charge)
	}
	return found
}

// linesOf serves the lines of what another handler gives.
func linesOf(owner handler) handler {
	return func(v *view, r *request) (object, error) {
		o, err := owner(v, r)
		if o.child("lines").flag("has_more") || o.has(keyOrder) {
			v.doubt(kind(o.text("object")), o.id(), "The history does not have all of its lines.")
		}
		return pageOf(o.children("lines"), r), err
	}
}

// paymentsOf is how versions since 2025-03-31 lead from an invoice to its payment intent.
func (v *view) paymentsOf(invoice object) []object {
	stored := v.all(every(invoicePayments).where("invoice", invoice.id()))
	if len(stored) > 0 && !v.isNew(v.lastAttempt(invoice.id())) || len(invoice.only("payment_intent", "charge")) == 0 {
		return stored
	}
	way := object{"type": "charge", "charge": invoice["charge"]}
	if invoice.has("payment_intent") {
		way = object{"type": "payment_intent", "payment_intent": invoice["payment_intent"]}
	}
	payment := invoicePayments.blank().with(invoice.only("currency", "created")).with(object{
		"id": madeUpID(invoicePayments, invoice.id()), "invoice": invoice.id(), "is_default": true, "payment": way,
		"status":           cmp.Or(map[string]string{"paid": "paid", "void": "canceled"}[invoice.text("status")], "open"),
		"amount_requested": invoice["amount_due"], "status_transitions": invoice.child("status_transitions").only("paid_at"),
	})
	if invoice.flag("paid") {
		payment["amount_paid"] = invoice["amount_paid"]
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
	low, high := bounds(r.params, "created")
	payments := slices.DeleteFunc(v.paymentsOf(v.get(invoices, invoice)), func(payment object) bool {
		created := payment.number("created")
		return r.params.has("status") && r.params["status"] != payment["status"] || created < low || created > high
	})
	return pageOf(payments, r), nil
}
