package text

import (
	"regexp"
	"sync"
)

// LazyRegexp compiles a pattern at its first use. One with a Unicode class takes a third of a millisecond.
func LazyRegexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
