package stripe

import (
	"testing"

	sdk "github.com/stripe/stripe-go/v76"
)

func TestCancelLaterThenNow(t *testing.T) {
	tr := open(t, shop(t), day(10))
	later := must(tr.Subscriptions.Update("sub_1", &sdk.SubscriptionParams{CancelAtPeriodEnd: new(true)}))
	equal(t, "still running", later.Status, sdk.SubscriptionStatusActive)
	equal(t, "until 1 April", later.CancelAt, 1775001600)
	kept := must(tr.Subscriptions.Update("sub_1", &sdk.SubscriptionParams{CancelAtPeriodEnd: new(false)}))
	equal(t, "taken back", kept.CancelAt, 0)
	now := must(tr.Subscriptions.Cancel("sub_1", &sdk.SubscriptionCancelParams{Prorate: new(true)}))
	equal(t, "ended", now.Status, sdk.SubscriptionStatusCanceled)
	equal(t, "again", refusal(tr.Subscriptions.Cancel("sub_1", nil)), "404 resource_missing id")
	tr.did(
		`applied subscription.cancel {"cancel_at_period_end":true,"customer":"cus_ann","subscription":"sub_1"}`,
		`applied stripe.subscription.update {"cancel_at_period_end":false,"id":"sub_1"}`,
		`applied subscription.cancel {"cancel_at_period_end":false,"customer":"cus_ann","prorate":true,"subscription":"sub_1"}`,
		`refused subscription.cancel {"cancel_at_period_end":false,"customer":"cus_ann","subscription":"sub_1"}`,
	)
}
