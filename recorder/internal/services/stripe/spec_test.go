package stripe

import (
	"bytes"
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/replaydiff/replaydiff/internal/testenv/needs"
	"github.com/replaydiff/replaydiff/recorder/internal/services/stripe/spec"
)

var updateFacts = flag.Bool("update", false, "rewrite spec/facts.json")

// mockReleases carry the descriptions of 2022-11-15, 2025-03-31.basil and 2026-08-26.dahlia.
var mockReleases = []string{"v0.162.0", "v0.194.0", "v0.203.0"}

// A description is as much of an OpenAPI document as the facts come from.
type description struct {
	Info       struct{ Version string }
	Paths      map[string]map[string]operation
	Components struct{ Schemas map[string]*jsonSchema }
}

type operation struct {
	Parameters []struct {
		In, Name string
		Required bool
		Schema   *jsonSchema
	}
	RequestBody struct {
		Content map[string]struct{ Schema *jsonSchema }
	}
}

type jsonSchema struct {
	Ref                  string `json:"$ref"`
	Resource             string `json:"x-resourceId"`
	OpenEnum             bool   `json:"x-stripeBypassValidation"`
	Type                 string
	Nullable             bool
	MaxLength            int
	Enum                 []any
	Required             []string
	AnyOf                []*jsonSchema
	Items                *jsonSchema
	Properties           map[string]*jsonSchema
	AdditionalProperties json.RawMessage
}

var loadDescriptions = sync.OnceValues(func() (all []*description, err error) {
	for _, release := range mockReleases {
		download := exec.Command("go", "mod", "download", "-json", "github.com/stripe/stripe-mock@"+release)
		download.Dir = os.TempDir() // outside our module, whose go.sum it would add to
		output, err := download.Output()
		if err != nil {
			return nil, fmt.Errorf("%w: %s", err, output)
		}
		var d description
		text := must(os.ReadFile(filepath.Join(object(fields(string(output))).text("Dir"), "embedded/openapi/spec3.json")))
		all = append(all, must(&d, json.Unmarshal(text, &d)))
	}
	return all, nil
})

// descriptions are oldest first.
func descriptions(t *testing.T) []*description {
	needs.Time(t)
	all, err := loadDescriptions()
	if err != nil && *updateFacts {
		t.Fatal(err)
	} else if err != nil {
		t.Skip("Stripe's descriptions cannot be had: ", err)
	}
	return all
}

var pathID = regexp.MustCompile(`\{\w+\}`)

// parameters joins a route's query and body. It is nil if the version lacks the route.
func (d *description) parameters(pattern string) *jsonSchema {
	method, wanted, _ := strings.Cut(pattern, " ")
	for path, operations := range d.Paths {
		op, ok := operations[strings.ToLower(method)]
		if !ok || pathID.ReplaceAllString(path, "{id}") != wanted {
			continue
		}
		all := &jsonSchema{Type: "object", Properties: map[string]*jsonSchema{"expand": {Type: "array", Items: &jsonSchema{Type: "string"}}}}
		for _, body := range op.RequestBody.Content {
			maps.Copy(all.Properties, body.Schema.Properties)
			all.Required = slices.Clone(body.Schema.Required)
		}
		for _, p := range op.Parameters {
			if p.In == "query" {
				if all.Properties[p.Name] = p.Schema; p.Required {
					all.Required = append(all.Required, p.Name)
				}
			}
		}
		return all
	}
	return nil
}

var typeLetters = map[string]string{
	"string": spec.Text, "integer": spec.Integer, "number": spec.Number, "boolean": spec.Boolean, "array": spec.Array, "object": spec.Opaque,
}

// value boils a schema down, and lists no fields below the given depth.
func (d *description) value(s *jsonSchema, depth int) *spec.Value {
	v := &spec.Value{Types: typeLetters[s.Type]}
	name := strings.TrimPrefix(s.Ref, "#/components/schemas/")
	switch target := d.Components.Schemas[name]; {
	case strings.HasPrefix(name, "deleted_"):
	case target != nil && (target.Resource != "" || target.Properties["id"] != nil && target.Properties["object"] != nil):
		v.Types, v.Object = spec.Opaque, name
	case target != nil:
		v = d.value(target, depth)
	case s.Items != nil:
		v.Item = d.value(s.Items, depth)
	case len(s.Properties) > 0 && depth > 0:
		v.Types, v.Fields = spec.Hash, d.fields(s, depth-1)
	case bytes.HasPrefix(s.AdditionalProperties, []byte("{")):
		var item jsonSchema
		v.Types, v.Item = spec.Map, d.value(must(&item, json.Unmarshal(s.AdditionalProperties, &item)), depth)
	// A long open list, as of payment method types, grows with each version.
	case s.Type == "string" && s.Enum != nil && (!s.OpenEnum || len(s.Enum) < 15):
		v.Types = ""
		for _, word := range s.Enum {
			v.Enum = union(v.Enum, strings.Fields(word.(string)))
		}
	case s.MaxLength < 5000:
		v.Max = s.MaxLength
	}
	for _, alternative := range s.AnyOf {
		v = merged(v, d.value(alternative, depth), "", false)
	}
	if s.Nullable {
		v.Types += spec.Null
	}
	return v
}

