package stripe

import (
	"cmp"
	"encoding/json"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	sdk "github.com/stripe/stripe-go/v76"
	sdkform "github.com/stripe/stripe-go/v76/form"
	"golang.org/x/text/currency"

	"github.com/replaydiff/replaydiff/recorder/internal/services/stripe/form"
	"github.com/replaydiff/replaydiff/recorder/internal/services/stripe/spec"
)

// maxAmount is Stripe's twelve digits. It also keeps sums far from overflow.
const maxAmount = 999_999_999_999

// maxText is the most characters that Stripe takes in any parameter, which is for a dispute's evidence.
const maxText = 20_000

// decode checks form values against what a route takes, and gives them their types.
// A value that is wrong stays as it was sent, so that the refused attempt can still be recorded in full.
func decode(values map[string]any, takes *spec.Value, version string) (object, *sdk.Error) {
	d := decoder{version: version}
	params := d.hash(nil, values, takes)
	return params, d.err
}

type decoder struct {
	version string
	err     *sdk.Error
}

func (d *decoder) refuse(code sdk.ErrorCode, path []string, message string, args ...any) {
	if d.err == nil {
		d.err = invalid(code, sdkform.FormatKey(path), message, args...)
	}
}

func (d *decoder) hash(path []string, values map[string]any, takes *spec.Value) map[string]any {
	decoded := maps.Clone(values)
	for _, name := range slices.Sorted(maps.Keys(values)) {
		path, field := append(slices.Clip(path), name), takes.Field(name)
		switch {
		case takes.Is(spec.Map):
			decoded[name] = d.value(path, values[name], takes.Item)
		case field.In(d.version):
			decoded[name] = d.value(path, values[name], field)
		default:
			d.refuse(sdk.ErrorCodeParameterUnknown, path, "Received unknown parameter: %.255s", sdkform.FormatKey(path))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(takes.Fields)) {
		if path := append(slices.Clip(path), name); takes.Field(name).Is(spec.Needed) && values[name] == nil {
			d.refuse(sdk.ErrorCodeParameterMissing, path, "Missing required param: %s.", sdkform.FormatKey(path))
		}
	}
	return decoded
}

func (d *decoder) value(path []string, value any, takes *spec.Value) any {
	nested, isHash := value.(map[string]any)
	switch {
	case !isHash:
		return d.scalar(path, value.(string), takes)
	case path[len(path)-1] == "metadata":
		d.checkMetadata(path, nested)
	case takes.Is(spec.Opaque):
	case takes.Is(spec.Hash + spec.Map):
		return d.hash(path, nested, takes)
	case takes.Is(spec.Array):
		return d.list(path, nested, takes.Item)
	default:
		d.refuse("", path, "Invalid value for %s: it cannot be a hash or an array", sdkform.FormatKey(path))
	}
	return value
}

func (d *decoder) list(path []string, nested map[string]any, takes *spec.Value) any {
	items, ok := form.List(nested)
	if !ok {
		d.refuse("", path, "Invalid array")
		return nested
	}
	for i, item := range items {
		items[i] = d.value(append(slices.Clip(path), strconv.Itoa(i)), item, takes)
	}
	return items
}

// neverEmpty are the parameters that cannot be unset. The descriptions do not mark all that can.
var neverEmpty = []string{"amount", "balance", "charge", "currency", "customer", "payment_intent", "price", "subscription", "invoice"}

func (d *decoder) scalar(path []string, text string, takes *spec.Value) any {
	name, lower := path[len(path)-1], strings.ToLower(text)
	switch limit := cmp.Or(takes.Max, maxText); {
	case utf8.RuneCountInString(text) > limit:
		d.refuse("", path, "Invalid string: %.40s…; must be at most %d characters", text, limit)
	case text == "" && (slices.Contains(neverEmpty, name) || len(path) == 1 && takes.Is(spec.Needed)):
		d.refuse(sdk.ErrorCodeParameterInvalidEmpty, path, "You passed an empty string for '%s', which cannot be unset.", name)
	case text == "", slices.Contains(takes.Enum, text):
	case name == "currency":
		if !isCurrency(lower) {
			d.refuse("", path, "Invalid currency: %.20s.", text)
		}
		return lower
	case takes.Is(spec.Text):
	case takes.Is(spec.Integer + spec.Number):
		return d.number(path, text, takes)
	case takes.Is(spec.Boolean):
		if lower == "true" || lower == "false" {
			return lower == "true"
		}
		d.refuse("", path, "Invalid boolean: %.255s", text)
	case takes.Is(spec.Array):
		d.refuse("", path, "Invalid array")
	case takes.Enum != nil:
		d.refuse("", path, "Invalid %s: must be one of %s", sdkform.FormatKey(path), strings.Join(takes.Enum, ", "))
	default:
		d.refuse("", path, "Invalid object")
	}
	return text
}

func (d *decoder) number(path []string, text string, takes *spec.Value) any {
	if takes.Is(spec.Number) {
		if n, err := strconv.ParseFloat(text, 64); err == nil && math.Abs(n) <= maxAmount {
			return json.Number(strconv.FormatFloat(n, 'f', -1, 64))
		}
		d.refuse("", path, "Invalid decimal: %.255s", text)
	} else if n, err := strconv.ParseInt(text, 10, 64); err == nil && -maxAmount <= n && n <= maxAmount {
		return number(n)
	}
	d.refuse(sdk.ErrorCodeParameterInvalidInteger, path, "Invalid integer: %.255s", text)
	return text
}

// isCurrency adds the codes that are newer than x/text's list, and leaves out those that stand for none.
func isCurrency(code string) bool {
	_, err := currency.ParseISO(code)
	return err == nil && code != "xxx" && code != "xts" || slices.Contains([]string{"mru", "sle", "usdc", "ves", "xcg", "zwg"}, code)
}

func (d *decoder) checkMetadata(path []string, metadata map[string]any) {
	if len(metadata) > 50 {
		d.refuse("", path, "Metadata can have up to 50 keys, but you passed %d.", len(metadata))
	}
	for key, value := range metadata {
		if text, ok := value.(string); !ok || utf8.RuneCountInString(key) > 40 || utf8.RuneCountInString(text) > 500 {
			d.refuse("", path, "Metadata keys can have up to 40 characters, and values must be strings of up to 500.")
		}
	}
}

// A check refuses a request on its parameters alone, before anything runs.
type check func(params object) *sdk.Error

func atLeast(least int64, names ...string) check {
	return func(params object) *sdk.Error {
		for _, name := range names {
			if params.has(name) && params.number(name) < least {
				return invalid(sdk.ErrorCodeParameterInvalidInteger, name, "This value must be greater than or equal to %d.", least)
			}
		}
		return nil
	}
}
