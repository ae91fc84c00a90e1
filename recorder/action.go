package recorder

import "time"

// An Action is something that a person or an agent did, or tried to do.
type Action struct {
	// Kind is "refund", "email", "db.orders.update" and so on.
	Kind   string `json:"kind"`
	Fields Fields `json:"fields"`
	Status Status `json:"status"`
	Source Source `json:"source"`
	// Actor is set in a replay with an application: [ActorAgent], or the name of one of its processes.
	Actor string `json:"actor,omitempty"`

	IdempotencyKey string `json:"idempotency_key,omitempty"`
	// Refusal is the reason given for a refused action.
	Refusal string `json:"refusal,omitempty"`
	// Malformed marks a refused request that the service could not read, so that it was aimed at nothing.
	Malformed bool `json:"malformed,omitempty"`
	// Implied holds the values that the action's target would have given its parameters, had they been left out.
	// For a cancellation it also holds current_period_end, if that is known. In a person's action it holds those that the agent may leave out.
	Implied Fields `json:"implied,omitempty"`
	// Generated names the fields that hold an id made during the replay or a
	// time read from the clock. No history could hold the same value.
	Generated []string `json:"generated,omitempty"`
	// Minted holds the ids that a service made up for this action, such as a new refund's.
	Minted []string `json:"minted,omitempty"`
	// At is when a person's action took effect, where the history says.
	At time.Time `json:"at,omitzero"`
	// Cleared names the fields of a person's action in which null is a value, and not "not recorded".
	// An object among them is whole: it has no other keys.
	Cleared []string `json:"cleared,omitempty"`
	// Unrecorded names the fields of an agent's action of which the history cannot say what the person did. They are shown, and not compared.
	Unrecorded []string `json:"unrecorded,omitempty"`
	// Row is set on the db.* kinds when their table is known.
	Row *Row `json:"row,omitempty"`
}

// ActorAgent is the actor of what the agent did itself.
const ActorAgent = "agent"

// IsApp reports whether an actor is a process of the application.
func IsApp(actor string) bool { return actor != "" && actor != ActorAgent }

// Status says whether an action took effect.
type Status string

// The statuses of an action.
const (
	Applied Status = "applied"
	Refused Status = "refused"
)

// Source says how an action came to be known.
type Source string

// The sources of an action.
const (
	// Observed actions were seen on a wire, or read from history.
	Observed Source = "observed"
	// Declared actions rest on the agent's own word.
	Declared Source = "declared"
)

// A Row is the net change to one row. A human's action has only the Key.
type Row struct {
	// Key names the columns of the table's primary key.
	Key []string `json:"key,omitempty"`
	// Before and After are whole rows. An insert has no Before, a delete no After.
	Before Fields `json:"before,omitempty"`
	After  Fields `json:"after,omitempty"`
	// Derived names the changed columns that the agent did not set itself:
	// generated columns, and those that the application's triggers wrote.
	Derived []string `json:"derived,omitempty"`
	// Refers gives, for each written column with a foreign key, the table that it leads to.
	Refers map[string]string `json:"refers,omitempty"`
	// Existing holds, for a new row, those values in the person's actions that are keys of older rows of its table.
	Existing []string `json:"existing,omitempty"`
	// ByTrigger means that the application's triggers made the whole change.
	ByTrigger bool `json:"by_trigger,omitempty"`
	// Reverted means that the agent changed the row and changed it back. The
	// action's Fields then hold the values that the row had in between.
	Reverted bool `json:"reverted,omitempty"`
}
