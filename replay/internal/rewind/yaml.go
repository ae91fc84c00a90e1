package rewind

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/replaydiff/replaydiff/internal/text"
	"github.com/replaydiff/replaydiff/recorder"
)

// parseYAML reads a row as Rails serializes it. Scalars stay text where they can,
// for Postgres to read by the column's type.
func parseYAML(text string) (recorder.Fields, error) {
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(text), &document); err != nil {
		return nil, err
	}
	if len(document.Content) == 0 {
		return nil, nil
	}
	reader := yamlReader{budget: len(text) + maxAliased}
	fields, ok := reader.value(document.Content[0]).(map[string]any)
	if reader.budget < 0 {
		return nil, errors.New("its aliases expand without end")
	}
	if !ok {
		return nil, errors.New("it is not a mapping of columns")
	}
	return fields, nil
}

// maxAliased is how many values aliases may add to a row.
const maxAliased = 10_000

type yamlReader struct{ budget int }

func (r *yamlReader) value(node *yaml.Node) any {
	if r.budget--; r.budget < 0 {
		return nil
	}
	switch node.Kind {
	case yaml.AliasNode:
		return r.value(node.Alias)
	case yaml.MappingNode:
		return r.mapping(node)
	case yaml.SequenceNode:
		items := make([]any, len(node.Content))
		for i, item := range node.Content {
			items[i] = r.value(item)
		}
		return items
	}
	return scalar(node)
}

func (r *yamlReader) mapping(node *yaml.Node) any {
	fields := map[string]any{}
	for i := 0; i+1 < len(node.Content); i += 2 {
		fields[keyName(node.Content[i])] = r.value(node.Content[i+1])
	}
	switch node.Tag {
	case "!ruby/object:ActiveSupport::TimeWithZone":
		return fields["utc"]
	case "!ruby/object:ActiveRecord::Type::Time::Value":
		return fields["delegate_dc_obj"]
	case "!ruby/object:ActiveModel::Type::Binary::Data":
		return fields["value"]
	case "!ruby/range":
		return rubyRange{fields["begin"], fields["end"], fields["excl"] == true}
	}
	return fields
}

// isSymbol tells Ruby's :k from the string ":k", which is quoted.
func isSymbol(node *yaml.Node) bool { return node.Style == 0 && strings.HasPrefix(node.Value, ":") }

func keyName(node *yaml.Node) string {
	if isSymbol(node) {
		return node.Value[1:]
	}
	return node.Value
}

// rubyNumber leaves out what only other dialects take for a number, and Ruby does not quote, such as 1e3.
var rubyNumber = text.LazyRegexp(`^-?(0|[1-9]\d*)(\.\d+([eE][-+]\d+)?)?$`)

func scalar(node *yaml.Node) any {
	switch node.ShortTag() {
	case "!!null":
		return nil
	case "!!bool":
		return strings.EqualFold(node.Value, "true")
	case "!!int", "!!float":
		if rubyNumber().MatchString(node.Value) {
			return json.Number(node.Value)
		}
	case "!binary", "!!binary":
		if data, err := base64.StdEncoding.DecodeString(node.Value); err == nil {
			return data
		}
	case "!ruby/object:BigDecimal": // "18:0.47e2": the precision, then the number
		_, number, _ := strings.Cut(node.Value, ":")
		return number
	}
	return node.Value
}
