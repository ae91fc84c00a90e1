package toolschema

import (
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"
)

// maxPlaces bounds the walk of a schema whose references multiply.
const maxPlaces = 10_000

// A walker visits each place at which the model can put a value.
type walker struct {
	document any
	visited  map[string]bool
	// shaped counts the shapes of the place in hand.
	shaped int
	gaps   []Gap
}

func (w *walker) report(gap Gap) {
	if !slices.Contains(w.gaps, gap) {
		w.gaps = append(w.gaps, gap)
	}
}

// value checks a place to which all these nodes apply. A target is a place that names a table, a path, a URL or a command.
func (w *walker) value(nodes []node, target bool) {
	key := fmt.Sprint(target)
	for _, n := range nodes {
		key += "\x00" + n.path
	}
	if w.visited[key] {
		return
	}
	if len(w.visited) >= maxPlaces {
		w.report(Gap{Path: "#", Cause: "it is too large"})
		return
	}
	w.visited[key], w.shaped = true, 0
	for _, s := range w.shapes(nil, nodes) {
		w.shape(s, target)
	}
}

func (w *walker) shape(s shape, target bool) {
	if s.any(func(n node) bool { return n.Enum != nil || n.Const != nil || isFalse(n.Schema) }) {
		return
	}
	// With no type, keywords such as properties bound one sort of value and let every other through. Only the root is always an object.
	typed, root := s.any(func(n node) bool { return n.types() != nil }), s[0].path == "#"
	if !typed && !root {
		w.report(Gap{Path: s.place(), Flaw: AnyValue})
		return
	}
	if s.allows("object") {
		w.object(s)
	}
	if s.allows("array") && !root {
		w.array(s, target)
	}
	if s.allows("string") && !root {
		w.text(s, target)
	}
}

func (w *walker) object(s shape) {
	closed := s.any(func(n node) bool { return isFalse(n.AdditionalProperties) && len(n.PatternProperties) == 0 }) ||
		s.any(func(n node) bool { return isFalse(n.UnevaluatedProperties) }) && !s.any(takesOthers)
	if !closed {
		w.report(Gap{Path: s.place(), Flaw: OpenObject})
	}
	properties := map[string][]node{}
	for _, n := range s {
		for name, schema := range n.Properties {
			properties[name] = append(properties[name], n.child(schema, "properties", name))
		}
		if n.Then != nil || n.Else != nil || len(n.DependentSchemas) > 0 {
			if !s.any(func(n node) bool { return isFalse(n.AdditionalProperties) }) { // which no condition can widen
				w.report(Gap{Path: n.path, Cause: "its properties depend on a condition"})
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		w.value(properties[name], namesTarget(name))
	}
}

func takesOthers(n node) bool {
	return len(n.PatternProperties) > 0 || n.AdditionalProperties != nil && !isFalse(n.AdditionalProperties)
}

func (w *walker) array(s shape, target bool) {
	var rest []node
	longest := 0
	for _, n := range s {
		for keyword, tuple := range n.tuple() {
			for i, item := range tuple {
				w.value([]node{n.child(item, keyword, i)}, target)
			}
			longest = max(longest, len(tuple))
		}
		switch {
		case n.Items != nil:
			rest = append(rest, n.child(n.Items, "items"))
		case n.AdditionalItems != nil && n.ItemsArray != nil:
			rest = append(rest, n.child(n.AdditionalItems, "additionalItems"))
		case n.UnevaluatedItems != nil:
			rest = append(rest, n.child(n.UnevaluatedItems, "unevaluatedItems"))
		}
	}
	switch {
	case s.any(func(n node) bool { return n.MaxItems != nil && *n.MaxItems <= longest }):
	case rest == nil:
		w.report(Gap{Path: s.place() + "/items", Flaw: AnyValue})
	default:
		w.value(rest, target)
	}
}

func (n node) tuple() map[string][]*jsonschema.Schema {
	if n.ItemsArray != nil { // draft 7
		return map[string][]*jsonschema.Schema{"items": n.ItemsArray}
	}
	return map[string][]*jsonschema.Schema{"prefixItems": n.PrefixItems}
}

func (n node) types() []string {
	if n.Type != "" {
		return []string{n.Type}
	}
	return n.Types
}

func (s shape) any(test func(node) bool) bool { return slices.ContainsFunc(s, test) }

func (s shape) allows(sort string) bool {
	return !s.any(func(n node) bool { return n.types() != nil && !slices.Contains(n.types(), sort) })
}

// place is where a bound should be written: beside the type, if there is one.
func (s shape) place() string {
	if i := slices.IndexFunc(s, func(n node) bool { return n.types() != nil }); i >= 0 {
		return s[i].path
	}
	return s[len(s)-1].path
}

// isFalse reports whether no value fits. The library reads false as {"not": {}}.
func isFalse(schema *jsonschema.Schema) bool {
	return schema != nil && schema.Not != nil && reflect.ValueOf(*schema.Not).IsZero()
}
