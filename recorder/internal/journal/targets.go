package journal

import (
	"regexp"
	"slices"
	"strings"
)

const maxTargets = 50

// idLike is one short word with a digit or an @ in it.
var idLike = regexp.MustCompile(`^[\w.+-]{0,60}[\d@][\w.+@-]{0,60}$`)

// Targets picks the values that may be ids, for [recorder.Problem.Targets].
func Targets(values []string) string {
	ids := slices.DeleteFunc(slices.Clone(values), func(value string) bool { return !idLike.MatchString(value) })
	ids = slices.Compact(slices.Sorted(slices.Values(ids)))
	return strings.Join(ids[:min(len(ids), maxTargets)], " ")
}
