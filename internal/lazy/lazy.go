// Package lazy keeps work out of the program's start, which the demo pays for once a case.
package lazy

import (
	"regexp"
	"sync"
)

// Regexp compiles a pattern at its first use. One with a Unicode class takes a third of a millisecond.
func Regexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
