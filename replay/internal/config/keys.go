package config

import (
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"cmp"

	"github.com/agnivade/levenshtein"
	"go.yaml.in/yaml/v3"
)

// An entry is one key of a mapping, with its value.
type entry struct {
	key, value *yaml.Node
	// inBraces means that the mapping is written {like: this}.
	inBraces bool
}

// entries lists a mapping's own keys, then those that << brings in and that it lacks.
func (d *decoder) entries(n *yaml.Node, at spot) []entry {
	var own, merged []entry
	lines := map[string]int{}
	for pair := range slices.Chunk(n.Content, 2) {
		key := d.follow(pair[0], at)
		if key == nil {
			return nil
		}
		e := entry{key, pair[1], n.Style&yaml.FlowStyle != 0}
		place := Place{File: d.Name, Line: key.Line, Path: at.path}
		switch {
		case key.Kind != yaml.ScalarNode:
			d.Add(place, "a key is %s.\nWrite it as text, in quotes", describe(key))
		case key.ShortTag() == "!!merge":
			merged = append(merged, d.merge(e.value, at)...)
		case lines[key.Value] > 0:
			d.Add(place, "the key %q is already on line %d.\nJoin the two, or remove one", key.Value, lines[key.Value])
		case e.isStray():
			d.Add(place, "%q has no value: inside { }, a comma ends a value and a colon needs a space after it.\n"+
				"Write key: value, with quotes round text that holds a comma", nameIn(key))
			d.Explain(at.key(key.Value).path)
		default:
			lines[key.Value] = key.Line
			own = append(own, e)
		}
	}
	for _, e := range merged {
		if lines[e.key.Value] == 0 {
			lines[e.key.Value] = e.key.Line
			own = append(own, e)
		}
	}
	return own
}

// isStray spots the b of {key: a, b}, which YAML reads as a key with no value.
func (e entry) isStray() bool { return e.inBraces && isNull(e.value) && e.value.Value == "" }

// merge lists the keys that the value of a << brings in.
func (d *decoder) merge(n *yaml.Node, at spot) []entry {
	at.depth++
	if n = d.follow(n, at); n == nil {
		return nil
	}
	switch n.Kind {
	case yaml.MappingNode:
		return d.entries(n, at)
	case yaml.SequenceNode:
		var all []entry
		for _, item := range n.Content {
			all = append(all, d.merge(item, at)...)
		}
		return all
	}
	d.Add(Place{File: d.Name, Line: n.Line, Path: at.path}, "<< needs keys to merge.\nGive it an alias, as in <<: *name")
	return nil
}

// A field is where the value of a key goes.
type field struct {
	reflect.Type
	later bool
	in    func(parent reflect.Value) reflect.Value
}

// listedAfter places a service's key among the others in messages. The default is last.
var listedAfter = map[string]string{"stripe": "role", "models": "network"}

// keysOf returns in order the keys of a struct and of the services' sections within it, and the field of each.
func (d *decoder) keysOf(t reflect.Type, at spot) (keys []string, fields map[string]field) {
	fields = map[string]field{}
	for f := range t.Fields() {
		if key, _, _ := strings.Cut(f.Tag.Get("yaml"), ","); key != "" && key != "-" {
			keys = append(keys, key)
			fields[key] = field{f.Type, f.Tag.Get("expand") == "later", func(parent reflect.Value) reflect.Value { return parent.FieldByIndex(f.Index) }}
		}
	}
	for _, section := range d.sections {
		path := section.Key()
		if key := path[strings.LastIndex(path, ".")+1:]; key != "" && at.key(key).path == path {
			value := reflect.ValueOf(section).Elem()
			keys = slices.Insert(keys, cmp.Or(slices.Index(keys, listedAfter[path])+1, len(keys)), key)
			fields[key] = field{value.Type(), false, func(reflect.Value) reflect.Value { return value }}
		}
	}
	return keys, fields
}

var afterName = regexp.MustCompile(`(?s)[:=].*`)

// nameIn leaves out the rest of a mistyped key such as url:postgres://…, which may be a secret.
func nameIn(key *yaml.Node) string { return afterName.ReplaceAllString(key.Value, "…") }

func (d *decoder) unknownKey(e entry, known []string, at spot) {
	name := nameIn(e.key)
	distance := func(key string) int { return levenshtein.ComputeDistance(strings.ToLower(name), key) }
	nearest := slices.MinFunc(known, func(a, b string) int { return distance(a) - distance(b) })

	remedy := fmt.Sprintf("The nearest known key is %q; the keys here are %s", nearest, strings.Join(known, ", "))
	if homes := d.homesOf(name, reflect.TypeFor[Config](), spot{}); len(homes) > 0 && distance(nearest) > 1 {
		remedy = fmt.Sprintf("Check its indentation: it belongs at %s. %s", strings.Join(homes, " or "), remedy)
		d.Explain(homes...)
	} else if distance(nearest) <= 2 {
		remedy = fmt.Sprintf("Did you mean %q?", nearest)
		d.Explain(at.key(nearest).path)
	}
	d.Add(Place{File: d.Name, Line: e.key.Line, Path: at.path}, "unknown key %q.\n%s", name, remedy)
}

// homesOf lists the paths within t at which name is a key.
func (d *decoder) homesOf(name string, t reflect.Type, at spot) (homes []string) {
	switch t.Kind() {
	case reflect.Slice:
		return d.homesOf(name, t.Elem(), spot{path: at.path + "[…]"})
	case reflect.Map:
		return d.homesOf(name, t.Elem(), at.key("NAME"))
	case reflect.Struct:
		keys, fields := d.keysOf(t, at)
		for _, key := range keys {
			if key == name {
				homes = append(homes, at.key(key).path)
			}
			homes = append(homes, d.homesOf(name, fields[key].Type, at.key(key))...)
		}
	}
	return homes
}
