package stripe

import (
	"cmp"

	sdk "github.com/stripe/stripe-go/v76"

	"github.com/replaydiff/replaydiff/recorder"
)

var customerRoutes = []route{
	{pattern: "GET /v1/customers", kind: customers, verb: "list", serve: list},
	{pattern: "GET /v1/customers/{id}", kind: customers, verb: "retrieve", serve: retrieve},
	{pattern: "POST /v1/customers", kind: customers, verb: "create", serve: createCustomer, describe: describeCustomerWrite},
	{pattern: "POST /v1/customers/{id}", kind: customers, verb: "update", serve: updateCustomer, describe: describeCustomerWrite},
	{pattern: "DELETE /v1/customers/{id}", kind: customers, verb: "delete", serve: deleteCustomer},

	{pattern: "GET /v1/customers/{id}/balance_transactions", kind: adjustments, verb: "list", serve: listUnder(customers)},
	{pattern: "GET /v1/customers/{id}/balance_transactions/{id}", kind: adjustments, verb: "retrieve", serve: under(customers, retrieve)},
	{
		pattern: "POST /v1/customers/{id}/balance_transactions", kind: adjustments, verb: "create",
		serve: createAdjustment, describe: describeAdjustment,
	},
	{pattern: "POST /v1/customers/{id}/balance_transactions/{id}", kind: adjustments, verb: "update", serve: under(customers, update)},
}

// newCustomer is also where every customer of the history starts: today's balance would show the person's credit.
var newCustomer = object{"balance": number(0)}

// currencyOf is the currency of a customer's balance, or else of their last charge.
func (v *view) currencyOf(customer object) string {
	if customer == nil || customer.has("currency") {
		return customer.text("currency")
	}
	return v.newest(every(charges).where("customer", customer.id())).text("currency")
}

func createCustomer(v *view, r *request) (object, error) {
	return v.changeCustomer(v.create(customers, newCustomer), r.params)
}

func updateCustomer(v *view, r *request) (object, error) {
	customer, err := v.need(customers, r.id())
	if err != nil {
		return nil, err
	}
	return v.changeCustomer(customer, r.params)
}

func (v *view) changeCustomer(customer, params object) (object, error) {
	if err := v.checkOwnMethod(customer.id(), params.child("invoice_settings"), "default_payment_method"); err != nil {
		return nil, err
	}
	customer, err := v.discounted(customer.updated(customers.known(params).without("balance")), params)
	if err != nil {
		return nil, err
	}
	customer = v.put(customers, customer)
	if change := balanceChange(customer, params); change != 0 {
		v.adjust(customer, object{"amount": number(change), "currency": cmp.Or(v.currencyOf(customer), "usd")})
	}
	return v.get(customers, customer.id()), nil
}

func balanceChange(customer, params object) int64 {
	if !params.has("balance") {
		return 0
	}
	return params.number("balance") - customer.number("balance")
}

func deleteCustomer(v *view, r *request) (object, error) {
	customer, err := v.need(customers, r.id())
	if err != nil {
		return nil, err
	}
	for _, subscription := range v.all(every(subscriptions).where("customer", customer.id()).such(inStatus(""))) {
		v.put(subscriptions, ended(subscription, v.now))
	}
	return v.put(customers, deleted(customer)), nil
}

func createAdjustment(v *view, r *request) (object, error) {
	customer, err := v.need(customers, r.id())
	if err != nil {
		return nil, err
	}
	return v.adjust(customer, adjustments.known(r.params)), nil
}

// adjust adds a balance transaction. A customer has a balance per currency, and shows that of their own.
func (v *view) adjust(customer, fields object) object {
	currency := fields.text("currency")
	last := v.newest(every(adjustments).where("customer", customer.id()).where("currency", currency))
	balance := number(last.number("ending_balance") + fields.number("amount"))
	if cmp.Or(customer.text("currency"), currency) == currency {
		balance = number(customer.number("balance") + fields.number("amount"))
		v.put(customers, customer.with(object{"balance": balance, "currency": currency}))
	}
	return v.create(adjustments, object{
		"type": string(sdk.CustomerBalanceTransactionTypeAdjustment), "customer": customer.id(), "ending_balance": balance,
	}.with(fields))
}

// describeAdjustment follows Stripe's sign: a negative amount is a credit, and a positive one is owed by the customer.
func describeAdjustment(_ *view, r *request, result object) []recorder.Action {
	params := r.params.with(object{"customer": r.id()})
	if amount := params.number("amount"); amount < 0 {
		return action(actionCredit, params.with(object{"amount": number(-amount)}))
	}
	return describeCall(r, params, result)
}

// describeCustomerWrite counts a lowered balance as a credit, and the rest of the call as an action of its own.
func describeCustomerWrite(before *view, r *request, result object) []recorder.Action {
	customer := before.get(customers, r.id())
	change := balanceChange(customer, r.params)
	if change >= 0 {
		return describeCall(r, r.params, result)
	}
	target := object{"customer": cmp.Or(r.id(), result.id()), "currency": before.currencyOf(customer)}
	actions := action(actionCredit, target.only("customer", "currency").with(object{"amount": number(-change)}))
	if rest := r.params.without("balance", "expand"); len(rest) > 0 || r.id() == "" {
		return append(describeCall(r, rest, result), actions...)
	}
	return actions
}
