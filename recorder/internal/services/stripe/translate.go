package stripe

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	sdk "github.com/stripe/stripe-go/v76"
	sdkform "github.com/stripe/stripe-go/v76/form"
)

// collections says what the id after each word of a path names.
var collections = map[string]kind{
	"charges": charges, "customers": customers, "balance_transactions": adjustments,
	"disputes": disputes, "payment_intents": intents, "refunds": refunds,
}

// outward puts a write in Stripe's terms, and makes the twins that it names.
// The path is empty if one of them cannot exist, so no id that the agent made up is ever sent.
func (t *twins) outward(v *view, r *request) (path string, params object, err error) {
	_, pattern, _ := strings.Cut(r.route.pattern, " ")
	segments, ids := strings.Split(pattern, "/"), r.ids
	for i, segment := range segments {
		if segment != "{id}" {
			continue
		}
		if segments[i], err = t.of(v, collections[segments[i-1]], ids[0]); segments[i] == "" || err != nil {
			return "", nil, err
		}
		ids = ids[1:]
	}
	params = rewrite(forTestCards(r.params.without("expand")), nil, v.lag())
	for _, k := range []kind{charges, intents, customers} {
		if name := string(k); params.has(name) {
			if params[name], err = t.of(v, k, params.text(name)); !params.has(name) || err != nil {
				return "", nil, err
			}
		}
	}
	return strings.Join(segments, "/"), params, nil
}

// forTestCards replaces production's cards, and keeps the test card usable.
func forTestCards(params object) object {
	params = params.without("default_source", "coupon", "promotion_code") // a test account has none of production's
	if params.has("payment_method") && !strings.HasPrefix(params.text("payment_method"), "pm_card_") {
		params["payment_method"] = cardMethod
	}
	if params.has("source") && !strings.HasPrefix(params.text("source"), "tok_") {
		if params["source"] = cardToken; params.has("customer") {
			delete(params, "source") // the twin's own card pays
		}
	}
	if params["reason"] == string(sdk.RefundReasonFraudulent) {
		delete(params, "reason") // Stripe would put the card on the account's block list
	}
	return params.without("fraud_details") // likewise
}

// inward puts fields of Stripe's in the case's terms.
func (t *twins) inward(v *view, fields object) object { return rewrite(fields, t.ownIDs, -v.lag()) }

// inwardRefusal leaves out the objects and links in Stripe's error, which are the twins'.
func (t *twins) inwardRefusal(theirs *sdk.Error) *sdk.Error {
	return &sdk.Error{
		HTTPStatusCode: theirs.HTTPStatusCode, Type: theirs.Type, Code: theirs.Code, DeclineCode: theirs.DeclineCode,
		Param: theirs.Param, DocURL: theirs.DocURL, Msg: t.ownIDs(theirs.Msg),
	}
}

var word = regexp.MustCompile(`\w+`)

// ownIDs goes by the table and not by prefixes, which Stripe may change.
func (t *twins) ownIDs(text string) string {
	return word.ReplaceAllStringFunc(text, func(twin string) string {
		if id, ok := t.ours[twin]; ok {
			return id
		}
		return twin
	})
}

// lag is how many seconds the case's clock is behind Stripe's.
func (v *view) lag() int64 { return int64(v.started.Sub(v.now) / time.Second) }

var dateField = regexp.MustCompile(`^(created|due_by|available_on|.*_at|.*_date|.*_before)$`)

// rewrite copies fields, with each date moved by some seconds and each text passed through reword, if given.
func rewrite(fields object, reword func(string) string, seconds int64) object {
	var walk func(name string, value any) any
	walk = func(name string, value any) any {
		switch value := value.(type) {
		case string:
			if reword != nil {
				return reword(value)
			}
		case json.Number:
			if date, err := value.Int64(); err == nil && date > 0 && dateField.MatchString(name) {
				return number(date + seconds)
			}
		case map[string]any:
			return map[string]any(rewrite(value, reword, seconds))
		case []any:
			items := make([]any, len(value))
			for i, item := range value {
				items[i] = walk(name, item)
			}
			return items
		}
		return value
	}
	copied := make(object, len(fields))
	for name, value := range fields {
		copied[name] = walk(name, value)
	}
	return copied
}

// encode turns parameters back into a form.
func encode(params object) *sdkform.Values {
	values := &sdkform.Values{}
	var add func(path []string, value any)
	add = func(path []string, value any) {
		switch value := value.(type) {
		case map[string]any:
			for _, name := range slices.Sorted(maps.Keys(value)) {
				add(append(slices.Clip(path), name), value[name])
			}
		case []any:
			for i, item := range value {
				add(append(slices.Clip(path), strconv.Itoa(i)), item)
			}
		default:
			values.Add(sdkform.FormatKey(path), object{"value": value}.text("value"))
		}
	}
	add(nil, map[string]any(params))
	return values
}
