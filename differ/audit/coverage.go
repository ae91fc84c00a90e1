package audit

import (
	"slices"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/recorder"
)

// coverage notes what a run did not see.
type coverage struct {
	Facts
	trials               map[string]int
	invalid, broken, cut []string
}

func (c *coverage) add(result differ.Result) {
	c.trials[result.Case]++
	switch result.Verdict {
	case differ.Invalid:
		c.invalid = append(c.invalid, result.Case)
	case differ.Error:
		c.broken = append(c.broken, result.Case)
	}
	if slices.ContainsFunc(result.Events, func(e recorder.Event) bool { return e.Code == recorder.TimelineCut }) {
		c.cut = append(c.cut, result.Case)
	}
}

// report keeps a check from passing on a part of the evidence.
func (c *coverage) report(q *inquiry, ofTimeline bool) {
	gap := func(ids []string, next, text string) {
		for _, id := range ids {
			q.partial = true
			q.note(Unknown, sighting{id: id}, next, text)
		}
	}
	whole := []string{""}
	// The results are counted too: their file may have lost lines since the run was marked complete.
	lacking := func(id string) bool { return c.trials[id] < max(c.Manifest.Repeat, 1) }
	switch {
	case c.Manifest.Shards > 0:
		gap(whole, "Merge all the shards with replaydiff report, and audit the result.", "The run is only a part of a sharded one.")
	case !c.Complete || len(c.trials) == 0 || c.replayed() && slices.ContainsFunc(c.Manifest.Cases, lacking):
		gap(whole, "Finish the run with replaydiff run --resume.", "The run is incomplete.")
	}
	gap(c.invalid, "Mend the invalid cases as the report says, or list them under cases.skip.", "The agent was not run on an invalid case.")
	gap(c.broken, "Mend the agent's errors, which the report shows, and replay.", "The agent ended in an error, so the rest of its work was not seen.")
	if ofTimeline {
		gap(c.cut, "Find out why the agent made so many calls, and replay.", "The timeline is cut, so later events were not kept.")
	}
}

// replayed is false for a run that was compared from files.
func (f Facts) replayed() bool { return f.Manifest.Postgres != "" }

// watched reports whether the agent's traffic was recorded. If not, it says so.
func (q *inquiry) watched() bool {
	if !q.replayed() {
		q.doubt(sighting{}, "Replay the cases with replaydiff run, and audit that run.", "The run was compared from files, so nothing was observed.")
	}
	return q.replayed()
}
