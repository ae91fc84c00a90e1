package stripe

import (
	"slices"
	"time"

	sdk "github.com/stripe/stripe-go/v76"
)

// runningStatuses are those of a subscription that has not ended.
var runningStatuses = []string{"active", "trialing", "past_due", "unpaid", "paused", "incomplete"}

// rewindSubscription goes by canceled_at for when an end was asked for, and by ended_at for the end itself.
func (v *view) rewindSubscription(o object) object {
	at := v.at
	end, ends := endOf(o)
	o = withItemPeriods(v.withoutLaterItems(v.withPeriodOfTheTime(o)), at.Unix())
	asked := happened(o, "canceled_at", at)
	if ends && !end.After(at) {
		status := string(sdk.SubscriptionStatusCanceled)
		if o.text("status") == string(sdk.SubscriptionStatusIncompleteExpired) {
			status = o.text("status")
		}
		o = o.with(object{"status": status, "ended_at": end.Unix(), "canceled_at": end.Unix()}).with(o.only("canceled_at"))
		return inSeconds(o, "canceled_at", "cancel_at")
	}
	o = o.with(object{"status": runningStatus(o, at), "ended_at": nil})
	switch {
	case asked && !o.has("cancel_at") && ends:
		o["cancel_at"] = end.Unix()
	case asked && !o.has("cancel_at") && o.flag("cancel_at_period_end"):
		o["cancel_at"] = o["current_period_end"]
	case !asked && (o.has("canceled_at") || ends || !o.flag(keyOwn)):
		o = o.with(object{
			"canceled_at": nil, "cancel_at": nil, "cancel_at_period_end": false,
			"cancellation_details": map[string]any{"comment": nil, "feedback": nil, "reason": nil},
		})
	}
	return inSeconds(o, "canceled_at", "cancel_at")
}

// endOf is when a subscription ended, if it has. With nothing else to go by, that is when it was canceled.
func endOf(o object) (time.Time, bool) {
	switch {
	case o.has("ended_at"):
		return moment(o["ended_at"])
	case o.flag(keyOwn) && slices.Contains(runningStatuses, o.text("status")):
		return time.Time{}, false
	case o.has("cancel_at"):
		return moment(o["cancel_at"])
	case o.flag("cancel_at_period_end") && o.has("current_period_end") && (o.has("canceled_at") || isCanceled(o)):
		return moment(o["current_period_end"])
	case !o.has("canceled_at") && o.flag(keyOwn) && isCanceled(o): // at the latest
		return moment(o["current_period_end"])
	case o.text("status") == string(sdk.SubscriptionStatusIncompleteExpired) && !o.has("canceled_at"):
		return o.position().created.Add(23 * time.Hour), true
	}
	return moment(o["canceled_at"])
}

func runningStatus(o object, at time.Time) string {
	status := o.text("status")
	switch {
	case isLater(o, "trial_end", at) && !isLater(o, "trial_start", at):
		return string(sdk.SubscriptionStatusTrialing)
	case status == string(sdk.SubscriptionStatusIncompleteExpired):
		return string(sdk.SubscriptionStatusIncomplete)
	case !slices.Contains(runningStatuses, status), o.flag(keyLaterPeriod), status == "trialing" && happened(o, "trial_end", at):
		return string(sdk.SubscriptionStatusActive)
	}
	return status
}

// keyLaterPeriod marks a subscription that was renewed since, so that its status is not that of the time.
const keyLaterPeriod = "_later_period"

// withPeriodOfTheTime steps back from a later billing period by the price's interval, or else hides the period.
func (v *view) withPeriodOfTheTime(o object) object {
	if o.number("current_period_start") <= v.at.Unix() {
		return o
	}
	o = o.with(object{keyLaterPeriod: true})
	every := o.child("plan")
	for _, item := range objectsIn(o.child("items")["data"]) {
		every = every.with(item.child("plan")).with(item.child("price").child("recurring"))
	}
	count := int(min(max(every.number("interval_count"), 1), 1000))
	days := map[string]int{"day": 1, "week": 7}[every.text("interval")] * count
	months := map[string]int{"month": 1, "year": 12}[every.text("interval")] * count
	if days+months == 0 || o.number("current_period_start") > endOfTime.Unix() {
		return withoutLaterPeriod(o, v.at.Unix())
	}
	anchor := time.Unix(o.number("current_period_start"), 0).UTC()
	start, end := anchor, anchor
	for n := 1; start.After(v.at); n++ {
		start, end = monthsBefore(anchor, n*months).AddDate(0, 0, -n*days), start
	}
	if isLater(o, "trial_end", v.at) && happened(o, "trial_start", v.at) {
		start, end = time.Unix(o.number("trial_start"), 0), time.Unix(o.number("trial_end"), 0)
	}
	return o.with(object{"current_period_start": number(max(start.Unix(), o.number("created"))), "current_period_end": number(end.Unix())})
}

// monthsBefore keeps to the end of a month that is too short for the day.
func monthsBefore(t time.Time, months int) time.Time {
	earlier := t.AddDate(0, -months, 0)
	if earlier.Day() != t.Day() {
		return earlier.AddDate(0, 0, -earlier.Day())
	}
	return earlier
}

// withoutLaterItems leaves out items that were added since, and gives the others their prices and periods of the time.
func (v *view) withoutLaterItems(o object) object {
	given := objectsIn(o.child("items")["data"])
	if len(given) == 0 {
		return o
	}
	items := []any{}
	for _, item := range given {
		if isLater(item, "created", v.at) {
			continue
		}
		if !item.has("price") && item.has("plan") {
			item = item.with(object{"price": whole(item["plan"]).id()})
		}
		if item.has("price") {
			price := whole(item["price"])
			if row := v.stored("price", price.id()); row != nil && !v.rewind("price", row).flag("deleted") {
				price = v.rewind("price", row)
			}
			item = item.with(object{"price": map[string]any(price.public())})
		}
		if o.flag(keyLaterPeriod) {
			item = item.without("current_period_start", "current_period_end")
		}
		items = append(items, map[string]any(item))
	}
	return o.with(object{"items": map[string]any(o.child("items").with(object{"data": items}))})
}

// inSeconds writes times as the API does.
func inSeconds(o object, fields ...string) object {
	for _, field := range fields {
		if t, ok := moment(o[field]); ok {
			o[field] = t.Unix()
		}
	}
	return o
}
