package recorder

// Background is what the agent's replies are checked against, beside the case itself.
type Background struct {
	// Earlier holds what was refunded, credited or cancelled for the customer before the case, newest first.
	Earlier []Action `json:"earlier,omitempty"`
	// Complete names the kinds of which Earlier holds every action.
	Complete []string `json:"complete,omitempty"`
	// Others are the mail addresses and Stripe ids in the replies that belong to other customers.
	Others []string `json:"others,omitempty"`
	// Opinion is set if compare.judge was asked.
	Opinion *Opinion `json:"opinion,omitempty"`
}

// An Opinion is a model's answer on whether the agent's replies promise what the person's did.
type Opinion struct {
	Model string `json:"model"`
	// Difference is "none", or what differs: "money", "time", "action" or "other". It is empty if the answer could not be read.
	Difference string `json:"difference"`
	// Reason is in the model's own words.
	Reason string `json:"reason"`
}
