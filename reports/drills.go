package reports

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"syscall"

	"github.com/replaydiff/replaydiff/differ/audit"
	"github.com/replaydiff/replaydiff/internal/atomicfile"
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
	var stored storedDrills
	err = json.Unmarshal(data, &stored)
	if stored.Format > drillsFormat {
		return nil, fmt.Errorf("%s has format %d, and this replaydiff reads up to %d.\nUpgrade replaydiff", path, stored.Format, drillsFormat)
	}
	if err != nil || stored.Format < 1 {
		return nil, fmt.Errorf("%s is damaged, or not replaydiff's.\nRemove it, and run the drills again", path)
	}
	return stored.Drills, nil
}

// AddDrills stores results in the place of earlier ones of the same names, and renders the run again.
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
	for _, name := range audit.DrillNames() {
		if i := slices.IndexFunc(all, func(d audit.Drill) bool { return d.Name == name }); i >= 0 {
			stored.Drills = append(stored.Drills, all[i])
		}
	}
	if err := atomicfile.WriteJSON(r.path(drillsFile), privateFile, stored); err != nil {
		return err
	}
	return r.render()
}

// lockFolder waits for others that add to the run, so that neither loses the other's entries.
// On a file system without locks it does nothing.
func lockFolder(dir string) (unlock func(), err error) {
	folder, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	_ = syscall.Flock(int(folder.Fd()), syscall.LOCK_EX)
	return func() { _ = folder.Close() }, nil
}

// PrintDrills writes results for people, with the story of each drill that failed.
func (r *Run) PrintDrills(w io.Writer, drills []audit.Drill) error {
	return console.Drills(w, view.DrillsOf(drills, r.Manifest, r.Dir), r.Page())
}

// drillsView is nil for a run that was never drilled.
func (r *Run) drillsView() (*view.Drills, error) {
	drills, err := r.Drills()
	if len(drills) == 0 {
		return nil, err
	}
	described := view.DrillsOf(drills, r.Manifest, r.Dir)
	return &described, nil
}
