package stripe

import (
	"net/http"
	"slices"

	sdk "github.com/stripe/stripe-go/v76"
)

var discountRoutes = []route{
	{pattern: "GET /v1/customers/{id}/discount", kind: discounts, verb: "retrieve", serve: retrieveDiscount},
	{pattern: "DELETE /v1/customers/{id}/discount", kind: discounts, verb: "delete", serve: deleteDiscount(customers)},
	{pattern: "DELETE /v1/subscriptions/{id}/discount", kind: discounts, verb: "delete", serve: deleteDiscount(subscriptions)},
}

func retrieveDiscount(v *view, r *request) (object, error) {
	customer, err := v.need(customers, r.id())
	if err == nil && !customer.has("discount") {
		err = noDiscount(customer)
	}
	return customer.child("discount"), err
}

func noDiscount(owner object) *sdk.Error {
	return withStatus(http.StatusNotFound, invalid(sdk.ErrorCodeResourceMissing, "", "%s has no active discount.", owner.id()))
}

func deleteDiscount(k kind) handler {
	return func(v *view, r *request) (object, error) {
		owner, err := v.need(k, r.id())
		if err != nil {
			return nil, err
		}
		running := v.discountsOf(owner)
		if len(running) == 0 {
			return nil, noDiscount(owner)
		}
		v.put(k, v.withOnly(owner, nil))
		return running[0].with(object{"deleted": true}), nil
	}
}

// discountsOf gives those of a customer, a subscription, an item or an invoice.
func (v *view) discountsOf(owner object) []object {
	if all := objectsIn(v.withWholeDiscounts(owner)["discounts"]); len(all) > 0 || !owner.has("discount") {
		return all
	}
	return []object{owner.child("discount")}
}

// withOnly gives the owner these discounts, and ends its others.
func (v *view) withOnly(owner object, kept []object) object {
	ids := []any{}
	for _, discount := range kept {
		ids = append(ids, discount.id())
	}
	for _, old := range v.discountsOf(owner) {
		if old.has("id") && !slices.Contains(ids, any(old.id())) {
			v.put(discounts, old.with(object{"deleted": true}))
		}
	}
	if owner = owner.with(object{"discount": nil, "discounts": ids}); len(kept) > 0 {
		owner["discount"] = map[string]any(kept[0].public().without("created"))
	}
	switch kind(owner.text("object")) {
	case customers:
		delete(owner, "discounts")
	case subscriptionItems, invoiceItems:
		delete(owner, "discount")
	}
	return owner
}

// discounted applies the parameters coupon, promotion_code and discounts. Each replaces what the owner had.
func (v *view) discounted(owner, params object) (object, error) {
	wanted := params.children("discounts")
	if old := params.only("coupon", "promotion_code"); len(old) > 0 {
		wanted = append(wanted, old)
	}
	if len(wanted) == 0 && params["discounts"] != "" && params["coupon"] != "" && params["promotion_code"] != "" {
		return owner, nil
	}
	var kept []object
	for _, named := range wanted {
		discount, err := v.discountFor(owner, named)
		if err != nil {
			return nil, err
		}
		kept = append(kept, discount)
	}
	return v.withOnly(owner, kept), nil
}

func (v *view) discountFor(owner, named object) (object, error) {
	if len(named.only("coupon", "promotion_code", "discount")) != 1 {
		return nil, invalid(sdk.ErrorCodeParametersExclusive, "discounts", "Give exactly one of coupon, promotion_code and discount.")
	}
	if named.has("discount") {
		return v.named(discounts, named)
	}
	fields := owner.only("customer", "subscription").with(object{owner.text("object"): owner.id(), "start": v.now.Unix()})
	id := named.text("coupon")
	if named.has("promotion_code") {
		code, err := v.redeem(promotionCodes, named.text("promotion_code"), fields)
		if err != nil {
			return nil, err
		}
		id, fields["promotion_code"] = code.child("coupon").id(), code.id()
	}
	coupon, err := v.redeem(coupons, id, withNewNames(owner).only("currency"))
	if err != nil {
		return nil, err
	}
	if coupon.has("duration_in_months") {
		fields["end"] = monthsBefore(v.now, -int(min(coupon.number("duration_in_months"), 12_000))).Unix()
	}
	discount := v.create(discounts, discounts.known(fields))
	return v.put(discounts, discount.with(object{"coupon": map[string]any(coupon.public())})), nil
}

// redeem counts one use of a coupon or a promotion code, if it is good for the user's customer and currency.
func (v *view) redeem(k kind, id string, user object) (object, error) {
	o, err := v.lookUp(k, id, string(k))
	switch used := o.number("times_redeemed"); {
	case err != nil || !o.has("created"):
		return o, err
	case happened(o, "redeem_by", v.now), happened(o, "expires_at", v.now), o["valid"] == false, o["active"] == false,
		o.has("max_redemptions") && used >= o.number("max_redemptions"):
		return nil, invalid(sdk.ErrorCodeCouponExpired, string(k), "The %s %s can no longer be redeemed.", k, id)
	case o.has("customer") && o["customer"] != user["customer"]:
		return nil, invalid("", string(k), "This promotion code is for another customer.")
	case o.has("amount_off") && user.has("currency") && o["currency"] != user["currency"] && !o.child("currency_options").has(user.text("currency")):
		return nil, invalid("", string(k), "The coupon is in %s, and cannot be applied in %s.", o["currency"], user["currency"])
	default:
		return v.put(k, o.with(object{"times_redeemed": number(used + 1)})), nil
	}
}

// takenOff is what each discount takes off an amount, one after the other.
func takenOff(amount int64, all []object) (parts []object, sum int64) {
	parts = []object{}
	for _, discount := range all {
		coupon, left := discount.child("coupon"), max(amount-sum, 0)
		off := min(left, coupon.number("amount_off")+share(left, decimalOf(coupon, "percent_off"), hundred))
		parts, sum = append(parts, object{"amount": number(off), "discount": discount.id()}), sum+off
	}
	return parts, sum
}
