package toolschema

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

// maxShapes keeps a product of many anyOfs from taking for ever.
const maxShapes = 1000

// A node is a schema at its place in the document.
type node struct {
	*jsonschema.Schema
	path string
}

var pointerEscapes = strings.NewReplacer("~", "~0", "/", "~1")

func (n node) child(schema *jsonschema.Schema, keyword string, key ...any) node {
	path := n.path + "/" + keyword
	for _, k := range key {
		path += "/" + pointerEscapes.Replace(fmt.Sprint(k))
	}
	if schema == nil { // a null in a list or a map
		schema = &jsonschema.Schema{}
	}
	return node{schema, path}
}

// A shape is one way to satisfy a schema: all of its nodes apply to the value at once.
type shape []node

// shapes follows $ref and allOf, and chooses each branch of anyOf and oneOf in turn.
// A shape that rests on a reference which cannot be followed is left out, and reported.
func (w *walker) shapes(taken shape, pending []node) (all []shape) {
	if len(pending) == 0 {
		w.shaped++
		return []shape{taken}
	}
	n, pending := pending[0], slices.Clone(pending[1:])
	if slices.ContainsFunc(taken, func(other node) bool { return other.path == n.path }) { // a cycle adds nothing
		return w.shapes(taken, pending)
	}
	if ref := n.Ref + n.DynamicRef; ref != "" {
		target, ok := w.resolve(n, ref)
		if !ok {
			return nil
		}
		pending = append(pending, target)
	}
	for i, part := range n.AllOf {
		pending = append(pending, n.child(part, "allOf", i))
	}
	for _, first := range n.choices("anyOf", n.AnyOf) {
		for _, second := range n.choices("oneOf", n.OneOf) {
			if w.shaped >= maxShapes {
				w.report(Gap{Path: "#", Cause: "it has too many alternatives"})
				return all
			}
			all = append(all, w.shapes(append(slices.Clip(taken), n), slices.Concat(first, second, pending))...)
		}
	}
	return all
}

func (n node) choices(keyword string, branches []*jsonschema.Schema) (choices [][]node) {
	for i, branch := range branches {
		choices = append(choices, []node{n.child(branch, keyword, i)})
	}
	if len(choices) == 0 {
		return [][]node{nil}
	}
	return choices
}

// resolve follows a reference within the document. The library does not hand out the targets that it finds.
func (w *walker) resolve(from node, ref string) (node, bool) {
	fragment, local := strings.CutPrefix(ref, "#")
	if !local {
		w.report(Gap{Path: from.path, Cause: "its $ref leads to another document, which is never fetched"})
		return node{}, false
	}
	if unescaped, err := url.PathUnescape(fragment); err == nil {
		fragment = unescaped
	}
	var target any
	if fragment == "" || fragment[0] == '/' {
		target = atPointer(w.document, fragment)
	} else {
		target = atAnchor(w.document, fragment)
	}
	if target == nil {
		w.report(Gap{Path: from.path, Cause: "its $ref leads nowhere"})
		return node{}, false
	}
	return w.parse("#"+fragment, target)
}

func (w *walker) parse(path string, value any) (node, bool) {
	n := node{new(jsonschema.Schema), path}
	data, err := json.Marshal(value)
	if err == nil {
		err = json.Unmarshal(data, n.Schema)
	}
	if err != nil {
		w.report(Gap{Path: path, Cause: "it is no JSON Schema of draft 7 or later (" + err.Error() + ")"})
	}
	return n, err == nil
}

func atPointer(value any, pointer string) any {
	for _, step := range strings.Split(pointer, "/")[1:] {
		switch container := value.(type) {
		case map[string]any:
			value = container[strings.NewReplacer("~1", "/", "~0", "~").Replace(step)]
		case []any:
			i, err := strconv.Atoi(step)
			if err != nil || i < 0 || i >= len(container) {
				return nil
			}
			value = container[i]
		default:
			return nil
		}
	}
	return value
}

func atAnchor(value any, anchor string) any {
	inner, _ := value.([]any)
	if object, ok := value.(map[string]any); ok {
		if object["$anchor"] == anchor || object["$dynamicAnchor"] == anchor || object["$id"] == "#"+anchor {
			return object
		}
		for _, key := range slices.Sorted(maps.Keys(object)) {
			inner = append(inner, object[key])
		}
	}
	for _, v := range inner {
		if found := atAnchor(v, anchor); found != nil {
			return found
		}
	}
	return nil
}
