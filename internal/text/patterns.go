package text

import (
	"regexp"
	"strings"
	"sync"
)

// LazyRegexp compiles a pattern at its first use. One with a Unicode class takes a third of a millisecond.
func LazyRegexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// Wildcard matches a whole text against a pattern in which * stands for anything.
func Wildcard(pattern string) *regexp.Regexp {
	return regexp.MustCompile("(?s)^" + strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*`, ".*") + "$")
}
