package stripe

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/shopspring/decimal"
	sdk "github.com/stripe/stripe-go/v76"

	"github.com/replaydiff/replaydiff/recorder"
)

var creditNoteRoutes = []route{
	{pattern: "GET /v1/credit_notes/{id}/lines", kind: "credit_note_line_item", verb: "list", serve: linesOf(inPath(creditNotes))},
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

func issuedNotes(invoice string) selection {
	return every(creditNotes).where("invoice", invoice).such(func(note object) bool { return note["status"] != "void" })
}

func createCreditNote(v *view, r *request) (object, error) {
	params := r.params
	invoice, err := v.named(invoices, params)
	if err != nil {
		return nil, err
	}
	charge := v.chargeOfInvoice(invoice.id())
	switch status := invoice.text("status"); {
	case status == "draft" || status == "void":
		return nil, invalid("", "invoice", "A credit note cannot be issued for an invoice that is %s.", status)
	case charge == nil && params.number("refund_amount") > 0:
		return nil, invalid("", "refund_amount", "This invoice has no payment that could be refunded.")
	}
	linked, err := v.linkedRefunds(charge, params)
	if err != nil {
		return nil, err
	}
	lines, err := v.creditedLines(invoice, params)
	if err != nil {
		return nil, err
	}
	unpaid, paid, err := v.creditNoteTotal(invoice, params, lines, linked)
	if err != nil {
		return nil, err
	}
	note := params.only("invoice", "memo", "metadata", "reason", "refund", "out_of_band_amount").with(invoice.only("customer", "currency"))
	total := number(unpaid + paid)
	note = v.create(creditNotes, note.with(object{
		"amount": total, "subtotal": total, "total": total, "pre_payment_amount": number(unpaid), "post_payment_amount": number(paid),
		"status": string(sdk.CreditNoteStatusIssued), "type": map[bool]string{true: "pre_payment", false: "post_payment"}[unpaid > 0],
	}))
	note = note.with(object{"lines": listOf(lines, "/v1/credit_notes/"+note.id()+"/lines"), "number": fmt.Sprint(
		cmp.Or(invoice.text("number"), invoice.id()), "-CN-", len(v.all(every(creditNotes).where("invoice", invoice.id()))))})
	v.credit(invoice, unpaid, paid)
	return v.payOut(note, charge, params, linked)
}

// credit lowers what is due on an invoice by the unpaid part of a note, and counts both parts.
func (v *view) credit(invoice object, unpaid, paid int64) {
	add := func(field string, n int64) { invoice = invoice.with(object{field: number(invoice.number(field) + n)}) }
	add("amount_due", -unpaid)
	add("amount_remaining", -unpaid)
	add("pre_payment_credit_notes_amount", unpaid)
	add("post_payment_credit_notes_amount", paid)
	if v.put(invoices, invoice); unpaid > 0 && invoice.number("amount_remaining") == 0 {
		v.settle(invoice)
	}
}

// payOut makes a note's refund and its credit.
func (v *view) payOut(note, charge, params object, linked []object) (object, error) {
	if amount := params.number("refund_amount"); amount > 0 {
		refund, err := v.refund(charge, object{"amount": number(amount)})
		if err != nil {
			return nil, err
		}
		note = note.with(object{"refund": refund.id()})
		linked = append(linked, object{"type": "refund", "refund": refund.id(), "amount_refunded": number(amount)})
	}
	if amount := params.number("credit_amount"); amount > 0 {
		customer, err := v.named(customers, note)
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
		if refund == nil || refund.text("charge") != charge.id() {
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

// creditedLines prices the parameter lines.
func (v *view) creditedLines(invoice, params object) (lines []object, err error) {
	billed := invoice.children("lines")
	for _, given := range params.children("lines") {
		line, amount := given.only("type", "invoice_line_item", "description", "quantity", "unit_amount"), given.number("amount")
		switch i := indexOf(billed, given.text("invoice_line_item")); {
		case given["type"] == "custom_line_item":
			amount = v.costOf(given.with(object{"price": given}))
		case i < 0 && len(billed) > 0 && !invoice.child("lines").flag("has_more"):
			return nil, noSuch(lineItems, given.text("invoice_line_item"), "lines")
		case i >= 0 && !given.has("amount"):
			amount = share(billed[i].number("amount"), decimalOf(given, "quantity"), decimal.NewFromInt(max(quantityOf(billed[i]), 1)))
			fallthrough
		case i >= 0:
			if billed[i].number("amount") > 0 && amount > billed[i].number("amount") {
				return nil, invalid("", "lines", "More is credited on the line %s than it has.", billed[i].id())
			}
		}
		id := madeUpID(creditNotes, fmt.Sprint(v.serial, " line ", len(lines)))
		lines = append(lines, line.with(object{"id": "cnli" + id[2:], "object": "credit_note_line_item", "amount": number(amount)}))
	}
	return lines, nil
}

// creditNoteTotal splits a note into what lowers the amount due and what goes back, and checks that it says where all of that goes.
func (v *view) creditNoteTotal(invoice, params object, lines, linked []object) (unpaid, paid int64, err error) {
	paid = params.number("refund_amount") + params.number("credit_amount") + params.number("out_of_band_amount")
	for _, link := range linked {
		paid += link.number("amount_refunded")
	}
	total := params.number("amount")
	for _, line := range lines {
		total += line.number("amount")
	}
	// Tax, discounts and shipping are not worked out for lines, so such a note is worth what it pays out.
	inexact := total == 0 || invoice.number("total") != invoice.number("subtotal") || params.has("shipping_cost")
	if inexact && !params.has("amount") && paid > 0 {
		total = paid
	}
	left := object{"total": invoice["amount_due"]}.with(invoice.only("total")).number("total")
	for _, earlier := range v.all(issuedNotes(invoice.id())) {
		left -= earlier.number("amount")
	}
	if invoice["status"] != "paid" {
		unpaid = min(total, invoice.number("amount_remaining"))
	}
	switch {
	case len(params.only("amount", "lines", "shipping_cost")) == 0:
		return 0, 0, missing("amount")
	case total <= 0, unpaid+paid != total:
		return 0, 0, invalid("", "amount",
			"The sum of refund_amount, credit_amount and out_of_band_amount must equal the part of the credit note's amount that was paid.")
	case total > left:
		return 0, 0, invalid("", "amount", "The credit note's amount is greater than what can still be credited on the invoice (%s).",
			recorder.FormatMoney(left, invoice.text("currency")))
	}
	return unpaid, paid, nil
}

func voidCreditNote(v *view, r *request) (object, error) {
	note, err := v.need(creditNotes, r.id())
	if err != nil {
		return nil, err
	}
	invoice := v.get(invoices, note.text("invoice"))
	if invoice["status"] != "open" || note["status"] == "void" {
		return nil, invalid("", "", "A credit note can only be voided once, and while its invoice is open.")
	}
	v.credit(invoice, -note.number("amount"), 0)
	return v.put(creditNotes, note.with(object{"status": string(sdk.CreditNoteStatusVoid), "voided_at": v.now.Unix()})), nil
}

// describeCreditNote gives the money that a note moves, so that it equals a refund or a credit by any other route.
func describeCreditNote(before *view, r *request, result object) []recorder.Action {
	charge := before.chargeOfInvoice(r.params.text("invoice"))
	invoice := before.get(invoices, r.params.text("invoice"))
	moves := func(param string) bool { return r.params.has(param) && r.params.text(param) != "0" }
	var refund, credit, note []recorder.Action
	if moves("refund_amount") {
		refund = refundAction(charge, r.params.only("metadata", "effective_at").with(object{"amount": r.params["refund_amount"]}), result != nil)
	}
	if moves("credit_amount") {
		fields := r.params.only("invoice", "memo", "metadata", "effective_at").with(invoice.only("customer", "currency"))
		credit = action(actionCredit, fields.with(object{"amount": r.params["credit_amount"]}))
	}
	if moves("out_of_band_amount") || result.number("pre_payment_amount") > 0 || refund == nil && credit == nil {
		note = describeCall(r, r.params.with(noteFields(result)), result)
	}
	return slices.Concat(refund, credit, note)
}
