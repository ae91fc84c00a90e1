package junit

import "github.com/replaydiff/replaydiff/reports/internal/view"

// run has an error if the run as a whole proves nothing, so that passing cases cannot make it look green.
func run(d view.Digest) suite {
	var reasons []string
	switch {
	case d.Gate != nil:
		reasons = d.Gate.Obstacles
	case !d.Complete:
		reasons = []string{"The run is incomplete."}
	case len(d.Cases) == 0:
		reasons = []string{"No case was replayed."}
	}
	if len(reasons) == 0 {
		return suite{}
	}
	return suite{Name: "run", Cases: []test{{Name: "the run can be judged", Error: newProblem("unjudged", reasons...)}}}
}
