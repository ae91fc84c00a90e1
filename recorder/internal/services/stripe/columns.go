package stripe

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"github.com/replaydiff/replaydiff/internal/usererr"
)

// A source says how to read the rows of one of the config's queries.
type source struct {
	kind     kind
	required []string
	// times are the columns that decide what a case sees. They keep their fractions of a second.
	times []string
	// today are the columns that tell how things ended. Serving them would give the answer away.
	today []string
	// ofCharge means that a row needs a charge or a payment_intent.
	ofCharge bool
}

var sources = map[string]source{
	"charges": {
		kind: charges, required: []string{"amount", "currency", "created"}, times: []string{"created"},
		today: []string{"amount_refunded", "refunded", "refunds", "disputed", "fraud_details", "review"},
	},
	"refunds": {
		kind: refunds, required: []string{"amount", "created"}, times: []string{"created"}, ofCharge: true,
	},
	"disputes": {
		kind: disputes, required: []string{"created"}, times: []string{"created", "responded", "closed"}, ofCharge: true,
		today: []string{"balance_transactions", "is_charge_refundable"},
	},
	"customers": {
		kind: customers, times: []string{"created"},
		today: []string{"balance", "cash_balance", "invoice_credit_balance", "deleted", "delinquent", "discount", "subscriptions"},
	},
	"subscriptions": {
		kind: subscriptions, required: []string{"customer"}, times: []string{"created", "canceled_at", "cancel_at", "ended_at"},
		today: []string{"cancellation_details", "pause_collection", "pending_update", "latest_invoice"},
	},
}

// read checks a row and keeps the columns that Stripe knows. It returns nil for a row to skip.
func (s source) read(row object) (object, error) {
	if err := s.checkColumns(row); err != nil {
		return nil, err
	}
	linked := row.has("charge") || row.has("payment_intent")
	if !row.has("id") && (s.kind != refunds || !linked) {
		return nil, nil
	}
	o, err := s.convert(row)
	if err == nil {
		err = s.checkValues(o)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", rowName(row), err)
	}
	if s.kind == charges {
		linkIntent(o)
		if _, tells := row["transfer"]; !tells {
			o[keyMayTransfer] = true
		}
	}
	return o, nil
}

func rowName(row object) string {
	if row.has("id") {
		return fmt.Sprintf("row %q", row.id())
	}
	return fmt.Sprintf("a row of %q", cmp.Or(row.text("charge"), row.text("payment_intent")))
}

func (s source) checkColumns(row object) error {
	needed := slices.Clone(s.required)
	if s.kind != refunds {
		needed = append(needed, "id")
	}
	if _, byIntent := row["payment_intent"]; s.ofCharge && !byIntent {
		needed = append(needed, "charge")
	}
	for _, column := range needed {
		if _, ok := row[column]; !ok {
			return usererr.New("the query returns no column %q (it has %s)", column, strings.Join(slices.Sorted(maps.Keys(row)), ", ")).
				Fix("Name one with: select … as %s", column)
		}
	}
	return nil
}

func (s source) checkValues(o object) error {
	const remedy = "Give it a value, or leave such rows out with a where clause."
	for _, column := range s.required {
		if !o.has(column) {
			return usererr.New("column %q is null", column).Fix("%s", remedy)
		}
	}
	switch {
	case s.ofCharge && !o.has("charge") && !o.has("payment_intent"):
		return usererr.New("column \"charge\" is null").Fix("%s", remedy)
	case o.has("closed") && !o.has("status"):
		return usererr.New("the dispute is closed but has no \"status\"").Fix("Select how it ended, won or lost, as status.")
	}
	return nil
}

func (s source) convert(row object) (object, error) {
	o, fields := object{}, s.kind.fields()
	for column, value := range row {
		var err error
		switch t := fields[column]; {
		case !row.has(column) || slices.Contains(s.today, column) || column == "object" || column == "livemode":
		case slices.Contains(s.times, column):
			o[column], err = timeColumn(value)
		case column == "amount":
			o[column], err = amountColumn(row.text(column))
		case column == "currency":
			o[column], err = currencyColumn(row.text(column))
		case column == "subscription" && s.kind == charges:
			o[keySubscription] = row.text(column)
		case t != nil:
			o[column], err = otherColumn(t, value)
		}
		if err != nil {
			return nil, fmt.Errorf("column %q holds %.60q, which %w", column, row.text(column), err)
		}
	}
	return o, nil
}

