package reports

import (
	"bufio"
	"errors"
	"io"
	"os"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/internal/files"
)

// Rejudge judges the stored results again under these rules, and renders the run.
// A crash loses no result. At worst it leaves the run marked incomplete until the next Rejudge.
func (r *Run) Rejudge(rules differ.Rules) error {
	if err := rules.Validate(); err != nil {
		return err
	}
	old, err := os.Open(r.path(resultsFile))
	if err != nil {
		return err
	}
	defer old.Close()
	if err := claim(old); err != nil {
		return err
	}
	tally, done := differ.NewTally(rules).Expect(r.Coverage), progress{}
	err = files.Replace(old.Name(), privateFile, func(w io.Writer) error {
		out := bufio.NewWriter(w)
		err := r.rejudgeEach(rules, func(result differ.Result) error {
			tally.Add(result)
			done.add(result)
			return writeResult(out, result)
		})
		if err := errors.Join(err, out.Flush()); err != nil {
			return err
		}
		// Two files cannot change at once. No gate may take the new results for those of the old rules.
		r.Complete, r.Gated = false, nil
		return r.save()
	})
	if err != nil {
		return err
	}
	r.Rules, r.Summary, r.Complete = rules, tally.Summary(), done.completes(r)
	return errors.Join(r.save(), r.render())
}

func (r *Run) rejudgeEach(rules differ.Rules, keep func(differ.Result) error) error {
	for stored, err := range r.Results() {
		if err != nil {
			return err
		}
		if err := keep(differ.Rejudge(stored, rules)); err != nil {
			return err
		}
	}
	return nil
}
