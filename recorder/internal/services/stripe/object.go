package stripe

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"strconv"
	"strings"
	"time"
)

// An object is a Stripe object, or a call's parameters, in JSON's shape.
// Nested values are shared between copies, so they are replaced and never changed.
type object map[string]any

// These keys are for our own use. No key with a leading underscore is served.
const (
	keyCreated      = "_created"        // the moment of creation, finer than Stripe's seconds
	keyMadeUpIntent = "_made_up_intent" // the history names no payment intent for this charge
	keyMayTransfer  = "_may_transfer"   // the charge's query has no column that would show a transfer
	keyOrder        = "_order"          // the id by which an object is sorted, if that is not its own
	keySubscription = "_subscription"   // the one whose invoice a charge pays
)

func (o object) id() string { return o.text("id") }

func (o object) has(key string) bool { return o[key] != nil && o[key] != "" }

func (o object) flag(key string) bool { return o[key] == true }

func (o object) text(key string) string {
	switch value := o[key].(type) {
	case nil:
		return ""
	case string:
		return value
	case json.Number:
		return string(value)
	default:
		return fmt.Sprint(value)
	}
}

func (o object) number(key string) int64 {
	n, _ := strconv.ParseInt(o.text(key), 10, 64) // parameters and columns were checked on the way in
	return n
}

func (o object) child(key string) object {
	return asObject(o[key])
}

// children returns the objects in an array, or in a list object.
func (o object) children(key string) (all []object) {
	items, isArray := asArray(o[key])
	if !isArray {
		items, _ = asArray(o.child(key)["data"])
	}
	for _, item := range items {
		if child := asObject(item); child != nil {
			all = append(all, child)
		}
	}
	return all
}

// asObject is nil for anything but a hash.
func asObject(value any) object {
	if hash, ok := value.(map[string]any); ok {
		return hash
	}
	o, _ := value.(object)
	return o
}

// asArray returns a copy.
func asArray(value any) ([]any, bool) {
	objects, ok := value.([]object)
	items := make([]any, len(objects))
	for i, o := range objects {
		items[i] = map[string]any(o)
	}
	if given, isArray := value.([]any); isArray {
		return append(items, given...), true
	}
	return items, ok
}

// with returns a copy that has the given values.
func (o object) with(values object) object {
	merged := make(object, len(o)+len(values))
	maps.Copy(merged, o)
	maps.Copy(merged, values)
	return merged
}

// only returns those of the keys that have a value.
func (o object) only(keys ...string) object {
	picked := object{}
	for _, key := range keys {
		if o.has(key) {
			picked[key] = o[key]
		}
	}
	return picked
}

func (o object) without(keys ...string) object {
	rest := o.with(nil)
	for _, key := range keys {
		delete(rest, key)
	}
	return rest
}

// updated applies parameters as Stripe does: hashes merge, and an empty value unsets.
func (o object) updated(params object) object {
	next := o.with(nil)
	for key, value := range params {
		switch nested := params.child(key); {
		case key == "metadata" && value == "":
			next[key] = map[string]any{}
		case nested != nil:
			merged := o.child(key).updated(nested)
			maps.DeleteFunc(merged, func(_ string, value any) bool { return value == nil })
			next[key] = map[string]any(merged)
		case value == "":
			next[key] = nil
		default:
			next[key] = value
		}
	}
	return next
}

func (o object) public() object {
	served := o.with(nil)
	maps.DeleteFunc(served, func(key string, _ any) bool { return strings.HasPrefix(key, "_") })
	return served
}

func (o object) position() position {
	created, _ := o[keyCreated].(time.Time)
	return position{created, cmp.Or(o.text(keyOrder), o.id())}
}

// A position is an object's place in lists.
type position struct {
	created time.Time
	id      string
}

func (p position) compare(q position) int {
	return cmp.Or(p.created.Compare(q.created), cmp.Compare(p.id, q.id))
}

func number(n int64) json.Number { return json.Number(strconv.FormatInt(n, 10)) }
