package reports

import (
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/replaydiff/replaydiff/differ/gate"
	"github.com/replaydiff/replaydiff/internal/files"
	"github.com/replaydiff/replaydiff/reports/internal/console"
	"github.com/replaydiff/replaydiff/reports/internal/launch"
)

const (
	reviewFile   = "review.json"
	reviewFormat = 1
)

// storedReview names the baseline and holds no copy, so that each answer goes by the decisions as they are then.
type storedReview struct {
	Format   int    `json:"format"`
	Baseline string `json:"baseline"`
}

// UseBaseline makes the run's answer go by a baseline file from now on, and renders the run again.
// The file need not exist yet. A run folder that cannot be written to stays as it is.
func (r *Run) UseBaseline(path string) error {
	path, err := filepath.Abs(path)
	if err != nil {
		return err
	}
	unlock, err := lockFolder(r.Dir)
	if err != nil {
		return err
	}
	defer unlock()
	r.baseline, r.baselinePath = nil, path
	err = files.ReplaceJSON(r.path(reviewFile), privateFile, storedReview{reviewFormat, path})
	if errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS) {
		return nil
	} else if err != nil {
		return err
	}
	return r.render()
}

// PrintAnswer writes whether the agent may launch, and why not.
func (r *Run) PrintAnswer(w io.Writer) error {
	digest, err := r.digest()
	if err != nil {
		return err
	}
	return console.Answer(w, digest.Answer)
}

// launchFacts reads all but the results that the answer rests on.
func (r *Run) launchFacts() (facts launch.Facts, err error) {
	facts.Rules, facts.Baseline = r.Rules, r.currentBaseline()
	if facts.Drills, err = r.Drills(); err != nil {
		return facts, err
	}
	facts.Checks, facts.AuditStale, err = r.storedChecks(facts.Drills)
	return facts, err
}

// currentBaseline is nil if none was named, or it cannot be read. Then nothing counts as decided, which is never greener.
func (r *Run) currentBaseline() *gate.Baseline {
	if r.baseline != nil {
		return r.baseline
	}
	stored := storedReview{Baseline: r.baselinePath}
	if stored.Baseline == "" {
		if data, err := os.ReadFile(r.path(reviewFile)); err != nil || json.Unmarshal(data, &stored) != nil {
			return nil
		}
	}
	baseline, _ := ReadBaseline(stored.Baseline) // each command that takes a baseline says what is wrong with it
	return baseline
}
