package audit

import (
	"slices"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/internal/text"
)

var drillsCheck = checkRule{
	name:  "drills",
	asks:  "Every drill held, or is waived.",
	begin: func(q *inquiry) inspector { return drillInspector{q, map[string]bool{}} },
}

const runDrills = "Run replaydiff drill on this run."

type drillInspector struct {
	*inquiry
	// applies has the drills of the application that the run gives something to hit.
	applies map[string]bool
}

func (d drillInspector) see(result differ.Result) {
	for _, name := range appDrillsFor(result) {
		d.applies[name] = true
	}
}

// conclude goes by today's waivers, not by those that the drills ran under.
func (d drillInspector) conclude() {
	if len(d.Drills) == 0 {
		d.doubt(sighting{}, runDrills, "No drill has been run.")
		return
	}
	held, waived := 0, 0
	for _, name := range DrillNames() {
		drill := Drill{Name: name}
		if i := slices.IndexFunc(d.Drills, func(other Drill) bool { return other.Name == name }); i >= 0 {
			drill = d.Drills[i]
		}
		if DrillNeedsApp(name) && !d.applies[name] && drill.Result != Held && drill.Result != Failed {
			continue
		}
		if reason := d.Project.Waive[name]; reason != "" && drill.Result != Held {
			waived++
			d.remark(sighting{place: name}, "It is waived: %s", reason)
		} else {
			held++
			d.judge(drill)
		}
	}
	d.sumUp("%s held, with %d waived.", text.Count(held, "drill"), waived)
}

func (d drillInspector) judge(drill Drill) {
	at := sighting{place: drill.Name, drill: drill.Name}
	if i := slices.IndexFunc(drill.Trials, func(trial DrillTrial) bool { return trial.Result == drill.Result }); i >= 0 {
		at.id = drill.Trials[i].Case
	}
	switch drill.Result {
	case Held:
		d.pass(at, "It held. %s", drill.Reason)
	case Failed:
		d.fail(at, "The report's Drills page has the story and the cure of each drill that failed.", "%s", drill.Reason)
	case Skipped:
		d.doubt(at, "Give each skipped drill what it lacks, or waive it in safeguards.waive.", "It was skipped. %s", drill.Reason)
	default:
		d.doubt(at, runDrills, "It has not been run.")
	}
	if drill.Config != "" && drill.Config != d.Manifest.Config {
		d.remark(sighting{}, "Drills were run with a config at another path than the run's.")
	}
}
