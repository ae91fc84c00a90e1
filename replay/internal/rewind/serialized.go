package rewind

import (
	"context"
	"encoding/json"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/replaydiff/replaydiff/internal/text"
	"github.com/replaydiff/replaydiff/replay/internal/catalog"
)

const yamlStart = "---"

// serialize returns the text of a list or a mapping that the application keeps in a text column.
// The trail does not say in which format, so today's text is the model.
func (r *auditReader) serialize(ctx context.Context, c *change, column *catalog.Column) (any, error) {
	value := c.old[column.Name]
	model, err := r.today(ctx, c, "t."+catalog.Quote(column.Name))
	if err == nil && model == nil {
		if reflect.ValueOf(value).Len() == 0 && !column.NotNull { // Rails stores an empty one as null
			return nil, nil
		}
		model, err = r.sample(ctx, c.table, column, "<> ''")
	}
	switch {
	case err != nil:
		return nil, err
	case model != nil && reflect.DeepEqual(deserialized(*model), value):
		return *model, nil
	case model != nil && json.Valid([]byte(*model)):
		return encodeJSON(value)
	case model == nil || !strings.HasPrefix(*model, yamlStart):
		return nil, loss("no row shows in which format the column holds lists and mappings")
	}
	if text, err := encodeYAML(c.ownYAML(column.Name)); err == nil && reflect.DeepEqual(deserialized(text), value) {
		return text, nil
	}
	var w yamlWriter
	node := w.node(value, parseNode(*model))
	if w.guessed {
		r.markInexact(c.table)
		r.warn("rewind.changes: the trail does not tell Ruby's symbols from strings in %s.%s, so its old YAML may spell some otherwise.",
			c.table.Name(), column.Name)
	}
	return encodeYAML(node)
}

// deserialized returns what a text of YAML or JSON holds, and any other value as it is.
func deserialized(value any) any {
	text, _ := value.(string)
	if strings.HasPrefix(text, yamlStart) {
		return (&yamlReader{budget: len(text) + maxAliased}).value(parseNode(text))
	}
	if json.Valid([]byte(text)) && isStructure(parsePython(text)) {
		return parsePython(text)
	}
	return value
}

// parseNode returns an empty node for a text that is not YAML.
func parseNode(text string) *yaml.Node {
	var document yaml.Node
	if yaml.Unmarshal([]byte(text), &document) != nil || len(document.Content) == 0 {
		return new(yaml.Node)
	}
	return document.Content[0]
}

// ownYAML returns a column's old value as a trail in YAML spells it, or an empty node.
func (c *change) ownYAML(name string) *yaml.Node {
	var text string
	if json.Unmarshal(c.Old, &text) != nil || !strings.HasPrefix(text, yamlStart) {
		return new(yaml.Node)
	}
	_, node := member(parseNode(text), name)
	if c.Pairs && c.op == updated && len(node.Content) == 2 {
		return node.Content[0]
	}
	return node
}

// member returns a nil key and an empty value if the mapping lacks the name.
func member(mapping *yaml.Node, name string) (key, value *yaml.Node) {
	for i := 0; mapping.Kind == yaml.MappingNode && i+1 < len(mapping.Content); i += 2 {
		if keyName(mapping.Content[i]) == name {
			return mapping.Content[i], mapping.Content[i+1]
		}
	}
	return nil, new(yaml.Node)
}

// encodeYAML lays a document out as Ruby does.
func encodeYAML(node *yaml.Node) (string, error) {
	var text strings.Builder
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	encoder.CompactSeqIndent()
	err := encoder.Encode(node)
	if len(node.Content) == 0 || strings.HasPrefix(text.String(), "!") {
		return yamlStart + " " + text.String(), err
	}
	return yamlStart + "\n" + text.String(), err
}

// A yamlWriter spells a value after a model: with its tags, its symbols and its order of keys.
type yamlWriter struct{ guessed bool }

// plainText matches strings that no dialect takes for anything else, but for the words that the encoder quotes itself.
var plainText = text.LazyRegexp(`^\pL[\pL\pN _@./-]*$`)

func (w *yamlWriter) node(value any, model *yaml.Node) *yaml.Node {
	switch value := value.(type) {
	case map[string]any:
		return w.mapping(value, model)
	case []any:
		list, itemModel := &yaml.Node{Kind: yaml.SequenceNode}, new(yaml.Node)
		if model.Kind == yaml.SequenceNode && len(model.Content) > 0 {
			itemModel = model.Content[0]
		}
		for _, item := range value {
			list.Content = append(list.Content, w.node(item, itemModel))
		}
		return list
	case string:
		w.guessed = w.guessed || model.Style&yaml.TaggedStyle != 0 || model.Tag == "!!timestamp"
		if isSymbol(model) && plainText().MatchString(value) {
			return &yaml.Node{Kind: yaml.ScalarNode, Value: ":" + value}
		}
		return stringNode(value)
	case nil:
		return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!null"}
	}
	text, err := encodeJSON(value)
	w.guessed = w.guessed || err != nil
	return &yaml.Node{Kind: yaml.ScalarNode, Value: text}
}

func stringNode(text string) *yaml.Node {
	node := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: text}
	if !plainText().MatchString(text) || slices.Contains([]string{"y", "n", "yes", "no", "on", "off"}, strings.ToLower(text)) {
		node.Style = yaml.SingleQuotedStyle
	}
	return node
}

func (w *yamlWriter) mapping(fields map[string]any, model *yaml.Node) *yaml.Node {
	node, order := &yaml.Node{Kind: yaml.MappingNode}, []string{}
	symbols := false
	for i := 0; model.Kind == yaml.MappingNode && i < len(model.Content); i += 2 {
		node.Tag, symbols = model.Tag, isSymbol(model.Content[i])
		order = append(order, keyName(model.Content[i]))
	}
	order = slices.DeleteFunc(order, func(name string) bool { _, held := fields[name]; return !held })
	for _, name := range names(fields) {
		if !slices.Contains(order, name) {
			order = append(order, name)
		}
	}
	for _, name := range order {
		key, valueModel := member(model, name)
		if key == nil {
			w.guessed, key = true, stringNode(name)
			if symbols && plainText().MatchString(name) {
				key = &yaml.Node{Kind: yaml.ScalarNode, Value: ":" + name}
			}
		}
		node.Content = append(node.Content, key, w.node(fields[name], valueModel))
	}
	return node
}
