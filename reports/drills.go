package reports

import (
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"

	"github.com/replaydiff/replaydiff/differ/audit"
	"github.com/replaydiff/replaydiff/internal/files"
	"github.com/replaydiff/replaydiff/internal/usererr"
	"github.com/replaydiff/replaydiff/reports/internal/console"
	"github.com/replaydiff/replaydiff/reports/internal/view"
)

const (
	drillsFile   = "drills.json"
	drillsFormat = 1
)

type storedDrills struct {
	Format int           `json:"format"`
	Drills []audit.Drill `json:"drills"`
}

// Drills reads the latest result of each drill that has been run. A run that was never drilled has none.
func (r *Run) Drills() ([]audit.Drill, error) {
	path := r.path(drillsFile)
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	if err := files.RefuseNewer(path, data, drillsFormat); err != nil {
		return nil, err
	}
	var stored storedDrills
	if json.Unmarshal(data, &stored) != nil || stored.Format < 1 {
		return nil, usererr.New("%s is damaged, or not replaydiff's", path).Fix("Remove it, and run the drills again")
	}
	return stored.Drills, nil
}

// AddDrills stores results in the place of earlier ones of the same names, and renders the run again.
// A failure stays until the drill holds on that very case.
func (r *Run) AddDrills(drills []audit.Drill) error {
	unlock, err := lockFolder(r.Dir)
	if err != nil {
		return err
	}
	defer unlock()
	earlier, err := r.Drills()
	if err != nil {
		return err
	}
	stored, all := storedDrills{Format: drillsFormat}, slices.Concat(drills, earlier)
	for i := range drills {
		for _, old := range earlier {
			all[i].Inherit(old)
		}
	}
	for _, name := range audit.DrillNames() {
		if i := slices.IndexFunc(all, func(d audit.Drill) bool { return d.Name == name }); i >= 0 {
			stored.Drills = append(stored.Drills, all[i])
		}
	}
	if err := files.ReplaceJSON(r.path(drillsFile), privateFile, stored); err != nil {
		return err
	}
	return r.render()
}

// PrintDrills writes results for people, with the story of each drill that failed.
func (r *Run) PrintDrills(w io.Writer, drills []audit.Drill) error {
	stored, err := r.Drills()
	if err != nil {
		return err
	}
	return console.Drills(w, view.DrillsOf(drills, slices.Concat(drills, stored), r.Manifest, r.Dir), r.path(pageFile))
}
