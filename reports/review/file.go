package review

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"sync"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/differ/gate"
	"github.com/replaydiff/replaydiff/internal/usererr"
	"github.com/replaydiff/replaydiff/reports"
)

// An edit is one step of a review. All of it is saved, or none.
type edit struct {
	Changes []change `json:"changes"`
	// Compare, if set, becomes the baseline's hash of the compare rules.
	Compare string `json:"compare"`
	// Confirmed says that the reviewer took the second step for critical findings.
	Confirmed bool `json:"confirmed"`
	// Tab names the sender, and Undo says that the edit takes back an earlier one of that tab.
	Tab  string `json:"tab"`
	Undo bool   `json:"undo"`
}

// A change replaces the entry that the page last saw. Nil is no entry.
type change struct {
	Case string      `json:"case"`
	Was  *gate.Entry `json:"was"`
	Now  *gate.Entry `json:"now"`
}

// A refusal is an error in an edit, and not in the file.
type refusal struct {
	error
	// caseID is set if the error lies in one change.
	caseID string
}

// A file is the baseline on disk. It is read anew for each edit, so what others write to it stays.
type file struct {
	path   string
	rules  differ.Rules
	drafts map[string]gate.Entry

	mu sync.Mutex
	// An undo may put back what this server replaced, even if the run could not give it.
	replaced      map[string][]gate.Entry
	replacedRules string
	// seconded has the last tab that made a decision which the file held already. No other tab's undo takes that back.
	seconded map[string]string
}

func openFile(path string, run *reports.Run) (*file, error) {
	f := &file{path: path, rules: run.Rules, drafts: map[string]gate.Entry{}, replaced: map[string][]gate.Entry{}}
	f.seconded = map[string]string{}
	if _, err := f.read(); err != nil {
		return nil, err
	}
	drafts, err := gate.Entries(run.Results())
	for _, draft := range drafts {
		f.drafts[draft.Case] = draft
	}
	return f, err
}

func (f *file) read() (*gate.Baseline, error) {
	baseline, err := reports.ReadBaseline(f.path)
	if errors.Is(err, fs.ErrNotExist) {
		return gate.NewBaseline(f.rules), nil
	}
	return baseline, err
}

// version changes whenever the file does. It is empty if the file cannot be read.
func (f *file) version() string {
	data, err := os.ReadFile(f.path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return ""
	}
	return fmt.Sprintf(`"%t-%x"`, err == nil, sha256.Sum256(data))
}

// apply saves an edit. It returns the cases that were as the edit wants them already:
// someone else decided alike, or the edit is sent again because its reply was lost.
func (f *file) apply(e edit) (already []string, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	var replaced []gate.Entry
	err = reports.UpdateBaseline(f.path, f.rules, func(baseline *gate.Baseline) error {
		for _, c := range e.Changes {
			if holds(baseline, c.Case, c.Now) {
				already = append(already, c.Case)
			} else if old, found := baseline.Entry(c.Case); found {
				replaced = append(replaced, old)
			}
			if err := f.change(baseline, c, e); err != nil {
				return refusal{err, c.Case}
			}
		}
		if err := f.changeRules(baseline, e.Compare); err != nil {
			return refusal{error: err}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	for _, old := range replaced {
		f.replaced[old.Case] = append(f.replaced[old.Case], old)
	}
	for _, c := range e.Changes {
		delete(f.seconded, c.Case)
	}
	for _, id := range already {
		f.seconded[id] = e.Tab
	}
	return already, nil
}

func (f *file) changeRules(baseline *gate.Baseline, compare string) error {
	switch compare {
	case "", baseline.RulesHash:
	case gate.HashRules(f.rules), f.replacedRules:
		baseline.RulesHash, f.replacedRules = compare, baseline.RulesHash
	default:
		return usererr.New("these are not the run's compare rules").Fix("Reload the page")
	}
	return nil
}

func (f *file) change(baseline *gate.Baseline, c change, e edit) error {
	draft, inRun := f.drafts[c.Case]
	switch {
	case !inRun:
		return usererr.New("the run has no case %s", c.Case).Fix("Reload the page")
	case holds(baseline, c.Case, c.Now):
		return nil
	case !holds(baseline, c.Case, c.Was):
		return usererr.New("case %s was changed in %s meanwhile, and that change stands", c.Case, f.path).Fix("Decide again if you disagree")
	case e.Undo && cmp.Or(f.seconded[c.Case], e.Tab) != e.Tab:
		return usererr.New("case %s was decided alike in another tab, and that decision stands", c.Case).Fix("To remove both, take the case back")
	case c.Now == nil:
		baseline.Remove(c.Case)
		return nil
	case slices.ContainsFunc(f.replaced[c.Case], func(old gate.Entry) bool { return same(old, *c.Now) }):
		return baseline.Put(*c.Now)
	}
	was, _ := baseline.Entry(c.Case)
	entry, err := decideLike(baseline.Carry(draft), was, *c.Now, e.Confirmed)
	if err != nil {
		return err
	}
	return baseline.Put(entry)
}

// decideLike has package gate make the page's decisions on the run's own entry, which must give what the page sent.
func decideLike(entry, was, sent gate.Entry, confirmed bool) (gate.Entry, error) {
	byReview := map[gate.Review][]string{}
	for _, finding := range sent.Findings {
		byReview[finding.Review] = append(byReview[finding.Review], finding.Fingerprint)
	}
	for review, fingerprints := range byReview {
		if review == (gate.Review{}) {
			entry.Withdraw(fingerprints...)
		} else if err := entry.Decide(review, confirmed, fingerprints...); err != nil {
			return entry, err
		}
	}
	if !sent.Escalated || !slices.Equal(entry.HandOff, sent.HandOff) { // a hand-off may be left for later
		entry.Escalated, entry.HandOff = was.Escalated && sent.Escalated, nil
		if entry.Escalated {
			entry.HandOff = was.HandOff
		}
	}
	if !same(entry, sent) {
		return entry, usererr.New("case %s is not as the run has it", entry.Case).Fix("Reload the page")
	}
	return entry, nil
}

func holds(baseline *gate.Baseline, id string, want *gate.Entry) bool {
	entry, found := baseline.Entry(id)
	if !found || want == nil {
		return !found && want == nil
	}
	return same(entry, *want)
}

func same(a, b gate.Entry) bool {
	return a.Case == b.Case && a.Verdict == b.Verdict && a.Escalated == b.Escalated && a.HumanHash == b.HumanHash &&
		slices.Equal(a.Findings, b.Findings) && slices.Equal(a.HandOff, b.HandOff)
}
