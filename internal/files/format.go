package files

import (
	"encoding/json"
	"fmt"
)

// RefuseNewer fails for a file from a later replaydiff, whatever else it holds. Damage is the caller's to report.
func RefuseNewer(name string, data []byte, newest int) error {
	var file struct{ Format int }
	if json.Unmarshal(data, &file) == nil && file.Format > newest {
		return fmt.Errorf("%s has format %d, and this replaydiff reads up to %d.\nUpgrade replaydiff", name, file.Format, newest)
	}
	return nil
}
