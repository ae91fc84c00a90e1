package saved

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/replaydiff/replaydiff/internal/usererr"
)

// These keys are on objects that were made of the rows of the dashboard's exports.
const (
	// Exported is on each.
	Exported = "_exported"
	// RefundedAt is the one date that an export gives for all of a payment's refunds.
	RefundedAt = "_refunded_at"
)

type object = map[string]any

// An export is one of the dashboard's. Users pick its columns, so it is known by the few that tell it apart.
type export struct {
	// knownBy lists the columns that it must have, with the names for one of them as a|b.
	knownBy []string
	read    func(r *row, id string) []object
}

const created = "created|createddate|date"

// exports are tried in this order.
var exports = []export{
	{[]string{"id|balancetransactionid", "type|reportingcategory", "source|sourceid", "amount|gross", "currency", created}, readBalance},
	{[]string{"id", "amountdue", "customer|customerid"}, readInvoice},
	{[]string{"id", "customerid|customer", "plan|price|currentperiodend|cancelatperiodend|interval"}, readSubscription},
	{[]string{"id|disputeid", "chargeid|charge", "disputeamount|disputecreated|disputedate|dueby|evidencedueby"}, readDispute},
	{[]string{"id", "amount", "currency", created}, readPayment},
	{[]string{"id", "email", created + "|name|totalspend"}, readCustomer},
}

// expect refuses an id of another kind, since other people's files have columns of these names too.
func (r *row) expect(id string, types ...string) {
	if !slices.Contains(types, TypeOf(id)) {
		r.fail("id|disputeid", usererr.New("is not the id of a Stripe %s", types[0]).Fix("Keep only the dashboard's exports in stripe.history."))
	}
}

// customerOf is what a row tells of its customer.
func customerOf(r *row) object {
	return object{"object": "customer", "id": r.text("customerid|customer"), "email": r.text("customeremail"), "name": r.text("customername")}
}

func readPayment(r *row, id string) []object {
	switch TypeOf(id) {
	case "refund":
		return []object{{
			"object": "refund", "id": id, "amount": unsigned(r.neededAmount("amount")), "currency": r.currency(), "created": r.neededTime(created),
			"charge": r.text("chargeid|charge"), "payment_intent": r.text("paymentintentid"), "status": r.word("status"), "reason": r.word("reason"),
		}}
	case "dispute":
		return readDispute(r, id)
	}
	r.expect(id, "charge", "payment_intent")
	status := "succeeded"
	switch r.word("status") {
	case "failed", "blocked", "canceled", "cancelled", "incomplete", "requires_payment_method", "requires_confirmation", "requires_action":
		status = "failed"
	case "pending", "processing":
		status = "pending"
	}
	charge := object{
		"object": "charge", "id": id, "amount": r.neededAmount("amount"), "currency": r.currency(), "created": r.neededTime(created),
		"status": status, "captured": r.flag("captured"), "description": r.text("description"), "metadata": r.metadata(),
		"customer": r.text("customerid|customer"), "receipt_email": r.text("customeremail"), "invoice": r.text("invoiceid"),
		"payment_intent": r.text("paymentintentid"), "payment_method": r.text("cardid"), "failure_code": r.text("declinereason"),
		"statement_descriptor": r.text("statementdescriptor"),
		"amount_refunded":      unsigned(r.amount("amountrefunded")), RefundedAt: r.latestTime("refundeddate|refunded"),
	}
	if r.word("status") == "uncaptured" {
		charge["captured"] = false
	}
	if charge["amount_refunded"] == nil && r.word("status") == "refunded" {
		charge["amount_refunded"] = charge["amount"]
	}
	return []object{charge, customerOf(r)}
}

func unsigned(amount any) any {
	if n, ok := amount.(json.Number); ok {
		return json.Number(strings.TrimPrefix(string(n), "-"))
	}
	return nil
}

