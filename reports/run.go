// Package reports keeps a run's results in a folder, and renders them for people.
package reports

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"time"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/differ/gate"
	"github.com/replaydiff/replaydiff/internal/files"
	"github.com/replaydiff/replaydiff/internal/usererr"
	"github.com/replaydiff/replaydiff/recorder"
)

// format is that of the run folder as a whole.
const format = 1

// The files of a run folder.
const (
	runFile      = "run.json"
	resultsFile  = "results.jsonl"
	pageFile     = "report.html"
	markdownFile = "summary.md"
	junitFile    = "junit.xml"
)

// A Run is a run folder. Its JSON form is run.json.
type Run struct {
	Dir string `json:"-"`

	Format int `json:"format"`
	// Complete says whether every trial of every case has a result.
	Complete  bool      `json:"complete"`
	StartedAt time.Time `json:"started_at"`
	recorder.Manifest
	// Rules are those by which the results were judged.
	Rules   differ.Rules   `json:"compare"`
	Summary differ.Summary `json:"summary"`
	// MissingShards are those that a merged run still lacks.
	MissingShards []int `json:"missing_shards,omitempty"`
	// Gated is the outcome of the last [Run.Gate], unless the run was judged again since.
	Gated *gate.Outcome `json:"gate,omitempty"`

	// The answer goes by baseline, or else the file at baselinePath, or else the one that the folder names.
	baseline     *gate.Baseline
	baselinePath string
}

// Open reads a run folder, finished or not.
func Open(dir string) (*Run, error) {
	run := &Run{Dir: dir}
	data, err := os.ReadFile(run.path(runFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, usererr.New("%s is not a run folder: it has no %s", dir, runFile).Fix("Name the folder that run, demo or diff wrote")
	} else if err != nil {
		return nil, err
	}
	if err := files.RefuseNewer(dir, data, format); err != nil {
		return nil, err
	}
	if err := json.Unmarshal(data, run); err != nil || run.Format < 1 {
		return nil, usererr.New("%s is damaged, or not replaydiff's", run.path(runFile)).Fix("Restore it, or replay the cases again")
	}
	return run, nil
}

func (r *Run) path(file string) string { return filepath.Join(r.Dir, file) }

// Results reads the results one by one, in the order in which they ended.
// A last line that a crash cut short is left out.
func (r *Run) Results() iter.Seq2[differ.Result, error] {
	return func(yield func(differ.Result, error) bool) {
		file, err := os.Open(r.path(resultsFile))
		if err != nil {
			yield(differ.Result{}, err)
			return
		}
		defer file.Close()
		lines := bufio.NewReader(file)
		for number := 1; ; number++ {
			result, err := readResult(lines)
			if errors.Is(err, io.EOF) {
				return
			}
			if err != nil {
				err = usererr.New("%w", err).At(fmt.Sprint(file.Name(), ":", number)).Fix("Restore the file, or replay the cases again")
			}
			if !yield(result, err) || err != nil {
				return
			}
		}
	}
}