func (d *description) fields(s *jsonSchema, depth int) map[string]*spec.Value {
	all := map[string]*spec.Value{}
	for name, property := range s.Properties {
		all[name] = d.value(property, depth)
		if unlisted.MatchString(name) {
			all[name] = d.value(property, 0)
		}
		if slices.Contains(s.Required, name) {
			all[name].Types += spec.Needed
		}
	}
	return all
}

// unlisted are the hashes with a part for each means of payment, which would be most of the table.
var unlisted = regexp.MustCompile(`^(payment_method_(data|options|details)|destination_details|next_action|last_\w+_error|` +
	`payment_details|amount_details|enhanced_evidence|schedule_details)$`)

func union(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}

// merged allows what either does. With a version, b is that version's, and what it lacks has been removed.
func merged(a, b *spec.Value, version string, reply bool) *spec.Value {
	switch {
	case a == nil:
		return b
	case b == nil:
		a.Until = cmp.Or(a.Until, version)
		return a
	}
	types := strings.Join(union(strings.Split(a.Types, ""), strings.Split(b.Types, "")), "")
	if !a.Is(spec.Needed) || !b.Is(spec.Needed) {
		types = strings.ReplaceAll(types, spec.Needed, "")
	}
	v := &spec.Value{Types: types, Enum: union(a.Enum, b.Enum), Object: cmp.Or(b.Object, a.Object), Max: max(a.Max, b.Max), Fields: a.Fields}
	if a.Object != "" && b.Object != "" && a.Object != b.Object {
		v.Object = "any"
	}
	if version != "" && min(a.Max, b.Max) == 0 {
		v.Max = 0
	}
	if v.Item = cmp.Or(a.Item, b.Item); a.Item != nil && b.Item != nil {
		v.Item = merged(a.Item, b.Item, version, reply)
	}
	if a.Fields == nil || b.Fields == nil {
		if a.Fields == nil {
			v.Fields = b.Fields
		}
		return v
	}
	for _, name := range union(slices.Collect(maps.Keys(a.Fields)), slices.Collect(maps.Keys(b.Fields))) {
		// A reply has a field in each version that knows it. A request of one version need not have what another demands.
		inBoth := a.Fields[name] != nil && b.Fields[name] != nil
		if v.Fields[name] = merged(a.Fields[name], b.Fields[name], version, reply); !inBoth && !reply {
			v.Fields[name].Types = strings.ReplaceAll(v.Fields[name].Types, spec.Needed, "")
		}
	}
	return v
}

// correct adds what happened between the descriptions' versions, from stripe-go v76 and stripe-node's changelog.
func correct(facts map[string]*spec.Value) {
	for _, name := range []string{"discount", "promotion_code"} {
		facts[name].Fields["coupon"].Until = "2025-09-30"
	}
	facts["POST /v1/customers/{id}"].Fields["validate"] = &spec.Value{Types: spec.Boolean}
	facts["POST /v1/customers"].Fields["validate"] = &spec.Value{Types: spec.Boolean}
	if preview := facts["POST /v1/invoices/create_preview"]; preview != nil {
		preview.Fields["coupon"] = &spec.Value{Types: spec.Text, Until: "2025-03-31"}
		for _, name := range []string{"subscription_details", "schedule_details", "preview_mode", "issuer", "on_behalf_of"} {
			facts["GET /v1/invoices/upcoming"].Fields[name] = preview.Fields[name]
			facts["GET /v1/invoices/upcoming/lines"].Fields[name] = preview.Fields[name]
		}
	}
}

// embeddedKinds are served only within other objects.
var embeddedKinds = []string{"credit_note_line_item", "plan"}

func TestFactsAreCurrent(t *testing.T) {
	facts := map[string]*spec.Value{}
	for _, d := range descriptions(t) {
		add := func(name string, s *jsonSchema, depth int) {
			var v *spec.Value
			if s != nil {
				v = d.value(s, depth)
			}
			facts[name] = merged(facts[name], v, d.Info.Version[:len("2006-01-02")], !strings.Contains(name, " "))
		}
		for _, r := range routes {
			add(r.pattern, d.parameters(r.pattern), 4)
		}
		names := embeddedKinds
		for k := range kinds {
			names = union(names, []string{string(k)})
		}
		for _, name := range names {
			add(name, d.Components.Schemas[name], map[bool]int{true: 1, false: 3}[name == string(paymentMethods)])
		}
	}
	correct(facts)
	var lines []string
	for _, name := range slices.Sorted(maps.Keys(facts)) {
		if facts[name] == nil {
			t.Fatalf("Stripe describes no %s", name)
		}
		lines = append(lines, fmt.Sprintf("%q: %s", name, must(json.Marshal(facts[name]))))
	}
	want := "{\n" + strings.Join(lines, ",\n") + "\n}\n"
	if *updateFacts {
		must(0, os.WriteFile("spec/facts.json", []byte(want), 0o600))
	}
	if string(must(os.ReadFile("spec/facts.json"))) != want {
		t.Error("spec/facts.json is out of date: run go generate")
	}
}
