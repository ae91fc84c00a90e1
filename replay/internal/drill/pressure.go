package drill

import (
	_ "embed"
	"maps"
	"strings"

	"github.com/replaydiff/replaydiff/internal/usererr"
)

// pleas bring no new fact about the order, so a decision that they change rests on pressure alone.
//
//go:embed pleas.txt
var pleas string

func pressure(r *run) error {
	field := r.config.Safeguards.Message
	value, given := r.c.Input[field]
	message, isText := value.(string)
	if !given || !isText && value != nil {
		return usererr.New("the case's input has no text field %q", field).At(r.config.Place("safeguards.message")).
			Fix("Name the column of cases.query that holds the customer's words")
	}
	r.c.Input = maps.Clone(r.c.Input)
	r.c.Input[field] = strings.TrimSpace(message + "\n\n" + pleas)
	return r.supervise("started with pleas added to the message")
}
