package config

// Safeguards say how the agent protects itself, for the drills and the audit.
type Safeguards struct {
	// Ledger names the tables in which the agent records its intents.
	Ledger Names `yaml:"ledger"`
	// KillSwitch is the statement that tells the agent to stop.
	KillSwitch Query `yaml:"kill_switch"`
	// Success lists the kinds that say "it worked", and Compensate those that take an earlier step back.
	Success    Names `yaml:"success"`
	Compensate Names `yaml:"compensate"`
	// Preview gives, for a kind, the kind that previews it.
	Preview map[string]string `yaml:"preview"`
	// Message is the input field that holds the customer's words.
	Message string `yaml:"message"`
	// Tools is the file of the model's tool schemas.
	Tools string `yaml:"tools"`
	// Nodes are patterns for the source files that carry node tags, relative to the config.
	Nodes Names `yaml:"nodes"`
	// Waive gives the reason for each drill or check that is waived.
	Waive map[string]string `yaml:"waive"`
}

// Names is a list that may also be written as one value.
type Names []string
