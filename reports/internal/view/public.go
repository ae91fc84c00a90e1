package view

import (
	"crypto/sha256"
	"fmt"

	"github.com/replaydiff/replaydiff/internal/text"
)

var address = text.LazyRegexp(`[\pL\pN_.%+=-]+@[\pL\pN-]+(?:\.[\pL\pN-]+)*`)

// Public makes one line fit for a file that is passed around. Such files are
// never given messages or values, but a case's id can itself be an address.
// Each address gets a stand-in of its own, so that cases can still be told apart.
func Public(line string) string {
	return address().ReplaceAllStringFunc(text.PrintableLine(line), func(found string) string {
		sum := sha256.Sum256([]byte(found))
		return fmt.Sprintf("address-%x", sum[:4])
	})
}
