package view

// A Gate is the outcome of holding a run against a baseline.
type Gate struct {
	Tone     Tone
	Headline string
	// Obstacles say why the gate cannot judge the run.
	Obstacles []string
	// Regressions fail the gate.
	Regressions []Regression
	// Remarks are what the gate saw and let pass.
	Remarks []string
}

// A Regression is a case that got worse.
type Regression struct {
	Case string
	// Differences say what is new, without the values.
	Differences []string
	// Messages say it in full, and may quote customer data.
	Messages []string
}
