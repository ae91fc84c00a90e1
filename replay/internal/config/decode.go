package config

import (
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/agnivade/levenshtein"
	"go.yaml.in/yaml/v3"

	"github.com/replaydiff/replaydiff/internal/usererr"

	"github.com/replaydiff/replaydiff/internal/conf"
)

// The limits stop aliases that contain or multiply each other.
const (
	maxDepth = 50
	maxNodes = 500_000
)

// A decoder fills structs from YAML nodes. The YAML library's own decoding cannot
// expand variables first, keep each key's line, or tell a user what to write instead.
type decoder struct {
	conf.Checker
	sections []conf.Section
	// only, when set, is the one section whose values are read. Elsewhere just the keys are checked.
	only string
	// written holds each value as the file spells it, by path.
	written map[string]string
	// order holds the keys of each map as the file lists them, by path.
	order   map[string][]string
	nodes   int
	runaway bool
}

// A spot is where a node goes in the config.
type spot struct {
	path  string
	depth int
	// later means that ${NAME}s stay as they are.
	later bool
}

func (s spot) key(name string) spot {
	if s.path != "" {
		name = s.path + "." + name
	}
	return spot{name, s.depth + 1, s.later}
}

func (s spot) item(i int) spot { return spot{fmt.Sprintf("%s[%d]", s.path, i), s.depth + 1, s.later} }

func newDecoder(file, only string) *decoder {
	checker := conf.Checker{File: conf.File{Name: file, Lines: map[string]int{}}}
	return &decoder{Checker: checker, only: only, written: map[string]string{}, order: map[string][]string{}}
}

func (d *decoder) reads(path string) bool {
	if d.only == "compare" && conf.Within(path, "safeguards.preview") { // a preview is never extra
		return true
	}
	return d.only == "" || path == "" || path == "version" || conf.Within(path, d.only)
}

// reject notes that the value at path is of no use.
func (d *decoder) reject(path, format string, args ...any) {
	if d.reads(path) {
		d.Add(d.Place(path), format, args...)
		d.Explain(path)
	}
}

// follow returns the node that an alias stands for, or nil once past the limits.
func (d *decoder) follow(n *yaml.Node, at spot) *yaml.Node {
	if d.nodes++; !d.runaway && (d.nodes > maxNodes || at.depth > maxDepth) {
		d.runaway = true
		d.Explain("")
		d.Add(Place{File: d.Name, Line: n.Line},
			"the config nests over 50 deep or has over 500,000 values.\nLook for an alias within its own anchor")
	}
	switch {
	case d.runaway:
		return nil
	case n.Kind == yaml.AliasNode:
		return n.Alias
	}
	return n
}

func (d *decoder) decode(n *yaml.Node, into reflect.Value, at spot) {
	if n = d.follow(n, at); n == nil {
		return
	}
	switch kind := into.Kind(); {
	case into.Type() == reflect.TypeFor[Query](), into.Type() == reflect.TypeFor[Grant]():
		d.scalar(n, into, at)
	case kind == reflect.Pointer:
		into.Set(reflect.New(into.Type().Elem()))
		d.decode(n, into.Elem(), at)
	case kind == reflect.Interface:
		value := reflect.New(looseTypes[n.Kind]).Elem()
		d.decode(n, value, at)
		into.Set(value)
	case kind == reflect.Struct:
		d.section(n, into, at)
	case kind == reflect.Map:
		d.dictionary(n, into, at)
	case kind == reflect.Slice:
		d.list(n, into, at)
	default:
		d.scalar(n, into, at)
	}
}

// looseTypes are what a field of type any is given.
var looseTypes = map[yaml.Kind]reflect.Type{
	yaml.ScalarNode:   reflect.TypeFor[string](),
	yaml.SequenceNode: reflect.TypeFor[[]any](),
	yaml.MappingNode:  reflect.TypeFor[map[string]any](),
}

// section fills a struct. A key with no value keeps its default.
func (d *decoder) section(n *yaml.Node, into reflect.Value, at spot) {
	keys, fields := d.keysOf(into.Type(), at)
	if n.Kind != yaml.MappingNode && !isNull(n) {
		d.reject(at.path, "expected keys with values, but found %s.\nWrite key: value; the keys here are %s",
			describe(n), strings.Join(keys, ", "))
		return
	}
	for _, e := range d.entries(n, at) {
		field, known := fields[e.key.Value]
		if named, ok := inlineMap(into.Type()); ok && !known && d.namedEntry(e, into.FieldByIndex(named.Index), keys, at) {
			continue
		}
		if !known {
			d.unknownKey(e, keys, at)
			continue
		}
		below := at.key(e.key.Value)
		below.later = below.later || field.later
		d.Lines[below.path] = e.key.Line
		if value := d.follow(e.value, below); value != nil && !isNull(value) {
			d.decode(value, field.in(into), below)
		}
	}
}

// inlineMap finds the field that takes the entries which the user names, beside a section's own keys.
func inlineMap(t reflect.Type) (reflect.StructField, bool) {
	for f := range t.Fields() {
		if f.Tag.Get("yaml") == ",inline" {
			return f, true
		}
	}
	return reflect.StructField{}, false
}