func timeColumn(value any) (string, error) {
	t, ok := moment(value)
	if !ok {
		return "", usererr.New("is not a time").Fix("Select a timestamptz, or Unix seconds (not milliseconds).")
	}
	return t.UTC().Format(time.RFC3339Nano), nil
}

func amountColumn(text string) (json.Number, error) {
	if n, err := strconv.ParseInt(text, 10, 64); err == nil && 0 <= n && n <= maxAmount { // as nearly all of millions are
		return number(n), nil
	}
	amount, err := decimal.NewFromString(text)
	switch {
	case err != nil || !amount.IsInteger() || amount.Abs().GreaterThan(decimal.NewFromInt(maxAmount)):
		return "", usererr.New("is not a whole number of minor units").Fix("For euros or dollars, select round(… * 100) as amount.")
	case amount.IsNegative():
		return "", usererr.New("is negative").Fix("Select abs(…) as amount.")
	}
	return number(amount.IntPart()), nil
}

var currencyCode = regexp.MustCompile(`^[a-z]{3}$`)

func currencyColumn(text string) (string, error) {
	code := strings.ToLower(strings.TrimSpace(text))
	if !currencyCode.MatchString(code) {
		return "", usererr.New("is not a currency").Fix("Select a three-letter code, such as 'eur'.")
	}
	return code, nil
}

// otherColumn gives a value the type that SDKs expect of its field.
func otherColumn(t reflect.Type, value any) (any, error) {
	if _, isText := value.(string); isText && t.Kind() == reflect.String {
		return value, nil
	}
	row := object{"value": value}
	nested := row.child("value")
	switch {
	case t.Kind() == reflect.String, isReference(t) && nested == nil:
		return row.text("value"), nil
	case isReference(t):
		return nested.id(), nil // an embedded object would show today's state
	case t.Kind() == reflect.Map && t.Elem().Kind() == reflect.String && nested != nil:
		texts := map[string]any{}
		for key := range nested {
			if nested.has(key) {
				texts[key] = nested.text(key)
			}
		}
		return texts, nil
	case t.Kind() == reflect.Int64:
		if at, ok := moment(value); ok {
			return number(at.Unix()), nil
		}
	}
	encoded, err := json.Marshal(value)
	if err != nil || json.Unmarshal(encoded, reflect.New(t).Interface()) != nil {
		return nil, usererr.New("is not of the type that Stripe gives this field").Fix("Cast it, or leave the column out.")
	}
	return value, nil
}

// isReference reports whether a field holds another object's id until it is expanded.
func isReference(t reflect.Type) bool {
	return t.Kind() == reflect.Pointer && t.Elem().Kind() == reflect.Struct &&
		t.Implements(reflect.TypeFor[json.Unmarshaler]()) && fieldsOf(t.Elem(), "json")["id"] != nil
}

var (
	startOfTime = time.Unix(0, 0)
	endOfTime   = time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC)
	timeLayouts = []string{time.RFC3339, "2006-01-02T15:04:05Z07", "2006-01-02T15:04:05", time.DateOnly}
)

// moment reads a time or Unix seconds. Failing that it gives the start of time, and false.
func moment(value any) (time.Time, bool) {
	text := object{"value": value}.text("value")
	for _, layout := range timeLayouts {
		if t, err := time.Parse(layout, strings.Replace(text, " ", "T", 1)); err == nil {
			return t, true
		}
	}
	seconds, err := decimal.NewFromString(text)
	if err != nil || seconds.IsNegative() || seconds.GreaterThan(decimal.NewFromInt(endOfTime.Unix())) {
		return startOfTime, false
	}
	return time.UnixMicro(seconds.Shift(6).IntPart()), true
}

// happened reports whether the time in a column has come.
func happened(o object, column string, at time.Time) bool {
	t, ok := moment(o[column])
	return ok && !t.After(at)
}
