// Package spec holds what Stripe's OpenAPI descriptions say of the routes and objects that we serve: names, types and
// allowed values. Run go generate in the parent folder after adding a route or a kind.
package spec

import (
	_ "embed"
	"encoding/json"
	"strings"
	"sync"
)

//go:embed facts.json
var factsJSON []byte

// The letters of [Value.Types].
const (
	Text    = "s"
	Integer = "i"
	Number  = "n"
	Boolean = "b"
	Array   = "a" // of Item
	Hash    = "h" // with Fields
	Map     = "m" // from any key to Item
	Opaque  = "o" // a hash whose fields are not listed
	Null    = "?"
	Needed  = "!" // the enclosing hash must have the value
)

// A Value is a parameter, a field, or a whole request or object, over all versions of the API. A nil one allows nothing.
type Value struct {
	Types  string            `json:"t,omitempty"`
	Enum   []string          `json:"enum,omitempty"`
	Fields map[string]*Value `json:"f,omitempty"`
	Item   *Value            `json:"item,omitempty"`
	// Object is the kind of object that the value is, or expands to.
	Object string `json:"object,omitempty"`
	// Max is the most characters of a text, if that is less than usual.
	Max int `json:"max,omitempty"`
	// Until is the first version that lacks the value.
	Until string `json:"until,omitempty"`
}

type plainValue Value

// UnmarshalJSON also reads a value that is written as its types alone.
func (v *Value) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		return json.Unmarshal(data, &v.Types)
	}
	return json.Unmarshal(data, (*plainValue)(v))
}

// MarshalJSON writes only the types, if there is no more to say.
func (v *Value) MarshalJSON() ([]byte, error) {
	if v.Enum == nil && v.Fields == nil && v.Item == nil && v.Object == "" && v.Max == 0 && v.Until == "" {
		return json.Marshal(v.Types)
	}
	return json.Marshal((*plainValue)(v))
}

// Is reports whether the value has any of the letters.
func (v *Value) Is(letters string) bool { return v != nil && strings.ContainsAny(v.Types, letters) }

// In reports whether a version has the value. Stripe adds to old versions too, so only removal counts.
// A caller that names no version has its account's, which could be any.
func (v *Value) In(version string) bool { return v != nil && (v.Until == "" || version < v.Until) }

// Field returns nil for a field that no version has.
func (v *Value) Field(name string) *Value {
	if v == nil {
		return nil
	}
	return v.Fields[name]
}

var facts = sync.OnceValue(func() (table map[string]*Value) {
	if err := json.Unmarshal(factsJSON, &table); err != nil {
		panic("spec: facts.json: " + err.Error())
	}
	return table
})

// Of returns the parameters of a route such as "POST /v1/refunds/{id}", or the fields of a kind such as "refund".
func Of(name string) *Value { return facts()[name] }
