package rewind

import "fmt"

// takeOldOfPairs reads an update that gives [old, new] for each column.
func (c *change) takeOldOfPairs() error {
	for _, name := range names(c.old) {
		pair, ok := c.old[name].([]any)
		if !ok || len(pair) != 2 {
			return fmt.Errorf("pairs is true, but old has no [old, new] pair for %q.\nLet pairs be false for such rows", name)
		}
		c.old[name] = pair[0]
	}
	return nil
}

// dropWithheld removes the placeholders that Rails writes for secret values, and returns their columns.
func (c *change) dropWithheld() (columns []string) {
	for _, name := range names(c.old) {
		if text, _ := c.old[name].(string); text == "[REDACTED]" || text == "[FILTERED]" {
			columns = append(columns, name)
			delete(c.old, name)
		}
	}
	return columns
}
