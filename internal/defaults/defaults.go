// Package defaults fills in the compare settings that the differ, the drills and the leak check must agree on.
// An empty list is a choice, so only nil gets the default.
package defaults

// Touch returns the columns that any update may change.
func Touch(configured []string) []string {
	if configured == nil {
		return []string{"updated_at"}
	}
	return configured
}

// Handoff returns the kinds that pass a case to a person.
func Handoff(configured []string) []string {
	if configured == nil {
		return []string{"escalate"}
	}
	return configured
}
