package gate

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/recorder"
)

// An Entry is one case, with its trials merged.
type Entry struct {
	Case string `json:"case"`
	// Verdict is the worst of the trials'.
	Verdict differ.Verdict `json:"verdict"`
	// Escalated says that in some trial the agent handed off and the human did not, whatever the verdict.
	Escalated bool `json:"escalated,omitempty"`
	// HandOff holds a hash of each such hand-off, and of each action of the human that the agent did beside it.
	// The first release wrote none: its entries allow any.
	HandOff []string `json:"hand_off,omitempty"`
	// HumanHash is a hash of the human's actions.
	HumanHash string `json:"human"`
	// Findings are those of any trial, sorted by fingerprint.
	Findings []Finding `json:"findings,omitempty"`
}

// A Finding is a [differ.Finding] without its values and its message, and with its review.
type Finding struct {
	Fingerprint string          `json:"fingerprint"`
	Code        recorder.Code   `json:"code"`
	Severity    differ.Severity `json:"severity"`
	Kind        string          `json:"kind,omitempty"`
	// Field is the outermost name of the field's path. Deeper ones may be customer data.
	Field string `json:"field,omitempty"`
	// Former is that of [differ.Finding]. Only a fresh entry has it: a baseline does not keep it.
	Former string `json:"former,omitempty"`
	Review
}

// A Review is what a person decided about a finding. The zero value means undecided.
type Review struct {
	Decision Decision `json:"decision,omitempty"`
	Note     string   `json:"note,omitempty"`
	Author   string   `json:"author,omitempty"`
	// Date is a day, such as 2026-11-03.
	Date string `json:"date,omitempty"`
}

// A Decision lets a finding through the gate.
type Decision string

// The decisions.
const (
	Accepted Decision = "accepted"  // harmless, or the human was wrong
	KnownBug Decision = "known_bug" // the agent is wrong, and every gate lists it
)

// The refusals of [Entry.Decide] and [Baseline.Put].
var (
	ErrCritical     = errors.New("a critical finding needs a second, explicit step")
	ErrUnacceptable = errors.New("errors and invalid cases cannot be accepted")
)

// Decide records a review of the findings with these fingerprints, or of all if none is named.
// Without allowCritical, it refuses to give a critical finding a decision that it does not have yet.
// After an error the entry is unchanged.
func (e *Entry) Decide(review Review, allowCritical bool, fingerprints ...string) error {
	if review.Decision != Accepted && review.Decision != KnownBug {
		return fmt.Errorf("case %s: %w", e.Case, unknownDecision(review.Decision))
	}
	if err := e.validate(); err != nil {
		return fmt.Errorf("case %s: %w", e.Case, err)
	}
	known := e.reviews()
	for _, fingerprint := range fingerprints {
		if _, found := known[fingerprint]; !found {
			return fmt.Errorf("case %s has no finding %q", e.Case, fingerprint)
		}
	}
	decided := e.clone()
	for i, f := range decided.Findings {
		if !f.among(fingerprints) {
			continue
		}
		if f.Severity == differ.Critical && f.Decision != review.Decision && !allowCritical {
			return fmt.Errorf("case %s: %w", e.Case, ErrCritical)
		}
		decided.Findings[i].Review = review
	}
	*e = decided
	return nil
}

// Withdraw takes back the reviews of the findings with these fingerprints, or of all if none is named.
func (e *Entry) Withdraw(fingerprints ...string) {
	*e = e.clone()
	for i, f := range e.Findings {
		if f.among(fingerprints) {
			e.Findings[i].Review = Review{}
		}
	}
}

func (f Finding) among(fingerprints []string) bool {
	return len(fingerprints) == 0 || slices.Contains(fingerprints, f.Fingerprint)
}

func (e *Entry) validate() error {
	switch {
	case e.Verdict == differ.Error || e.Verdict == differ.Invalid:
		return ErrUnacceptable
	case !slices.Contains(worstFirst, e.Verdict):
		return fmt.Errorf("%q is not a verdict", e.Verdict)
	case e.Case == "" || e.HumanHash == "":
		return errors.New(`it lacks "case" or "human"`)
	case len(e.reviews()) < len(e.Findings):
		return errors.New("it has a finding twice")
	}
	for _, f := range e.Findings {
		if f.Fingerprint == "" {
			return errors.New(`a finding lacks "fingerprint"`)
		}
		if f.Decision != "" && f.Decision != Accepted && f.Decision != KnownBug {
			return unknownDecision(f.Decision)
		}
	}
	return nil
}

func unknownDecision(d Decision) error {
	return fmt.Errorf("the decision is %q, and must be %s or %s", d, Accepted, KnownBug)
}

// reviews has every finding, by fingerprint.
func (e *Entry) reviews() map[string]Review {
	reviews := make(map[string]Review, len(e.Findings))
	for _, f := range e.Findings {
		reviews[f.Fingerprint] = f.Review
	}
	return reviews
}

func (e *Entry) clone() Entry {
	clone := *e
	clone.Findings, clone.HandOff = slices.Clone(e.Findings), slices.Clone(e.HandOff)
	return clone
}

func byCase(x, y Entry) int          { return cmp.Compare(x.Case, y.Case) }
func byFingerprint(x, y Finding) int { return cmp.Compare(x.Fingerprint, y.Fingerprint) }
