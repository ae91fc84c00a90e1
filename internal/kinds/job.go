package kinds

// Job starts the kind of a job that is queued for after the case, or that failed for good.
const Job = "job."

func init() {
	Register("app", Kind{Name: Job + "*", Verb: Verb{"schedule", "scheduled"}})
}
