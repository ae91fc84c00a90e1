package stripe

import (
	"net/http"
	"time"

	sdk "github.com/stripe/stripe-go/v76"

	"github.com/replaydiff/replaydiff/recorder/internal/journal"
)

// StandIn serves the store as a test account on today's clock, so that test mode can be tried without Stripe.
// Beyond the embedded rules, it knows the card that is disputed and the evidence that wins.
func (s *Store) StandIn(key string) http.Handler {
	account := s.Account(journal.New(time.Now()), key)
	account.serve = serveWithTestCards
	return account
}

func serveWithTestCards(v *view, r *request) (object, error) {
	result, err := r.route.serve(v, r)
	switch {
	case err != nil:
		return nil, err
	case r.params.flag("confirm") && r.params["payment_method"] == disputeMethod:
		v.create(disputes, rewindDispute(object{"charge": result["latest_charge"], "reason": "fraudulent"}, v.now))
	case r.params.child("evidence")["uncategorized_text"] == winningEvidence && r.params["submit"] != false:
		v.put(disputes, result.with(object{"status": string(sdk.DisputeStatusWon), "is_charge_refundable": true}))
	}
	return result, nil
}
