package stripe

import "strings"

var paymentMethodRoutes = []route{
	{pattern: "GET /v1/payment_methods", kind: paymentMethods, verb: "list", serve: list},
	{pattern: "GET /v1/payment_methods/{id}", kind: paymentMethods, verb: "retrieve", serve: retrieve},
	{pattern: "GET /v1/customers/{id}/payment_methods", kind: paymentMethods, verb: "list", serve: listUnder(customers)},
	{pattern: "GET /v1/customers/{id}/payment_methods/{id}", kind: paymentMethods, verb: "retrieve", serve: under(customers, retrieve)},
	{pattern: "POST /v1/payment_methods/{id}", kind: paymentMethods, verb: "update", serve: update},
	{pattern: "POST /v1/payment_methods/{id}/attach", kind: paymentMethods, verb: "attach", serve: attachPaymentMethod},
	{pattern: "POST /v1/payment_methods/{id}/detach", kind: paymentMethods, verb: "detach", serve: detachPaymentMethod},
}

func attachPaymentMethod(v *view, r *request) (object, error) {
	method, err := v.need(paymentMethods, r.id())
	switch {
	case err != nil:
		return nil, err
	case !r.params.has("customer"):
		return nil, missing("customer")
	case method.has("customer") && method["customer"] != r.params["customer"]:
		return nil, invalid("", "", "This payment method is attached to another customer.")
	}
	if _, err := v.named(customers, r.params); err != nil {
		return nil, err
	}
	return v.put(paymentMethods, method.with(r.params.only("customer"))), nil
}

func detachPaymentMethod(v *view, r *request) (object, error) {
	method, err := v.need(paymentMethods, r.id())
	if err != nil {
		return nil, err
	}
	if !method.has("customer") {
		return nil, invalid("", "", "This payment method is not attached to a customer.")
	}
	if customer := v.get(customers, method.text("customer")); customer.child("invoice_settings")["default_payment_method"] == method.id() {
		v.put(customers, customer.updated(object{"invoice_settings": object{"default_payment_method": ""}}))
	}
	return v.put(paymentMethods, method.with(object{"customer": nil})), nil
}

// checkOwnMethod refuses a payment method that the history does not have, or has as someone else's.
func (v *view) checkOwnMethod(customer string, params object, param string) error {
	if !strings.HasPrefix(params.text(param), "pm_") || !v.store.has(paymentMethods) {
		return nil
	}
	method, err := v.lookUp(paymentMethods, params.text(param), param)
	if err == nil && method.has("customer") && method.text("customer") != customer {
		return invalid("", param, "The payment method %s is not attached to this customer.", method.id())
	}
	return err
}

// paymentMethodOf is a payment's method, or what its charge tells of it, or nil.
func (v *view) paymentMethodOf(o object) object {
	if stored := v.get(paymentMethods, o.text("payment_method")); stored != nil || !o.has("payment_method") {
		return stored
	}
	charge := v.get(charges, o.with(object{"charge": o["latest_charge"]}.only("charge")).text("charge"))
	if o.text("object") == string(charges) {
		charge = o
	}
	method := paymentMethods.blank().with(o.only("customer", "created")).with(object{"id": o["payment_method"]})
	if charge["payment_method"] != o["payment_method"] {
		return method
	}
	return method.with(charge.only("billing_details")).with(paymentMethods.known(charge.child("payment_method_details")))
}
