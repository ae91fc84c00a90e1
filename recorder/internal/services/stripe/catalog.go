package stripe

import (
	"cmp"
	"strings"

	sdk "github.com/stripe/stripe-go/v76"
)

var catalogRoutes = []route{
	{pattern: "GET /v1/products", kind: products, verb: "list", serve: list},
	{pattern: "GET /v1/products/{id}", kind: products, verb: "retrieve", serve: retrieve},
	{pattern: "POST /v1/products", kind: products, verb: "create", serve: createProduct},
	{pattern: "GET /v1/prices", kind: prices, verb: "list", serve: list},
	{pattern: "GET /v1/prices/{id}", kind: prices, verb: "retrieve", serve: retrieve},
	{pattern: "POST /v1/prices", kind: prices, verb: "create", checks: []check{atLeast(0, "unit_amount")}, serve: createPrice},

	{pattern: "GET /v1/coupons", kind: coupons, verb: "list", serve: list},
	{pattern: "GET /v1/coupons/{id}", kind: coupons, verb: "retrieve", serve: retrieve},
	{
		pattern: "POST /v1/coupons", kind: coupons, verb: "create", serve: createCoupon,
		checks: []check{atLeast(1, "amount_off", "duration_in_months", "max_redemptions"), checkCoupon},
	},
	{pattern: "POST /v1/coupons/{id}", kind: coupons, verb: "update", serve: update},
	{pattern: "DELETE /v1/coupons/{id}", kind: coupons, verb: "delete", serve: remove},
	{pattern: "GET /v1/promotion_codes", kind: promotionCodes, verb: "list", serve: listPromotionCodes},
	{pattern: "GET /v1/promotion_codes/{id}", kind: promotionCodes, verb: "retrieve", serve: retrieve},
	{pattern: "POST /v1/promotion_codes", kind: promotionCodes, verb: "create", serve: createPromotionCode},
	{pattern: "POST /v1/promotion_codes/{id}", kind: promotionCodes, verb: "update", serve: update},
}

// lookUp finds what a parameter names. If the history has none of that kind, any id may be right, and is taken with a doubt.
func (v *view) lookUp(k kind, id, param string) (object, error) {
	o := v.get(k, id)
	switch {
	case o != nil && !o.flag("deleted"):
		return o, nil
	case o != nil || v.store.has(k) || !k.couldHave(id):
		return nil, noSuch(k, id, param)
	}
	v.doubt(k, id, "The history has no "+k.plural()+", so this one is taken to exist. Add them to stripe.history.")
	return object{"id": id, "object": string(k)}, nil
}

// createNamed makes an object whose id the caller may choose.
func (v *view) createNamed(k kind, fields object) (object, error) {
	if !fields.has("id") {
		return v.create(k, fields), nil
	}
	if taken := v.get(k, fields.id()); taken != nil && !taken.flag("deleted") {
		return nil, invalid(sdk.ErrorCodeResourceAlreadyExists, "id", "A %s with this id already exists.", k)
	}
	return v.put(k, k.blank().updated(fields).with(object{"created": v.now.Unix(), keyCreated: v.now})), nil
}

func createProduct(v *view, r *request) (object, error) {
	product, err := v.createNamed(products, object{"active": true, "updated": v.now.Unix()}.with(products.known(r.params)))
	if data := r.params.child("default_price_data"); err == nil && data != nil {
		price, err := v.newPrice(data.with(object{"product": product.id()}))
		return v.put(products, product.with(object{"default_price": price.id()})), err
	}
	return product, err
}

func createPrice(v *view, r *request) (object, error) {
	params := r.params
	if data := params.child("product_data"); data != nil {
		product, err := createProduct(v, &request{params: data})
		if err != nil {
			return nil, err
		}
		params = params.with(object{"product": product.id()})
	}
	return v.newPrice(params)
}

func (v *view) newPrice(params object) (object, error) {
	switch {
	case !params.has("product"):
		return nil, missing("product")
	case len(params.only("unit_amount", "unit_amount_decimal", "tiers", "custom_unit_amount")) == 0:
		return nil, missing("unit_amount")
	}
	if _, err := v.lookUp(products, params.text("product"), "product"); err != nil {
		return nil, err
	}
	price := object{"active": true, "type": "one_time"}.with(prices.known(params))
	if recurring := params.child("recurring"); recurring != nil {
		price["type"] = "recurring"
		price["recurring"] = map[string]any(object{"interval_count": number(1), "usage_type": "licensed"}.with(recurring))
	}
	return v.create(prices, price), nil
}

// priceIn is the price that an item's parameters name or spell out. It is nil if they do neither.
func (v *view) priceIn(params object) (object, error) {
	if data := params.child("price_data"); data != nil {
		return v.newPrice(data.with(object{"active": false}))
	}
	id := cmp.Or(params.text("price"), params.text("plan"), params.child("pricing").text("price"))
	if id == "" {
		return nil, nil
	}
	price, err := v.lookUp(prices, id, "price")
	if price["active"] == false {
		return nil, invalid("", "price", "The price %s is not active.", id)
	}
	return price, err
}

func checkCoupon(params object) *sdk.Error {
	switch percent := decimalOf(params, "percent_off"); {
	case params.has("amount_off") == params.has("percent_off"):
		return invalid(sdk.ErrorCodeParameterMissing, "", "A coupon needs either amount_off or percent_off.")
	case params.has("amount_off") && !params.has("currency"):
		return missing("currency")
	case params.has("percent_off") && (!percent.IsPositive() || percent.GreaterThan(hundred)):
		return invalid("", "percent_off", "percent_off must be above 0 and at most 100.")
	case params.has("duration_in_months") != (params.text("duration") == "repeating"):
		return invalid("", "duration_in_months", "A coupon has duration_in_months if, and only if, its duration is repeating.")
	}
	return nil
}

func createCoupon(v *view, r *request) (object, error) {
	return v.createNamed(coupons, object{"duration": "once", "valid": true, "times_redeemed": number(0)}.with(coupons.known(r.params)))
}

func listPromotionCodes(v *view, r *request) (object, error) {
	return v.list(r, filtered(r, "code", "coupon").such(func(code object) bool {
		return (!r.params.has("code") || strings.EqualFold(code.text("code"), r.params.text("code"))) &&
			(!r.params.has("coupon") || code.child("coupon").id() == r.params.text("coupon"))
	}))
}

func createPromotionCode(v *view, r *request) (object, error) {
	id := cmp.Or(r.params.text("coupon"), r.params.child("promotion").text("coupon"))
	if id == "" {
		return nil, missing("promotion")
	}
	coupon, err := v.lookUp(coupons, id, "coupon")
	if err == nil && r.params.has("customer") {
		_, err = v.named(customers, r.params)
	}
	if err != nil {
		return nil, err
	}
	if r.params.has("code") && v.newest(every(promotionCodes).where("code", r.params.text("code")).where("active", "true")) != nil {
		return nil, invalid("", "code", "An active promotion code with this code already exists.")
	}
	code := v.create(promotionCodes, object{"active": true, "times_redeemed": number(0)}.with(promotionCodes.known(r.params)))
	spelled := cmp.Or(code.text("code"), strings.ToUpper(code.id()[len(code.id())-8:]))
	return v.put(promotionCodes, code.with(object{"code": spelled, "coupon": map[string]any(coupon.public())})), nil
}