// readBalance takes the refunds. The other rows tell nothing that an agent is served.
func readBalance(r *row, id string) []object {
	source := r.text("source|sourceid")
	if kind := r.word("type|reportingcategory"); kind != "refund" && kind != "payment_refund" {
		return []object{{"object": "balance_transaction", "id": id, "source": source, "type": kind, "created": r.time(created)}}
	}
	refund := object{
		"object": "refund", "id": source, "amount": unsigned(r.neededAmount("amount|gross")), "currency": r.currency(),
		"created": r.neededTime(created), "charge": r.text("chargeid"), "payment_intent": r.text("paymentintentid"),
	}
	if TypeOf(source) == "charge" {
		refund["id"], refund["charge"] = "re_"+strings.TrimPrefix(id, "txn_"), source
	}
	return []object{refund}
}

func readSubscription(r *row, id string) []object {
	r.expect(id, "subscription")
	price := object{"object": "price", "id": r.text("plan|price"), "recurring": object{"interval": r.word("interval")}}
	if TypeOf(r.text("product|productid")) == "product" {
		price["product"] = r.text("product|productid")
	}
	quantity := r.count("quantity")
	if r.text("currency") != "" && (quantity == nil || quantity == json.Number("1")) { // of more, Amount may be each or all
		price["unit_amount"], price["currency"] = r.amount("amount"), r.currency()
	}
	subscription := object{
		"object": "subscription", "id": id, "customer": r.text("customerid|customer"), "status": r.word("status"),
		"currency": strings.ToLower(r.text("currency")), "metadata": r.metadata(), "created": r.time(created + "|startdate|start"),
		"start_date": r.time("startdate|start"), "trial_start": r.time("trialstart"), "trial_end": r.time("trialend"),
		"current_period_start": r.time("currentperiodstart"), "current_period_end": r.time("currentperiodend"),
		"cancel_at_period_end": r.flag("cancelatperiodend"), "cancel_at": r.time("cancelat"),
		"canceled_at": r.latestTime("canceledat"), "ended_at": r.time("endedat"),
	}
	if r.text("endedat") == r.text("canceledat") {
		subscription["ended_at"] = subscription["canceled_at"]
	}
	if price["id"] != "" {
		item := object{"object": "subscription_item", "id": "si_" + id, "subscription": id, "price": given(price), "quantity": quantity}
		subscription["items"] = object{"object": "list", "data": []any{given(item)}}
	}
	return []object{subscription, customerOf(r)}
}

func readInvoice(r *row, id string) []object {
	r.expect(id, "invoice")
	return []object{{
		"object": "invoice", "id": id, "number": r.text("number"), "customer": r.text("customer|customerid"), "status": r.word("status"),
		"currency": r.currency(), "amount_due": r.amount("amountdue"), "amount_paid": r.amount("amountpaid"),
		"total": r.amount("total|amountdue"), "subtotal": r.amount("subtotal|total|amountdue"), "paid": r.flag("paid"),
		"charge": r.text("charge"), "subscription": r.text("subscription"), "description": r.text("description"), "metadata": r.metadata(),
		"created": r.neededTime(created), "due_date": r.time("duedate"), "period_start": r.time("periodstart"), "period_end": r.time("periodend"),
		"status_transitions": object{
			"finalized_at": r.time("finalizedat"), "paid_at": r.time("paidat"), "voided_at": r.time("voidedat"),
			"marked_uncollectible_at": r.time("markeduncollectibleat"),
		},
	}, customerOf(r)}
}

func readDispute(r *row, id string) []object {
	r.expect(id, "dispute")
	return []object{{
		"object": "dispute", "id": id, "charge": r.text("chargeid|charge"), "amount": unsigned(r.amount("disputeamount|amount")),
		"currency": r.currency(), "created": r.neededTime("disputecreated|disputedate|" + created), "reason": r.word("reason"),
		"status": r.word("status"), "evidence_details": object{"due_by": r.time("dueby|evidencedueby")},
	}}
}

func readCustomer(r *row, id string) []object {
	r.expect(id, "customer")
	return []object{{
		"object": "customer", "id": id, "email": r.text("email"), "name": r.text("name"), "phone": r.text("phone"),
		"description": r.text("description"), "created": r.time(created), "metadata": r.metadata(),
	}}
}
