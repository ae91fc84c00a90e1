package stripe

import (
	"testing"

	sdk "github.com/stripe/stripe-go/v76"
)

func noteParams(amount, refund, credit int64) *sdk.CreditNoteParams {
	return &sdk.CreditNoteParams{Invoice: new("in_1"), Amount: &amount, RefundAmount: &refund, CreditAmount: &credit}
}

func TestCreditNoteMovesMoneyBothWays(t *testing.T) {
	tr := open(t, shop(t), day(10))
	note := must(tr.CreditNotes.New(noteParams(3000, 1000, 2000)))
	equal(t, "refund", must(tr.Refunds.Get(note.Refund.ID, nil)).Amount, 1000)
	equal(t, "balance", must(tr.Customers.Get("cus_ann", nil)).Balance, -2000)
	tr.did(
		`applied refund {"amount":1000,"charge":"ch_1","currency":"eur","customer":"cus_ann","payment_intent":"pi_1"}`,
		`applied credit {"amount":2000,"currency":"eur","customer":"cus_ann","invoice":"in_1"}`,
	)
	equal(t, "above the invoice", refusal(tr.CreditNotes.New(noteParams(1701, 0, 1701))), "400 amount")
	equal(t, "parts that do not add up", refusal(tr.CreditNotes.New(noteParams(100, 10, 10))), "400 amount")
}

func TestRefusedCreditNoteLeavesNothing(t *testing.T) {
	tr := open(t, shop(t), day(11))
	equal(t, "refusal", refusal(tr.CreditNotes.New(noteParams(20, 10, 10))), "400 charge_already_refunded")
	_, list := tr.call("GET /v1/credit_notes", "")
	equal(t, "notes", ids(list), "")
}
