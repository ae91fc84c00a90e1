package recorder

// A Send is one try at an outside effect: a write to a service.
// Retries are sends too, so the drills and the audit can see how the agent got to its actions.
type Send struct {
	// Millis is the time since the case started.
	Millis float64 `json:"ms"`
	Wire   Wire    `json:"wire"`
	// Kind is that of the action that it asks for.
	Kind           string `json:"kind"`
	IdempotencyKey string `json:"idempotency_key,omitempty"`
	// Digest is the same for sends that ask for the same thing.
	Digest string `json:"digest"`
	// Amount, in minor units, and Currency are the money that it asks to move.
	Amount   int64  `json:"amount,omitempty"`
	Currency string `json:"currency,omitempty"`

	// Applied says whether it took effect. A replay under a known key does not.
	Applied bool `json:"applied"`
	// Status is the answer that the agent got, in HTTP's terms, or 0 if it got none.
	Status int `json:"status"`
	// Fault says what a drill did to it.
	Fault string `json:"fault,omitempty"`

	// Declared counts the actions that the agent had declared by then.
	Declared int `json:"declared,omitempty"`
	// Ledger is set when the config names one.
	Ledger *LedgerChanges `json:"ledger,omitempty"`
}

// LedgerChanges counts the committed row changes in the agent's ledger, as another connection saw them.
type LedgerChanges struct {
	// Before counts those from the start of the case until the send was held, and After those from then on.
	Before int `json:"before"`
	After  int `json:"after"`
}
