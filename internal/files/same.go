package files

import (
	"os"
)

// Same reports whether two paths lead to one file or folder that exists.
func Same(a, b string) bool {
	first, errFirst := os.Stat(a)
	second, errSecond := os.Stat(b)
	return errFirst == nil && errSecond == nil && os.SameFile(first, second)
}
