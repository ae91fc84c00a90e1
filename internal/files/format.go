package files

import (
	"encoding/json"

	"github.com/replaydiff/replaydiff/internal/usererr"
)

// RefuseNewer fails for a file from a later replaydiff, whatever else it holds. Damage is the caller's to report.
func RefuseNewer(name string, data []byte, newest int) error {
	var file struct{ Format int }
	if json.Unmarshal(data, &file) == nil && file.Format > newest {
		return usererr.New("%s has format %d, and this replaydiff reads up to %d", name, file.Format, newest).Fix("Upgrade replaydiff")
	}
	return nil
}
