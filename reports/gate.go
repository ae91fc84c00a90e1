package reports

import (
	"errors"
	"io"

	"github.com/replaydiff/replaydiff/differ/gate"
	"github.com/replaydiff/replaydiff/reports/internal/console"
	"github.com/replaydiff/replaydiff/reports/internal/view"
)

// Gate holds the run against a baseline, and stores the outcome. From then on
// summary.md leads with it, and junit.xml fails exactly the regressions.
// A regression is no error: see [gate.Outcome.Err]. A nil baseline never passes.
func (r *Run) Gate(baseline *gate.Baseline) (gate.Outcome, error) {
	outcome, err := gate.Check(baseline, r.Manifest, r.Complete, r.Rules, r.Results())
	if err != nil {
		return outcome, err
	}
	r.Gated, r.baseline = &outcome, baseline
	return outcome, errors.Join(r.save(), r.renderSummaries())
}

// PrintGate writes an outcome for people: each regression, with the command that shows it.
func (r *Run) PrintGate(w io.Writer, outcome gate.Outcome) error {
	messages := map[string]string{}
	for _, item := range outcome.Regressions {
		messages[item.Fingerprint] = ""
	}
	for result, err := range r.Results() {
		if err != nil {
			return err
		}
		for _, finding := range result.Findings {
			if _, wanted := messages[finding.Fingerprint]; wanted {
				messages[finding.Fingerprint] = finding.Message
			}
		}
	}
	return console.Gate(w, view.GateOf(outcome), messages, view.ShowCommand(r.Manifest, r.Dir))
}
