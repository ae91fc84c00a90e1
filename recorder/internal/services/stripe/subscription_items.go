package stripe

import (
	"cmp"
	"slices"
)

// An item lives in its subscription, so each write is an update of that.
var subscriptionItemRoutes = []route{
	{pattern: "GET /v1/subscription_items", kind: subscriptionItems, verb: "list", serve: listSubscriptionItems},
	{pattern: "GET /v1/subscription_items/{id}", kind: subscriptionItems, verb: "retrieve", serve: retrieveSubscriptionItem},
	{pattern: "POST /v1/subscription_items", kind: subscriptionItems, verb: "create", serve: writeSubscriptionItem},
	{pattern: "POST /v1/subscription_items/{id}", kind: subscriptionItems, verb: "update", serve: writeSubscriptionItem},
	{pattern: "DELETE /v1/subscription_items/{id}", kind: subscriptionItems, verb: "delete", serve: writeSubscriptionItem},
}

func indexOf(all []object, id string) int {
	return slices.IndexFunc(all, func(o object) bool { return id != "" && o.id() == id })
}

// subscriptionOfItem finds the subscription that the request names, or that has the item in its path.
func (v *view) subscriptionOfItem(r *request) (object, error) {
	if r.id() == "" {
		return v.named(subscriptions, r.params)
	}
	everywhere := every(subscriptions).such(func(o object) bool { return indexOf(o.children("items"), r.id()) >= 0 })
	byIndex := everywhere
	byIndex.term = term("item", r.id()) // it has only the items of today
	for _, q := range []selection{byIndex, everywhere} {
		if found := v.newest(q); found != nil {
			return v.derive(subscriptions, found), nil
		}
	}
	return nil, notFound(subscriptionItems, r.id())
}

func listSubscriptionItems(v *view, r *request) (object, error) {
	subscription, err := v.subscriptionOfItem(r)
	return pageOf(withNewNames(subscription).children("items"), r), err
}

func retrieveSubscriptionItem(v *view, r *request) (object, error) {
	subscription, err := v.subscriptionOfItem(r)
	if err != nil {
		return nil, err
	}
	items := withNewNames(subscription).children("items")
	return items[indexOf(items, r.id())], nil
}

func writeSubscriptionItem(v *view, r *request) (object, error) {
	subscription, err := v.subscriptionOfItem(r)
	if err != nil {
		return nil, err
	}
	removes := r.route.verb == "delete"
	item := r.params.with(object{"id": r.id(), "deleted": removes})
	change := r.params.only("proration_behavior", "proration_date").with(object{"items": []object{item}})
	subscription, err = v.changeSubscription(subscription, change)
	if err != nil || removes {
		return object{"id": r.id(), "object": string(subscriptionItems), "deleted": true}, err
	}
	items := withNewNames(subscription).children("items")
	return items[indexOf(items, cmp.Or(r.id(), items[len(items)-1].id()))], nil
}

// withItems applies the parameter items. As at Stripe, one without an id is added to those that are there.
func (v *view) withItems(subscription object, changes []object) (object, error) {
	if len(changes) == 0 {
		return subscription, nil
	}
	items := subscription.children("items")
	unlisted := !slices.ContainsFunc(items, func(item object) bool { return item.has("price") })
	for _, change := range changes {
		i := indexOf(items, change.id())
		if change.has("id") && i < 0 && !unlisted {
			return nil, noSuch(subscriptionItems, change.id(), "items")
		}
		if i < 0 || !change.has("id") {
			i, items = len(items), append(items, v.newItem(subscription).with(change.only("id")))
		}
		var err error
		if change.flag("deleted") {
			items = slices.Delete(items, i, i+1)
		} else if items[i], err = v.changeItem(items[i], change); err != nil {
			return nil, err
		}
	}
	if unlisted {
		v.doubt(subscriptions, subscription.id(), "The history does not have this subscription's items, so any id is taken for one of them.")
	} else if err := checkItems(subscription, items); err != nil {
		return nil, err
	}
	return withItemList(subscription, items), nil
}

func withItemList(subscription object, items []object) object {
	data, _ := asArray(items)
	return subscription.with(object{"items": map[string]any(subscription.child("items").with(object{"data": data, "total_count": len(data)}))})
}

func (v *view) newItem(subscription object) object {
	return subscription.only("current_period_start", "current_period_end").with(object{
		"id": v.mint(subscriptionItems), "object": string(subscriptionItems), "subscription": subscription.id(), "created": v.now.Unix(),
	})
}

func (v *view) changeItem(item, change object) (object, error) {
	if refusal := atLeast(0, "quantity")(change); refusal != nil {
		return nil, refusal
	}
	// Naming the price that the item has is allowed even if that is archived.
	if named := cmp.Or(change.text("price"), change.text("plan")); named == "" || named != item.child("price").id() {
		price, err := v.priceIn(change)
		switch {
		case err != nil:
			return nil, err
		case price.text("type") == "one_time":
			return nil, invalid("", "price", "The price %s is for one payment, and a subscription needs a recurring one.", price.id())
		case price != nil:
			item = item.without("plan").with(object{"price": map[string]any(price.public()), "quantity": number(1)})
		case !item.has("price") && !change.has("id"):
			return nil, missing("price")
		}
	}
	item = object{"object": string(subscriptionItems)}.with(item).updated(change.only("quantity", "metadata", "billing_thresholds"))
	if rates, given := change["tax_rates"]; given {
		item["tax_rates"] = taxRates(rates)
	}
	return v.discounted(item, change)
}

// taxRates are known only by their ids.
func taxRates(ids any) []any {
	rates, _ := asArray(ids)
	for i, id := range rates {
		rates[i] = map[string]any{"id": id, "object": "tax_rate"}
	}
	return rates
}

func checkItems(subscription object, items []object) error {
	if len(items) == 0 {
		return invalid("", "items", "A subscription must have at least one item. To end it, cancel it.")
	}
	currency := withNewNames(subscription).text("currency")
	for i, item := range items {
		price := item.child("price")
		switch first := items[0].child("price"); {
		case slices.ContainsFunc(items[:i], func(other object) bool { return other.child("price").id() == price.id() }):
			return invalid("", "items", "The subscription has an item with the price %s already. Give that item's id to change it.", price.id())
		case currency != "" && price.has("currency") && price["currency"] != currency && !price.child("currency_options").has(currency):
			return invalid("", "items", "The price %s is not in the subscription's currency, %s.", price.id(), currency)
		case changesInterval(first, price) && subscription.child("billing_mode")["type"] != "flexible":
			return invalid("", "items", "All prices of a subscription must have the same interval.")
		}
	}
	return nil
}
