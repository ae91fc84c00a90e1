package stripe

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/replaydiff/replaydiff/internal/testenv/needs"
)

// servedIn gives the objects of all replies to the billing stories and to the contract, in one version, by kind.
func servedIn(t *testing.T, billing, shop *Store, version string) map[string][]object {
	found := map[string][]object{}
	var collect func(any)
	collect = func(value any) {
		items, _ := asArray(value)
		o := asObject(value)
		if o.id() == "sub_1" { // its query gives no price and no period, and none is made up
			return
		}
		if o.has("object") && !o.flag("deleted") {
			found[o.text("object")] = append(found[o.text("object")], o)
		}
		for _, inner := range append(items, slices.Collect(maps.Values(o))...) {
			collect(inner)
		}
	}
	play := func(tr trial, lines []string) {
		id := ""
		for _, line := range lines {
			_, reply := tr.call(strings.ReplaceAll(line, "$ID", id), "", "Stripe-Version", version)
			if collect(reply); reply.has("id") {
				id = reply.id()
			}
		}
	}
	for _, story := range billingStories {
		var lines []string
		for _, s := range story.steps {
			lines = append(lines, s[0])
		}
		play(open(t, billing, day(16)), lines)
	}
	for _, story := range contract {
		var lines []string
		for _, s := range story.steps {
			lines = append(lines, strings.TrimSuffix(s.line+"?"+s.body, "?"))
		}
		play(open(t, shop, day(story.day)), lines)
	}
	return found
}

func jsonType(o object, field string) string {
	value, present := o[field]
	if !present {
		return "absent"
	}
	return map[string]string{
		"<nil>": "null", "string": "string", "json.Number": "number", "bool": "boolean", "[]interface {}": "array", "map[string]interface {}": "object",
	}[fmt.Sprintf("%T", value)]
}

// types lists the JSON types that a schema allows.
func (s *jsonSchema) types() []string {
	all := []string{strings.Replace(s.Type, "integer", "number", 1)}
	if s.Ref != "" {
		all = append(all, "object")
	}
	if s.Nullable {
		all = append(all, "null")
	}
	for _, alternative := range s.AnyOf {
		all = append(all, alternative.types()...)
	}
	return all
}

func TestObjectsAreAsStripeDescribes(t *testing.T) {
	all, billing, shop, faults := descriptions(t), billingShop(t), contractShop(t), map[string]bool{}
	for i, d := range all {
		served := servedIn(t, billing, shop, d.Info.Version)
		for k := range kinds {
			if len(served[string(k)]) == 0 && k != events && d.Components.Schemas[string(k)] != nil {
				t.Errorf("%s: no %s was served", d.Info.Version, k)
			}
		}
		for name, objects := range served {
			s := d.Components.Schemas[name]
			if s == nil {
				continue
			}
			oldest := s
			if i == len(all)-1 && all[0].Components.Schemas[name] != nil {
				oldest = all[0].Components.Schemas[name]
			}
			for _, o := range objects {
				for _, fault := range faultsOf(o, s, oldest) {
					faults[name+"."+fault] = true
				}
			}
		}
	}
	equal(t, "faults", strings.Join(slices.Sorted(maps.Keys(faults)), "\n"), "")
}

func TestObjectsAreAsInRealReplies(t *testing.T) {
	needs.Time(t)
	shapes, err := os.ReadFile(needs.Repository(t, "..", "shared", "data", "stripe", "shapes.jsonl"))
	if err != nil {
		t.Skip("the shapes of real replies are absent")
	}
	billing, shop, faults := billingShop(t), contractShop(t), map[string]bool{}
	served := map[string]map[string][]object{}
	for line := range strings.Lines(string(shapes)) {
		var shape struct {
			Version, Object string
			Fields          map[string]string
		}
		must(0, json.Unmarshal([]byte(line), &shape))
		if served[shape.Version] == nil {
			served[shape.Version] = servedIn(t, billing, shop, shape.Version)
		}
		for _, o := range served[shape.Version][shape.Object] {
			for field, types := range shape.Fields {
				if got := jsonType(o, field); !fitsRealReplies(field, got, types) {
					faults[fmt.Sprintf("%s: %s.%s is %s, not %s", shape.Version, shape.Object, field, got, types)] = true
				}
			}
		}
	}
	equal(t, "faults", strings.Join(slices.Sorted(maps.Keys(faults)), "\n"), "")
}

func fitsRealReplies(field, got, seen string) bool {
	switch {
	case strings.Contains(seen, got):
		return true
	case got == "absent":
		return false
	case got == "null": // a text or an id that the history does not give is not made up
		return strings.Contains(seen, "absent") || strings.Contains(seen, "string") && field != "currency" && field != "status" ||
			field == "canceled_at" // all intents seen in one version were canceled
	}
	// A field that was never set tells no type, and an id may have been expanded.
	return strings.HasPrefix(seen, "null") && strings.Count(seen, "|") == strings.Count(seen, "absent") ||
		got == "object" && strings.Contains(seen, "string")
}

// faultsOf checks an object against its schema, and for fields that only the oldest schema has.
func faultsOf(o object, s, oldest *jsonSchema) (faults []string) {
	for field, property := range s.Properties {
		got := jsonType(o, field)
		if !slices.Contains(property.types(), got) && (got != "absent" || slices.Contains(s.Required, field)) {
			faults = append(faults, fmt.Sprintf("%s is %s", field, got))
		}
	}
	for field := range o {
		if s.Properties[field] == nil && oldest.Properties[field] != nil {
			faults = append(faults, field+" is served, though it was removed")
		}
	}
	return faults
}
