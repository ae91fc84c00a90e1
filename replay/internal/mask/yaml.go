package mask

import (
	"encoding/base64"
	"errors"
	"io"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

// parseYAML reads a mapping or a list as Rails writes it. It returns nil for any other text.
func parseYAML(text string) (root *node, render func() string) {
	var document yaml.Node
	decoder := yaml.NewDecoder(strings.NewReader(text))
	if !strings.HasPrefix(text, "---") || decoder.Decode(&document) != nil || !errors.Is(decoder.Decode(new(yaml.Node)), io.EOF) {
		return nil, nil
	}
	// Comments betray a message that begins with a line of dashes.
	if len(document.Content) != 1 || document.Content[0].Kind == yaml.ScalarNode || hasComment(&document) {
		return nil, nil
	}
	changed := false
	return yamlNode(document.Content[0], &changed), func() string {
		if !changed {
			return text
		}
		out, err := yaml.Marshal(&document)
		if err != nil {
			return "--- {}\n" // better lost than left unmasked
		}
		return "---\n" + string(out)
	}
}

func hasComment(n *yaml.Node) bool {
	found := n.HeadComment+n.LineComment+n.FootComment != ""
	for _, child := range n.Content {
		found = found || hasComment(child)
	}
	return found
}

func yamlNode(stored *yaml.Node, changed *bool) *node {
	n := &node{}
	for i, child := range stored.Content {
		if stored.Kind == yaml.MappingNode && i%2 == 0 {
			n.keys = append(n.keys, yamlNode(child, changed))
		} else {
			n.values = append(n.values, yamlNode(child, changed))
		}
	}
	if stored.Kind != yaml.ScalarNode {
		return n
	}
	n.text, n.isText, n.isNumber = stored.Value, stored.ShortTag() == "!!str", stored.ShortTag() == "!!int"
	if strings.HasSuffix(stored.Tag, "binary") { // how Ruby writes a string that it read as bytes
		bytes, err := base64.StdEncoding.DecodeString(strings.Join(strings.Fields(stored.Value), ""))
		n.text, n.isText = string(bytes), err == nil && utf8.Valid(bytes)
	} else if strings.HasPrefix(stored.Tag, "!ruby/string") {
		n.isText = true
	}
	n.set = func(text *string) {
		*changed = true
		if stored.Tag, stored.Value, stored.Style = "!!null", "null", 0; n.staysNumber(text) {
			stored.Tag, stored.Value = "!!int", *text
		} else if text != nil {
			stored.Tag, stored.Value, stored.Style = "!!str", *text, yaml.DoubleQuotedStyle
		}
	}
	return n
}
