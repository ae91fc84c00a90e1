package stripe

import (
	"context"
	"errors"
	"time"

	sdk "github.com/stripe/stripe-go/v76"
)

// winningEvidence is the text with which a dispute is won in test mode.
const winningEvidence = "winning_evidence"

// disputePatience is how long Stripe gets to open or to decide a dispute, which it does in the background.
const disputePatience = time.Minute

var twinnedDisputes = []sdk.DisputeStatus{
	sdk.DisputeStatusNeedsResponse, sdk.DisputeStatusUnderReview, sdk.DisputeStatusWon, sdk.DisputeStatusLost,
}

// reduce gives the amount of a disputed charge's twin. That is disputed from
// the start and so takes no refunds: the earlier ones come off its amount.
func (t *twins) reduce(v *view, charge object) int64 {
	for _, refund := range v.all(every(refunds).where("charge", charge.id())) {
		t.bind(refunds, refund.id(), "")
	}
	t.reduced[charge.id()] = charge.number("amount_refunded") > 0
	return remaining(charge)
}

// mirrorDispute waits for the dispute of a twin charge, and takes it to where the history's stands.
func (t *twins) mirrorDispute(v *view, dispute object, charge string) error {
	api := t.upstream.api.Disputes
	answer := func(id, text string) (*sdk.Dispute, error) {
		evidence := &sdk.DisputeEvidenceParams{UncategorizedText: &text}
		return api.Update(id, &sdk.DisputeParams{Params: t.params(v), Evidence: evidence, Submit: new(true)})
	}
	twin, err := t.awaitDispute(v.ctx, charge, sdk.DisputeStatusNeedsResponse)
	if err == nil {
		t.bind(disputes, dispute.id(), twin)
		switch sdk.DisputeStatus(dispute.text("status")) {
		case sdk.DisputeStatusUnderReview:
			_, err = answer(twin, "Answered before the case.")
		case sdk.DisputeStatusLost:
			_, err = api.Close(twin, &sdk.DisputeParams{Params: t.params(v)})
		case sdk.DisputeStatusWon:
			if _, err = answer(twin, winningEvidence); err == nil {
				_, err = t.awaitDispute(v.ctx, charge, sdk.DisputeStatusWon)
			}
		}
	}
	if err != nil {
		return explain("make a twin of dispute "+dispute.id(), err)
	}
	return nil
}

func (t *twins) awaitDispute(ctx context.Context, charge string, status sdk.DisputeStatus) (string, error) {
	deadline := time.Now().Add(disputePatience)
	for pause := 100 * time.Millisecond; time.Now().Before(deadline); pause = min(2*pause, 2*time.Second) {
		found := t.upstream.api.Disputes.List(&sdk.DisputeListParams{ListParams: sdk.ListParams{Context: ctx}, Charge: &charge})
		if found.Next() && found.Dispute().Status == status {
			return found.Dispute().ID, nil
		}
		if err := found.Err(); err != nil {
			return "", err
		}
		time.Sleep(pause)
	}
	return "", errors.New("after a minute, Stripe has no dispute with the status " + string(status))
}
