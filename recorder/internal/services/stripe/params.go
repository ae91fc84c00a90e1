package stripe

import (
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	sdk "github.com/stripe/stripe-go/v76"
	sdkform "github.com/stripe/stripe-go/v76/form"

	"github.com/replaydiff/replaydiff/recorder/internal/services/stripe/form"
)

// maxAmount is Stripe's twelve digits. It also keeps sums far from overflow.
const maxAmount = 999_999_999_999

// maxText is the most characters that Stripe takes in any parameter, which is for a dispute's evidence.
const maxText = 20_000

// A schema gives the type of each parameter that an endpoint takes.
type schema map[string]reflect.Type

// takes reads a schema from one of stripe-go's parameter structs. With names, it keeps only those.
func takes[T any](names ...string) schema {
	s := schema(maps.Clone(fieldsOf(reflect.TypeFor[T](), "form")))
	if len(names) > 0 {
		maps.DeleteFunc(s, func(name string, _ reflect.Type) bool { return !slices.Contains(names, name) })
	}
	s["expand"] = reflect.TypeFor[[]string]()
	return s
}

// also admits parameters that stripe-go v76 has no field for, with any value.
func (s schema) also(names ...string) schema {
	for _, name := range names {
		s[name] = reflect.TypeFor[any]()
	}
	return s
}

// and admits a further parameter of the given type.
func (s schema) and(name string, t reflect.Type) schema {
	s[name] = t
	return s
}

// onlyExpand is the schema of a call that has no parameters of its own.
var onlyExpand = takes[struct{}]()

// decode gives form values their types. A value that is wrong stays as it was
// sent, so that the refused attempt can still be recorded in full.
func (s schema) decode(values map[string]any) (object, *sdk.Error) {
	var d decoder
	params := d.hash(nil, values, s, true)
	return params, d.err
}

type decoder struct{ err *sdk.Error }

func (d *decoder) refuse(code sdk.ErrorCode, path []string, message string, args ...any) {
	if d.err == nil {
		d.err = invalid(code, sdkform.FormatKey(path), message, args...)
	}
}

func (d *decoder) hash(path []string, values map[string]any, s schema, strict bool) map[string]any {
	decoded := maps.Clone(values)
	for _, name := range slices.Sorted(maps.Keys(values)) {
		path := append(slices.Clip(path), name)
		switch {
		case s[name] != nil:
			decoded[name] = d.value(path, values[name], s[name])
		case strict && name != "enhanced_evidence":
			d.refuse(sdk.ErrorCodeParameterUnknown, path, "Received unknown parameter: %.255s", sdkform.FormatKey(path))
		}
	}
	return decoded
}

func (d *decoder) value(path []string, value any, t reflect.Type) any {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	nested, isHash := value.(map[string]any)
	switch {
	case t.Kind() == reflect.Interface:
		return value
	case !isHash:
		return d.scalar(path, value.(string), t)
	case t.Kind() == reflect.Struct:
		// Stripe adds to most nested hashes with every version, so only these are held to v76's keys.
		strict := t == reflect.TypeFor[sdk.DisputeEvidenceParams]() || t == reflect.TypeFor[sdk.RangeQueryParams]()
		return d.hash(path, nested, fieldsOf(t, "form"), strict)
	case t.Kind() == reflect.Map:
		d.checkMetadata(path, nested)
	case t.Kind() == reflect.Slice:
		return d.list(path, nested, t.Elem())
	default:
		d.refuse("", path, "Invalid value for %s: it cannot be a hash or an array", sdkform.FormatKey(path))
	}
	return value
}

func (d *decoder) list(path []string, nested map[string]any, t reflect.Type) any {
	items, ok := form.List(nested)
	if !ok {
		d.refuse("", path, "Invalid array")
		return nested
	}
	for i, item := range items {
		items[i] = d.value(append(slices.Clip(path), strconv.Itoa(i)), item, t)
	}
	return items
}

func (d *decoder) scalar(path []string, text string, t reflect.Type) any {
	name := path[len(path)-1]
	switch {
	case utf8.RuneCountInString(text) > maxText:
		d.refuse("", path, "Invalid string: %.40s…; must be at most %d characters", text, maxText)
	case text == "" && slices.Contains([]string{"amount", "balance", "charge", "currency", "customer", "payment_intent"}, name):
		d.refuse(sdk.ErrorCodeParameterInvalidEmpty, path, "You passed an empty string for '%s', which cannot be unset.", name)
	case text == "", text == "now" && t.Kind() == reflect.Int64 && name == "trial_end":
	case name == "billing_cycle_anchor" && (text == "now" || text == "unchanged"):
	case name == "currency":
		return strings.ToLower(text)
	case t.Kind() == reflect.Int64 && name == "cancel_at" && strings.HasSuffix(text, "_period_end"):
	case t.Kind() == reflect.Int64, t == reflect.TypeFor[sdk.RangeQueryParams]():
		if n, err := strconv.ParseInt(text, 10, 64); err == nil && -maxAmount <= n && n <= maxAmount {
			return number(n)
		}
		d.refuse(sdk.ErrorCodeParameterInvalidInteger, path, "Invalid integer: %.255s", text)
	case t.Kind() == reflect.Bool:
		if lower := strings.ToLower(text); lower == "true" || lower == "false" {
			return lower == "true"
		}
		d.refuse("", path, "Invalid boolean: %.255s", text)
	case t.Kind() == reflect.Slice:
		d.refuse("", path, "Invalid array")
	case t.Kind() == reflect.Struct, t.Kind() == reflect.Map:
		d.refuse("", path, "Invalid object")
	}
	return text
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

func required(names ...string) check {
	return func(params object) *sdk.Error {
		for _, name := range names {
			if !params.has(name) {
				return missing(name)
			}
		}
		return nil
	}
}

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

func oneOf[T ~string](name string, allowed ...T) check {
	return func(params object) *sdk.Error {
		if params.has(name) && !slices.Contains(allowed, T(params.text(name))) {
			return invalid("", name, "Invalid %s: must be one of %v", name, allowed)
		}
		return nil
	}
}
