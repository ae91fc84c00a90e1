package stripe

import (
	"testing"

	sdk "github.com/stripe/stripe-go/v76"
)

func TestCloseConcedesForGood(t *testing.T) {
	tr := open(t, shop(t), day(10))
	equal(t, "status", must(tr.Disputes.Close("dp_1", nil)).Status, sdk.DisputeStatusLost)
	status, _ := tr.call("POST /v1/charges/ch_3/dispute/close", "")
	equal(t, "closing again", status, 400)
	const closed = `dispute.close {"amount":1200,"charge":"ch_3","currency":"jpy","customer":"cus_bo","dispute":"dp_1"}`
	tr.did("applied "+closed, "refused "+closed)
}

func TestEvidenceIsSubmittedUnlessToldOtherwise(t *testing.T) {
	tr := open(t, shop(t), day(10))
	draft := &sdk.DisputeParams{Evidence: &sdk.DisputeEvidenceParams{CustomerName: new("Bo")}, Submit: new(false)}
	equal(t, "draft", must(tr.Disputes.Update("dp_1", draft)).Status, sdk.DisputeStatusNeedsResponse)
	tr.did(`applied dispute.update {"amount":1200,"charge":"ch_3","currency":"jpy","customer":"cus_bo","dispute":"dp_1",` +
		`"evidence":{"customer_name":"Bo"},"submit":false}`)
	final := &sdk.DisputeParams{Evidence: &sdk.DisputeEvidenceParams{ShippingCarrier: new("DHL")}}
	dispute := must(tr.Disputes.Update("dp_1", final))
	equal(t, "submitted", dispute.Status, sdk.DisputeStatusUnderReview)
	equal(t, "evidence", dispute.Evidence, &sdk.DisputeEvidence{CustomerName: "Bo", ShippingCarrier: "DHL"})
	equal(t, "submitting again", refusal(tr.Disputes.Update("dp_1", final)), "400")
}

func TestAnInquiryCanBeRefunded(t *testing.T) {
	store := shop(t)
	must(store.Load(t.Context(), "disputes", rows(`
		{"id": "dp_2", "charge": "ch_2", "status": "warning_closed", "created": "2026-03-09", "closed": "2026-03-20"}`)))
	tr := open(t, store, day(10))
	equal(t, "status", must(tr.Disputes.Get("dp_2", nil)).Status, sdk.DisputeStatusWarningNeedsResponse)
	equal(t, "refund", must(tr.Refunds.New(&sdk.RefundParams{Charge: new("ch_2")})).Amount, 8000)
}
