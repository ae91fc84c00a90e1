package reports

import (
	"bufio"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/internal/files"
	"github.com/replaydiff/replaydiff/recorder"
)

// A Claim is a run folder that no other process can write to, and that has not been changed yet.
type Claim struct {
	// Run is the folder as it was left.
	Run     *Run
	results *os.File
}

// Reopen claims a run that is to be resumed. The caller must call [Claim.Close].
func Reopen(dir string) (*Claim, error) {
	if _, err := Open(dir); err != nil {
		return nil, err
	}
	results, err := openResults(dir)
	if err != nil {
		return nil, err
	}
	run, err := Open(dir) // its last writer may only just have ended
	if err != nil {
		return nil, errors.Join(err, results.Close())
	}
	return &Claim{Run: run, results: results}, nil
}

// Close gives the claim up. A [Writer] that came of it keeps its own.
func (c *Claim) Close() error { return c.results.Close() }

// Resume returns a Writer that adds to the stored results. These are judged again, so that
// no run mixes two sets of rules, and a last line that a crash cut short is dropped.
func (c *Claim) Resume(manifest recorder.Manifest, rules differ.Rules) (*Writer, error) {
	run := c.Run
	// Until the end no gate may trust the folder, nor a reader what was rendered from it.
	run.Manifest, run.Complete, run.Gated = manifest, false, nil
	if err := errors.Join(run.removeRendered(), run.save()); err != nil {
		return nil, err
	}
	w := &Writer{run: run, tally: differ.NewTally(rules).Expect(run.Coverage), done: progress{}}
	err := files.Replace(run.path(resultsFile), privateFile, func(file io.Writer) error {
		out := bufio.NewWriter(file)
		err := run.rejudgeEach(rules, func(result differ.Result) error {
			w.count(result)
			return writeResult(out, result)
		})
		return errors.Join(err, out.Flush())
	})
	if err != nil {
		return nil, err
	}
	if w.results, err = openResults(run.Dir); err != nil {
		return nil, err
	}
	run.Rules = rules
	return w.start()
}

// removeRendered also takes the temporary files of a process that was killed as it wrote them.
func (r *Run) removeRendered() error {
	names := []string{pageFile, markdownFile, junitFile}
	for _, file := range []string{runFile, resultsFile, pageFile, markdownFile, junitFile} {
		left, _ := fs.Glob(os.DirFS(r.Dir), "."+file+".*.tmp") // the pattern is valid
		names = append(names, left...)
	}
	for _, name := range names {
		if err := os.Remove(filepath.Join(r.Dir, name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

// Has reports whether that trial of the case has a result.
func (w *Writer) Has(id string, trial int) bool { return w.done[id][trial] }
