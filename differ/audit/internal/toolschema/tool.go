// Package toolschema finds where the schemas of a model's tools leave its input unbounded.
package toolschema

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/replaydiff/replaydiff/internal/text"
)

// A Tool is a definition in any of the forms: OpenAI's two, Anthropic's or MCP's.
type Tool struct {
	Name string
	// schema is nil for a tool that has none.
	schema any
	// builtIn is the type of one of a provider's own tools, such as "bash_20250124".
	builtIn string
}

// Read takes a file that holds a list of tools, one tool, or a request or an MCP reply with such a list.
func Read(data []byte) ([]Tool, error) {
	if text.TooDeep(data) {
		return nil, errors.New("the JSON is nested over the limit of 200 deep")
	}
	var document any
	if err := json.Unmarshal([]byte(strings.TrimPrefix(string(data), "\ufeff")), &document); err != nil {
		return nil, fmt.Errorf("it is not JSON (%w)", err)
	}
	for _, wrapper := range []string{"result", "tools", "functions"} {
		if object, _ := document.(map[string]any); object[wrapper] != nil {
			document = object[wrapper]
		}
	}
	definitions, isList := document.([]any)
	if !isList {
		definitions = []any{document}
	}
	var tools []Tool
	for i, definition := range definitions {
		tool := Of(definition)
		if tool.Name == "" {
			return nil, fmt.Errorf("entry %d is not a tool, as it has no name", i+1)
		}
		tools = append(tools, tool)
	}
	return tools, nil
}

// Of reads one definition. What is no tool has no name.
func Of(definition any) Tool {
	fields, _ := definition.(map[string]any)
	sort, _ := fields["type"].(string)
	if inner, nested := fields[sort].(map[string]any); nested { // as Chat Completions has it
		fields = inner
	}
	name, _ := fields["name"].(string)
	tool := Tool{Name: cmp.Or(name, sort)}
	for _, key := range []string{"parameters", "input_schema", "inputSchema"} {
		if fields[key] != nil {
			tool.schema = fields[key]
		}
	}
	if tool.schema == nil && sort != "function" {
		tool.builtIn = cmp.Or(sort, "not given")
	}
	return tool
}

// A Gap is a place in a schema that is not bounded, or could not be checked.
type Gap struct {
	// Path is a JSON pointer into the schema, such as "#/properties/body".
	Path string
	Flaw Flaw
	// Cause says why a place is Unchecked.
	Cause string
}

// A Flaw is a sort of gap.
type Flaw int

// The flaws.
const (
	Unchecked   Flaw = iota
	OpenObject       // takes properties that it does not list
	FreeString       // has no maxLength
	NoAllowlist      // names a table, path, URL or command, and takes any
	AnyValue         // has no type
)

// Gaps checks a tool's schema at every depth. It fetches nothing.
func (t Tool) Gaps() []Gap {
	switch {
	case t.builtIn != "":
		return []Gap{{Path: "#", Cause: "it has no schema of its own (its type is " + t.builtIn + ")"}}
	case t.schema == nil: // a function with no parameters
		return nil
	}
	w := walker{document: t.schema, visited: map[string]bool{}}
	if root, ok := w.parse("#", t.schema); ok {
		w.value([]node{root}, false)
	}
	return w.gaps
}
