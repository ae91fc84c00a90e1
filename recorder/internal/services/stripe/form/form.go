// Package form reads Stripe's form encoding, in which brackets nest:
// metadata[order]=88&expand[0]=charge&expand[]=customer.
package form

import (
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// The limits bound what one request can make us allocate.
const (
	MaxDepth = 10
	MaxIndex = 1000
	MaxPairs = 2000
)

// Parse returns the parameters as a tree whose values are string or map[string]any.
// A list is a map from index to item, since only a schema can tell expand[0]
// from metadata[0]: see [List]. Of two equal keys the last wins.
func Parse(encoded string) (map[string]any, error) {
	root := map[string]any{}
	pairs := 0
	for pair := range strings.SplitSeq(encoded, "&") {
		if pair == "" {
			continue
		}
		if pairs++; pairs > MaxPairs {
			return nil, fmt.Errorf("more than %d parameters", MaxPairs)
		}
		if err := add(root, pair); err != nil {
			return nil, err
		}
	}
	return root, nil
}

// List returns the items of a node in order, if all its keys are indexes up to [MaxIndex].
func List(node map[string]any) ([]any, bool) {
	byIndex := make(map[int]any, len(node))
	for key, item := range node {
		index, err := strconv.Atoi(key)
		if err != nil || index < 0 || index > MaxIndex || strconv.Itoa(index) != key {
			return nil, false
		}
		byIndex[index] = item
	}
	items := make([]any, 0, len(node))
	for _, index := range slices.Sorted(maps.Keys(byIndex)) {
		items = append(items, byIndex[index])
	}
	return items, true
}

func add(node map[string]any, pair string) error {
	rawKey, rawValue, _ := strings.Cut(pair, "=")
	key, keyErr := unescape(rawKey)
	value, valueErr := unescape(rawValue)
	if err := errors.Join(keyErr, valueErr); err != nil {
		return err
	}
	path, err := split(key)
	if err != nil {
		return err
	}
	for depth, name := range path {
		rest := path[depth+1:]
		if name == "" {
			name = nextIndex(node, rest)
		}
		child, nested := node[name].(map[string]any)
		if node[name] != nil && nested == (len(rest) == 0) {
			return fmt.Errorf("%.80q is given both as a value and as a hash", path[0])
		}
		if len(rest) == 0 {
			node[name] = value
			break
		}
		if !nested {
			child = map[string]any{}
			node[name] = child
		}
		node = child
	}
	return nil
}

// nextIndex gives meaning to "[]". In lines[][type]=a&lines[][amount]=1 both
// keys belong to one item: a new item starts only when a key repeats.
func nextIndex(list map[string]any, rest []string) string {
	last := strconv.Itoa(len(list) - 1)
	if item, ok := list[last].(map[string]any); ok && len(rest) > 0 && !holds(item, rest) {
		return last
	}
	index := len(list)
	for list[strconv.Itoa(index)] != nil {
		index++
	}
	return strconv.Itoa(index)
}

func holds(node map[string]any, path []string) bool {
	if child, ok := node[path[0]].(map[string]any); ok && len(path) > 1 {
		return holds(child, path[1:])
	}
	return node[path[0]] != nil
}

func split(key string) ([]string, error) {
	head, _, _ := strings.Cut(key, "[")
	if head == "" {
		return nil, fmt.Errorf("the parameter %.80q has no name", key)
	}
	path := []string{head}
	for rest := key[len(head):]; rest != ""; {
		name, after, closed := strings.Cut(rest[1:], "]")
		if rest[0] != '[' || !closed {
			return nil, fmt.Errorf("the brackets of %.80q do not pair up", key)
		}
		if path, rest = append(path, name), after; len(path) > MaxDepth {
			return nil, fmt.Errorf("%.80q is nested more than %d deep", head, MaxDepth)
		}
	}
	return path, nil
}

func unescape(raw string) (string, error) {
	text, err := url.QueryUnescape(raw)
	if err == nil && (!utf8.ValidString(text) || strings.ContainsRune(text, 0)) {
		err = errors.New("a parameter is not UTF-8 text")
	}
	return strings.Clone(text), err // a part of the request would keep all of it in memory
}
