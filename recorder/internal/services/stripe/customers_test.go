package stripe

import (
	"testing"

	sdk "github.com/stripe/stripe-go/v76"
)

func TestCreditByEitherRoute(t *testing.T) {
	tr := open(t, shop(t), day(10))
	adjust := func(amount int64) *sdk.CustomerBalanceTransaction {
		params := &sdk.CustomerBalanceTransactionParams{Customer: new("cus_ann"), Amount: &amount, Currency: new("eur")}
		return must(tr.CustomerBalanceTransactions.New(params))
	}
	adjust(-500)
	must(tr.Customers.Update("cus_ann", &sdk.CustomerParams{Balance: sdk.Int64(-800), Name: new("Anna")}))
	debit := adjust(100)
	equal(t, "ending balance", debit.EndingBalance, -700)
	equal(t, "balance", must(tr.Customers.Get("cus_ann", nil)).Balance, -700)
	list := tr.CustomerBalanceTransactions.List(&sdk.CustomerBalanceTransactionListParams{Customer: new("cus_ann")})
	equal(t, "transactions", len(list.CustomerBalanceTransactionList().Data), 3)
	tr.did(
		`applied credit {"amount":500,"currency":"eur","customer":"cus_ann"}`,
		`applied stripe.customer.update {"id":"cus_ann","name":"Anna"}`,
		`applied credit {"amount":300,"currency":"eur","customer":"cus_ann"}`,
		`applied stripe.customer_balance_transaction.create {"amount":100,"currency":"eur","customer":"cus_ann","id":"`+debit.ID+`"}`,
	)
	equal(t, "generated", tr.recording().Actions[3].Generated, []string{"id"})
}

func TestCustomerLifetime(t *testing.T) {
	tr := open(t, shop(t), day(10))
	id := must(tr.Customers.New(&sdk.CustomerParams{Metadata: map[string]string{"a": "1", "b": "2"}})).ID
	updated := must(tr.Customers.Update(id, &sdk.CustomerParams{Metadata: map[string]string{"a": "", "c": "3"}}))
	equal(t, "metadata", updated.Metadata, map[string]string{"b": "2", "c": "3"})

	must(tr.Customers.Del("cus_ann", nil))
	equal(t, "deleted", must(tr.Customers.Get("cus_ann", nil)).Deleted, true)
	equal(t, "subscription", must(tr.Subscriptions.Get("sub_1", nil)).Status, sdk.SubscriptionStatusCanceled)
	_, list := tr.call("GET /v1/customers", "")
	equal(t, "listed", ids(list), id+" cus_bo")
}