// namedEntry reports false for what looks more like a misspelling of one of the section's keys.
func (d *decoder) namedEntry(e entry, into reflect.Value, keys []string, at spot) bool {
	below := at.key(e.key.Value)
	value := d.follow(e.value, below)
	if value == nil || isNull(value) {
		return true
	}
	isNear := func(key string) bool { return levenshtein.ComputeDistance(e.key.Value, key) <= 2 }
	if nameIn(e.key) != e.key.Value || value.Kind != yaml.MappingNode && slices.ContainsFunc(keys, isNear) {
		return false
	}
	if into.IsNil() {
		into.Set(reflect.MakeMap(into.Type()))
	}
	d.Lines[below.path] = e.key.Line
	item := reflect.New(into.Type().Elem()).Elem()
	d.decode(value, item, below)
	into.SetMapIndex(reflect.ValueOf(e.key.Value), item)
	return true
}

// dictionary fills a map, whose keys are the user's own.
func (d *decoder) dictionary(n *yaml.Node, into reflect.Value, at spot) {
	if n.Kind != yaml.MappingNode && !isNull(n) {
		d.reject(at.path, "expected names with values, but found %s.\nWrite {name: value}, or one name: value a line", describe(n))
		return
	}
	into.Set(reflect.MakeMap(into.Type()))
	for _, e := range d.entries(n, at) {
		below := at.key(e.key.Value)
		d.Lines[below.path] = e.key.Line
		d.order[at.path] = append(d.order[at.path], e.key.Value)
		value := reflect.New(into.Type().Elem()).Elem()
		d.decode(e.value, value, below)
		into.SetMapIndex(reflect.ValueOf(e.key.Value), value)
	}
}

func (d *decoder) list(n *yaml.Node, into reflect.Value, at spot) {
	if n.Kind == yaml.ScalarNode && into.Type() == reflect.TypeFor[Names]() {
		n = &yaml.Node{Kind: yaml.SequenceNode, Content: []*yaml.Node{n}}
	}
	if n.Kind != yaml.SequenceNode {
		d.reject(at.path, "expected a list, but found %s.\n%s", describe(n), listRemedy(at.path))
		return
	}
	items := n.Content
	if (conf.Within(at.path, "role") || strings.Contains(at.path, ".role.")) && n.Style&yaml.FlowStyle != 0 {
		items = rejoin(items)
	}
	into.Set(reflect.MakeSlice(into.Type(), len(items), len(items)))
	for i, item := range items {
		below := at.item(i)
		d.Lines[below.path] = item.Line
		d.decode(item, into.Index(i), below)
	}
}

func listRemedy(path string) string {
	if strings.HasSuffix(path, ".command") {
		return `No shell splits the command, so list its words: [node, agent.js]. For a shell, write [sh, -c, "…"]`
	}
	return `Start each item on a line of its own with "- ", even if there is only one`
}

func (d *decoder) scalar(n *yaml.Node, into reflect.Value, at spot) {
	if !d.reads(at.path) {
		return
	}
	if n.Kind != yaml.ScalarNode {
		d.reject(at.path, "expected one value, but found %s.\n"+
			"Text that holds \": \" or starts with [ or { needs quotes, or a block under |", describe(n))
		return
	}
	d.written[at.path] = n.Value
	set := setScalar
	if strings.HasPrefix(at.path, "compare.kinds.") && into.Kind() == reflect.Float64 && !strings.HasSuffix(at.path, ".tolerance.amount") {
		set = setTolerance
	}
	if err := set(n, into, d.Place(at.path), at.later); err != nil {
		d.reject(at.path, "%v", err)
	}
}

func setScalar(n *yaml.Node, into reflect.Value, place Place, later bool) (err error) {
	text := n.Value
	if !later {
		if text, err = Expand(text, os.LookupEnv); err != nil {
			return err
		}
	}
	if err := checkWhole(n); err != nil {
		return err
	}
	value, err := parseValue(text, into.Type(), place)
	if err == nil {
		into.Set(reflect.ValueOf(value).Convert(into.Type()))
	}
	return err
}

// setTolerance takes a number, or a length of time, which it keeps as seconds.
func setTolerance(n *yaml.Node, into reflect.Value, place Place, later bool) error {
	err := setScalar(n, into, place, later)
	if err == nil || !strings.ContainsAny(n.Value, "0123456789$") {
		return err
	}
	var length time.Duration
	if setScalar(n, reflect.ValueOf(&length).Elem(), place, later) != nil {
		return usererr.New("%q is neither a number nor a length of time", n.Value).Fix("Write it like 0.5, 90s, 2h or 1d")
	}
	into.SetFloat(length.Seconds())
	return nil
}

func describe(n *yaml.Node) string {
	switch n.Kind {
	case yaml.MappingNode:
		return "keys with values"
	case yaml.SequenceNode:
		return "a list"
	}
	return "one value"
}
