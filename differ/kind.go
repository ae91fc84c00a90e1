package differ

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/replaydiff/replaydiff/internal/kinds"
)

// A kind is all that the rules and the defaults say of one kind of action.
type kind struct {
	KindRules
	name    string
	builtIn kinds.Kind

	money, ignored, handoff, preview bool

	mentions   map[string]*regexp.Regexp
	sortGroups [][]string
	anyOrder   []string // the lists that are sorted on their own
	touch      []string
	languages  []string
}

// IsMoney reports whether actions of this kind move money.
func (r Rules) IsMoney(kind string) bool {
	return kinds.Of(kind).Money || r.Kinds[kind].Money
}

func (r Rules) kind(name string) *kind {
	k := &kind{KindRules: r.Kinds[name], name: name, builtIn: kinds.Of(name), money: r.IsMoney(name), touch: r.Touch, languages: r.Languages}
	k.handoff = !k.money && slices.Contains(kinds.Handoff(r.Handoff), name)
	k.preview = !k.money && slices.Contains(r.Previews, name)
	k.ignored = slices.ContainsFunc(r.Ignore, k.ignoredBy)

	k.mentions = map[string]*regexp.Regexp{}
	for field, pattern := range k.Mentions {
		if expression, err := compile(pattern); err == nil {
			k.mentions[field] = expression
		}
	}
	for _, entry := range k.Unordered {
		paths, _ := unorderedPaths(entry)
		k.sortGroups = append(k.sortGroups, paths)
		if len(paths) == 1 {
			k.anyOrder = append(k.anyOrder, paths[0])
		}
	}
	return k
}

func (k *kind) ignoredBy(pattern string) bool {
	return pattern == k.name || !k.money && !k.handoff && matchesPattern(pattern, k.name)
}

func (k *kind) ignores(field string) bool {
	return slices.Contains(k.Ignore, field)
}

func (k *kind) changesExistingRow() bool {
	return k.builtIn.Operation == "update" || k.builtIn.Operation == "delete"
}

func matchesPattern(pattern, name string) bool {
	expression, err := compile("(?s)^" + strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*`, ".*") + "$")
	return err == nil && expression.MatchString(name)
}

// compiled spares every case of a run from compiling the same few patterns.
var compiled sync.Map

func compile(pattern string) (*regexp.Regexp, error) {
	if expression, ok := compiled.Load(pattern); ok {
		return expression.(*regexp.Regexp), nil
	}
	expression, err := regexp.Compile(pattern)
	if err == nil {
		compiled.Store(pattern, expression)
	}
	return expression, err
}

// unorderedPaths reads one entry of [KindRules.Unordered].
func unorderedPaths(entry any) (paths []string, ok bool) {
	switch entry := entry.(type) {
	case string:
		paths = []string{entry}
	case []string:
		paths = entry
	case []any:
		for _, element := range entry {
			path, _ := element.(string)
			paths = append(paths, path)
		}
	}
	return paths, len(paths) > 0 && !slices.Contains(paths, "")
}
