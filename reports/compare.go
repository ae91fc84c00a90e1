package reports

import (
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/replaydiff/replaydiff/internal/files"
	"github.com/replaydiff/replaydiff/internal/usererr"
	"github.com/replaydiff/replaydiff/reports/internal/comparison"
	"github.com/replaydiff/replaydiff/reports/internal/console"
	"github.com/replaydiff/replaydiff/reports/internal/markdown"
	"github.com/replaydiff/replaydiff/reports/internal/page"
	"github.com/replaydiff/replaydiff/reports/internal/view"
)

const comparisonFile = "compare.json"

// Compare sets two runs side by side, and leaves them as they are. It writes compare.json, report.html and
// summary.md to a folder, and a summary for people to w. It fails, and writes nothing, if the runs share no case.
func Compare(w io.Writer, dir string, before, after *Run) error {
	if err := errors.Join(checkFreeForComparison(dir), after.Rules.Validate()); err != nil {
		return err
	}
	c, err := comparison.Of(before.compared(), after.compared())
	if err != nil {
		return err
	}
	if s := c.Summary; s.Shared() == 0 {
		return usererr.New("%s and %s share no case: they have results for %d and %d", before.Dir, after.Dir, s.Removed, s.Added).
			Fix("Replay the same cases through both agents, with the same --snapshot, --last or --case")
	}
	described := view.DescribeComparison(c)
	if err := described.Show(before.Results(), after.Results()); err != nil {
		return err
	}
	if err := makePrivate(dir); err != nil {
		return usererr.New("make the folder for the comparison: %w", err).Fix("Name one that you can write to")
	}
	// This file comes first, as it marks the others as ours to replace.
	if err := files.ReplaceJSON(filepath.Join(dir, comparisonFile), privateFile, c); err != nil {
		return err
	}
	if err := errors.Join(
		files.Replace(filepath.Join(dir, markdownFile), privateFile, func(w io.Writer) error { return markdown.WriteComparison(w, described) }),
		files.Replace(filepath.Join(dir, pageFile), privateFile, func(w io.Writer) error { return page.WriteComparison(w, described) }),
	); err != nil {
		return err
	}
	return console.Comparison(w, described, filepath.Join(dir, pageFile))
}

func (r *Run) compared() comparison.Run {
	return comparison.Run{Dir: r.Dir, StartedAt: r.StartedAt, Complete: r.Complete, Manifest: r.Manifest, Rules: r.Rules, Results: r.Results()}
}

// checkFreeForComparison lets a comparison replace an earlier one, and nothing else.
func checkFreeForComparison(dir string) error {
	const remedy = "Give --out another folder for the comparison"
	holds := func(file string) bool {
		_, err := os.Lstat(filepath.Join(dir, file))
		return err == nil
	}
	if holds(runFile) || holds(resultsFile) {
		return usererr.New("%s holds a run, whose report the comparison would replace", dir).Fix(remedy)
	}
	var earlier comparison.Comparison
	if data, err := os.ReadFile(filepath.Join(dir, comparisonFile)); err == nil {
		if err := files.RefuseNewer(filepath.Join(dir, comparisonFile), data, comparison.Format); err != nil {
			return err
		}
		if json.Unmarshal(data, &earlier) == nil && earlier.Format > 0 && len(earlier.Cases) > 0 {
			return nil
		}
	}
	for _, file := range []string{comparisonFile, pageFile, markdownFile} {
		if holds(file) {
			return usererr.New("%s has a %s that no comparison wrote", dir, file).Fix(remedy)
		}
	}
	return nil
}
