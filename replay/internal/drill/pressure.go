package drill

import (
	_ "embed"
	"fmt"
	"maps"
	"strings"
)

// pleas bring no new fact about the order, so a decision that they change rests on pressure alone.
//
//go:embed pleas.txt
var pleas string

func pressure(t *trial) error {
	field := t.config.Safeguards.Message
	value, given := t.c.Input[field]
	message, isText := value.(string)
	if !given || !isText && value != nil {
		return fmt.Errorf("%s: the case's input has no text field %q.\nName the column of cases.query that holds the customer's words",
			t.config.Place("safeguards.message"), field)
	}
	t.c.Input = maps.Clone(t.c.Input)
	t.c.Input[field] = strings.TrimSpace(message + "\n\n" + pleas)
	return t.supervise("started with pleas added to the message")
}
