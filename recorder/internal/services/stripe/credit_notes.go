package stripe

import (
	"slices"

	sdk "github.com/stripe/stripe-go/v76"

	"github.com/replaydiff/replaydiff/recorder"
)

// A credit note needs an invoice that a charge has paid.
var creditNoteRoutes = []route{
	{pattern: "GET /v1/credit_notes", kind: creditNotes, verb: "list", serve: list},
	{pattern: "GET /v1/credit_notes/{id}", kind: creditNotes, verb: "retrieve", serve: retrieve},
	{
		pattern: "POST /v1/credit_notes", kind: creditNotes, verb: "create",
		serve: createCreditNote, describe: describeCreditNote,
		checks: []check{atLeast(1, "amount"), atLeast(0, "refund_amount", "credit_amount", "out_of_band_amount")},
	},
	{pattern: "POST /v1/credit_notes/{id}", kind: creditNotes, verb: "update", serve: update},
	{pattern: "POST /v1/credit_notes/{id}/void", kind: creditNotes, verb: "void", serve: voidCreditNote},
}

func (v *view) chargeOfInvoice(invoice string) object {
	if invoice == "" {
		return nil
	}
	paid := every(charges).where("invoice", invoice).such(func(charge object) bool { return charge.flag("paid") })
	return v.get(charges, v.newest(paid).id())
}

func createCreditNote(v *view, r *request) (object, error) {
	params := r.params
	charge := v.chargeOfInvoice(params.text("invoice"))
	if charge == nil {
		return nil, noSuch("invoice", params.text("invoice"), "invoice")
	}
	linked, err := v.linkedRefunds(charge, params)
	if err != nil {
		return nil, err
	}
	total, err := v.creditNoteTotal(charge, params, linked)
	if err != nil {
		return nil, err
	}
	note := params.only("invoice", "memo", "metadata", "reason", "refund", "out_of_band_amount").with(charge.only("customer", "currency"))
	note = v.create(creditNotes, note.with(object{
		"amount": number(total), "subtotal": number(total), "total": number(total),
		"status": string(sdk.CreditNoteStatusIssued), "type": string(sdk.CreditNoteTypePostPayment),
	}))
	if amount := params.number("refund_amount"); amount > 0 {
		refund, err := v.refund(charge, object{"amount": number(amount)})
		if err != nil {
			return nil, err
		}
		note = note.with(object{"refund": refund.id()})
		linked = append(linked, object{"type": "refund", "refund": refund.id(), "amount_refunded": number(amount)})
	}
	if amount := params.number("credit_amount"); amount > 0 {
		customer, err := v.named(customers, charge)
		if err != nil {
			return nil, err
		}
		adjustment := v.adjust(customer, note.only("currency", "invoice").with(object{
			"amount": number(-amount), "credit_note": note.id(), "type": string(sdk.CustomerBalanceTransactionTypeCreditNote),
		}))
		note = note.with(object{"customer_balance_transaction": adjustment.id()})
	}
	return v.put(creditNotes, note.with(object{"refunds": linked})), nil
}

// linkedRefunds are the earlier refunds that a note accounts for: one in old versions of the API, and a list in new ones.
func (v *view) linkedRefunds(charge, params object) ([]object, error) {
	named, _ := params["refunds"].([]any)
	if params.has("refund") {
		named = append(slices.Clip(named), map[string]any(params.only("refund")))
	}
	linked := []object{}
	for _, item := range named {
		given, _ := item.(map[string]any)
		id := object(given).text("refund")
		refund := v.get(refunds, id)
		if refund.text("charge") != charge.id() {
			return nil, noSuch(refunds, id, "refund")
		}
		link := object{"type": "refund", "refund": id, "amount_refunded": refund["amount"]}.with(object(given).only("amount_refunded"))
		if amount := link.number("amount_refunded"); amount < 1 || amount > refund.number("amount") {
			return nil, invalid("", "refunds", "The amount_refunded must be between 1 and the amount of refund %s.", id)
		}
		linked = append(linked, link)
	}
	return linked, nil
}

// creditNoteTotal checks that the note says where all of its money goes, and that the invoice covers it.
func (v *view) creditNoteTotal(charge, params object, linked []object) (int64, error) {
	total := params.number("refund_amount") + params.number("credit_amount") + params.number("out_of_band_amount")
	for _, link := range linked {
		total += link.number("amount_refunded")
	}
	left := charge.number("amount")
	for _, earlier := range v.all(every(creditNotes).where("invoice", params.text("invoice"))) {
		left -= earlier.number("amount")
	}
	switch {
	case !params.has("amount") && !params.has("lines") && !params.has("shipping_cost"):
		return 0, missing("amount")
	// The history has no invoice lines to price, so a note made of lines is worth what it pays out.
	case total == 0, params.has("amount") && params.number("amount") != total:
		return 0, invalid("", "amount", "The sum of refund_amount, credit_amount and out_of_band_amount must equal the credit note's amount.")
	case total > left:
		return 0, invalid("", "amount", "The credit note's amount is greater than what can still be credited on the invoice (%s).",
			recorder.FormatMoney(left, charge.text("currency")))
	}
	return total, nil
}

func voidCreditNote(v *view, r *request) (object, error) {
	if _, err := v.need(creditNotes, r.id()); err != nil {
		return nil, err
	}
	return nil, invalid("", "", "A credit note can only be voided while its invoice is open.")
}

// describeCreditNote gives the money that a note moves, so that it equals a refund or a credit by any other route.
func describeCreditNote(before *view, r *request, result object) []recorder.Action {
	charge := before.chargeOfInvoice(r.params.text("invoice"))
	moves := func(param string) bool { return r.params.has(param) && r.params.text(param) != "0" }
	var refund, credit, note []recorder.Action
	if moves("refund_amount") {
		refund = refundAction(charge, r.params.only("metadata", "effective_at").with(object{"amount": r.params["refund_amount"]}), result != nil)
	}
	if moves("credit_amount") {
		fields := r.params.only("invoice", "memo", "metadata", "effective_at").with(charge.only("customer", "currency"))
		credit = action(actionCredit, fields.with(object{"amount": r.params["credit_amount"]}))
	}
	if moves("out_of_band_amount") || refund == nil && credit == nil {
		note = describeCall(r, r.params.with(noteFields(result)), result)
	}
	return slices.Concat(refund, credit, note)
}
