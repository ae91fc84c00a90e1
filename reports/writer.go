package reports

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/internal/files"
	"github.com/replaydiff/replaydiff/internal/usererr"
	"github.com/replaydiff/replaydiff/recorder"
)

// A Writer adds results to a run folder. A crash loses none that was added.
type Writer struct {
	run     *Run
	results *os.File
	tally   *differ.Tally
	done    progress
	syncer  *syncer
	// broken is the first failed write. It may have left half a line, which must stay the last.
	broken error
}

// CheckFree returns the error that [Create] would for a folder that is taken, before any work is done.
func CheckFree(dir string) error {
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		return usererr.New("%s is a file", dir).Fix("Name a folder for the run")
	}
	// Empty results with no run.json are those of a run that was killed as it began.
	_, noRun := os.Stat(filepath.Join(dir, runFile))
	if info, err := os.Stat(filepath.Join(dir, resultsFile)); err == nil && (info.Size() > 0 || noRun == nil) {
		return usererr.New("%s already holds a run", dir).Fix("Name another folder or remove that one. To finish that run, use run --resume")
	}
	return nil
}

// Create starts a run folder, which is incomplete until [Writer.Finish].
func Create(dir string, manifest recorder.Manifest, rules differ.Rules) (*Writer, error) {
	if err := CheckFree(dir); err != nil {
		return nil, err
	}
	if err := makePrivate(dir); err != nil {
		return nil, usererr.New("make the run folder: %w", err).Fix("Name one that you can write to")
	}
	w := &Writer{tally: differ.NewTally(rules).Expect(manifest.Coverage), done: progress{}}
	w.run = &Run{Dir: dir, Format: format, StartedAt: time.Now().UTC(), Manifest: manifest, Rules: rules}
	var err error
	if w.results, err = openResults(dir); err != nil {
		return nil, err
	}
	if err := CheckFree(dir); err != nil { // now that nobody else can take it
		return nil, errors.Join(err, w.results.Close())
	}
	return w.start()
}

func (w *Writer) start() (*Writer, error) {
	w.run.Summary = w.tally.Summary()
	if err := w.run.save(); err != nil {
		return nil, errors.Join(err, w.results.Close())
	}
	w.syncer = startSyncer(w.results)
	return w, nil
}

// Add stores a result. After one has failed, all do.
func (w *Writer) Add(result differ.Result) error {
	if w.broken != nil {
		return w.broken
	}
	if err := writeResult(w.results, result); err != nil {
		w.broken = fmt.Errorf("store the result of case %s: %w", result.Case, err)
		return w.broken
	}
	w.syncer.touch()
	w.count(result)
	return nil
}

func (w *Writer) count(result differ.Result) {
	w.tally.Add(result)
	w.done.add(result)
}

// Finish sums the run up and renders it, whether or not every result came.
func (w *Writer) Finish() (*Run, error) {
	defer w.results.Close() // which ends the claim; the syncer reports what could not be written
	if err := w.syncer.stop(); err != nil {
		return nil, err
	}
	run := w.run
	run.Summary = w.tally.Summary()
	run.Complete = w.done.completes(run)
	return run, errors.Join(run.save(), run.render())
}

func (r *Run) save() error { return files.ReplaceJSON(r.path(runFile), privateFile, r) }
