package recorder

// Unjudged is something that a verdict does not cover.
type Unjudged struct {
	// Reason is a code, such as "wording" or "not_recorded".
	Reason string `json:"reason"`
	// Kind and Field say which action and field are concerned, if one is.
	Kind  string `json:"kind,omitempty"`
	Field string `json:"field,omitempty"`
	// Message says it in a sentence.
	Message string `json:"message"`
	// Observed marks what the replay saw. Judging a result again keeps those, and works the others out anew.
	Observed bool `json:"observed,omitempty"`
}

// The reasons of an [Unjudged] that may be why an action is missing.
const (
	JobDue    = "job_due"    // nothing ran a job
	JobFailed = "job_failed" // a job failed for good
)
