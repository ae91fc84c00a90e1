package recorder

// A Doubt is something that the agent read, and that may not be as it was at the case's moment.
type Doubt struct {
	// Table is spelt as in the config. A service names a resource of its own, such as "stripe.charges".
	Table string `json:"table"`
	// Key picks the row out. It is empty for a doubt about the whole table.
	Key Fields `json:"key"`
	// Why says it in words.
	Why string `json:"why"`
}
