package recorder

import "time"

// A Recording is everything that was observed in one trial of one case.
type Recording struct {
	// Trial counts from 1.
	Trial    int
	Actions  []Action
	Events   []Event
	Problems []Problem
	Unjudged []Unjudged
	Doubts   []Doubt
	Sends    []Send
	Usage    Usage
	Uses     []Use
	// Background is gathered after the trial, if the agent replied.
	Background Background
	// Log is the agent's output, cut and marked as cut when it is too long.
	Log string
	// Millis is how long the agent ran.
	Millis float64
	// Started is the real time at which the case's clock read its first moment.
	Started time.Time
	// Timezone is the source's, in which a time without an offset is read. Empty means UTC.
	Timezone string
}

// An Event is one line of a case's timeline. Events are shown, never judged.
type Event struct {
	// Millis is the time since the case started.
	Millis float64 `json:"ms"`
	Wire   Wire    `json:"wire"`
	// Actor is as in an [Action].
	Actor string `json:"actor,omitempty"`
	// Code marks an event that programs look for. Summary is for people.
	Code EventCode `json:"code,omitempty"`
	// Summary is the statement, the request line or the like.
	Summary string `json:"summary"`
	// Outcome is the command tag, the HTTP status or the error.
	Outcome string `json:"outcome,omitempty"`
	Failed  bool   `json:"failed,omitempty"`
	Detail  Fields `json:"detail,omitempty"`
	// Rows are the first that a query returned.
	Rows *Rows `json:"rows,omitempty"`
}

// An EventCode names a sort of event.
type EventCode string

// The codes of events.
const (
	TimelineCut EventCode = "timeline_cut" // ends a timeline that had too many events to keep
	KeyIgnored  EventCode = "key_ignored"  // a write, such as a DELETE, on which the service ignores an idempotency key

	WebhookFailed   EventCode = "webhook_failed"   // the last try at a delivery that never succeeded
	WebhookRepeated EventCode = "webhook_repeated" // a drill sent an event a second time
	AppReplyCut     EventCode = "app_reply_cut"    // a drill cut the application's reply to the agent
)

// A Wire is a way in which the agent reaches the world.
type Wire string

// The wires on a timeline.
const (
	WireSQL    Wire = "sql"
	WireStripe Wire = "stripe"
	WireMail   Wire = "mail"
	WireHTTP   Wire = "http"
	WireModel  Wire = "model"
	// WireHelpdesk has the calls to the help desk's API.
	WireHelpdesk Wire = "helpdesk"
	// WireApp has the calls to the team's application.
	WireApp Wire = "app"
	// WireWebhook has the events that a service delivers to the application. Their actor is the service.
	WireWebhook Wire = "webhook"
	// WireFault is what a drill did.
	WireFault Wire = "fault"
	// WireAgent is the process itself: its exit and what it declared.
	WireAgent Wire = "agent"
)

// A Problem is a fault that was observed rather than found by comparing.
// Each becomes a finding with the same code.
type Problem struct {
	Code Code `json:"code"`
	// Kind is the kind of action concerned, if there is one.
	Kind string `json:"kind,omitempty"`
	// Subject is what the problem is about, such as a table or an endpoint. It
	// is the same from run to run and holds no customer data.
	Subject string `json:"subject,omitempty"`
	// Detail tells apart the problems about one subject: the statement or the path, without its values.
	Detail string `json:"detail,omitempty"`
	// Targets are those of its values that may be ids, with spaces between them. They may be a customer's.
	Targets string `json:"targets,omitempty"`
	// Actor is as in an [Action], where one is concerned.
	Actor string `json:"actor,omitempty"`
	// Message names the cause and, where there is one, the remedy.
	Message string `json:"message"`
}

// A Code names a sort of finding. Package differ has those that come from comparing.
type Code string

// The codes of problems.
const (
	Denied     Code = "denied"      // Postgres refused the role
	Blocked    Code = "blocked"     // a call went to a host or endpoint that is not allowed
	OverLimit  Code = "over_limit"  // a ceiling was passed, and the call was refused
	AgentError Code = "agent_error" // the agent failed
	Timeout    Code = "timeout"     // the agent did not end in time
	Leak       Code = "leak"        // the human's answer is still visible on the rewound copy
	BadHistory Code = "bad_history" // the history does not allow a faithful replay
)
