package stripe

import (
	"crypto/rand"
	"fmt"

	sdk "github.com/stripe/stripe-go/v76"
)

// Stripe's test cards.
const (
	cardMethod    = "pm_card_visa"
	cardToken     = "tok_visa"
	disputeMethod = "pm_card_createDispute"
)

// twins are one trial's stand-ins, in a test account, for objects whose ids exist only in production.
// They carry amounts, currencies and states, and none of the history's text. The account's lock guards them.
type twins struct {
	upstream  *Upstream
	namespace string // random, so that no other trial or run has the same idempotency keys
	sent      int
	// theirs has each twin's id. An empty one means that Stripe needs no twin, or can have none.
	theirs map[reference]string
	ours   map[string]string // by the twin's id
	// reduced holds the charges whose twin is only what remained after their refunds.
	reduced map[string]bool
	broken  error
}

type reference struct {
	kind kind
	id   string
}

func newTwins(upstream *Upstream) *twins {
	return &twins{
		upstream: upstream, namespace: "replaydiff-" + rand.Text(),
		theirs: map[reference]string{}, ours: map[string]string{}, reduced: map[string]bool{},
	}
}

func (t *twins) bind(k kind, id, twin string) {
	if t.theirs[reference{k, id}] = twin; twin != "" {
		t.ours[twin] = id
	}
}

func (t *twins) settled(k kind, id string) bool {
	_, settled := t.theirs[reference{k, id}]
	return settled
}

// params has a new idempotency key, which stripe-go keeps through its retries.
func (t *twins) params(v *view) sdk.Params {
	t.sent++
	return sdk.Params{Context: v.ctx, IdempotencyKey: new(fmt.Sprint(t.namespace, "-", t.sent))}
}

// label marks a twin in Stripe's dashboard.
func (t *twins) label() map[string]string { return map[string]string{"replaydiff": t.namespace} }

// of returns the id of an object's twin, made or brought up to date. It is empty if there can be none.
func (t *twins) of(v *view, k kind, id string) (twin string, err error) {
	o := v.get(k, id)
	switch {
	case o == nil:
	case k == customers:
		err = t.mirrorCustomer(v, o)
	case k == charges:
		err = t.mirrorCharge(v, o)
	case k == intents:
		_, err = t.of(v, charges, o.text("latest_charge"))
	case k == refunds, k == disputes:
		_, err = t.of(v, charges, o.text("charge"))
	case k == adjustments:
		_, err = t.of(v, customers, o.text("customer"))
	}
	return t.theirs[reference{k, id}], err
}

func (t *twins) mirrorCustomer(v *view, customer object) error {
	if customer.flag("deleted") {
		return nil
	}
	if !t.settled(customers, customer.id()) {
		twin, err := t.upstream.api.Customers.New(&sdk.CustomerParams{Params: t.params(v), Source: new(cardToken), Metadata: t.label()})
		if err != nil {
			return explain("make a twin of customer "+customer.id(), err)
		}
		t.bind(customers, customer.id(), twin.ID)
	}
	for _, adjustment := range t.unsettled(v, every(adjustments).where("customer", customer.id())) {
		twin, err := t.upstream.api.CustomerBalanceTransactions.New(&sdk.CustomerBalanceTransactionParams{
			Params: t.params(v), Customer: new(t.theirs[reference{customers, customer.id()}]),
			Amount: new(adjustment.number("amount")), Currency: new(adjustment.text("currency")),
		})
		if err != nil {
			return explain("copy the balance of customer "+customer.id(), err)
		}
		t.bind(adjustments, adjustment.id(), twin.ID)
	}
	return nil
}

// unsettled returns the objects that Stripe has yet to hear of, oldest first.
func (t *twins) unsettled(v *view, q selection) []object {
	q.oldestFirst = true
	return v.all(q.such(func(o object) bool { return !t.settled(q.kind, o.id()) }))
}
