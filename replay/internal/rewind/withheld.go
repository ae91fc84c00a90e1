package rewind

import (
	"context"
	"fmt"
	"strings"

	"github.com/replaydiff/replaydiff/internal/text"
	"github.com/replaydiff/replaydiff/replay/internal/catalog"
)

const errWithheld loss = "the trail withholds them"

var placeholder = text.LazyRegexp(`^(REDACTED|FILTERED|(?i:[\[<(*]+ ?(redacted|filtered|masked|hidden|secret|encrypted) ?[\]>)*]+))$`)

// checkWithheld returns [errWithheld] if a library has put a placeholder or a mask in the place of a secret value.
func (r *auditReader) checkWithheld(ctx context.Context, c *change, column *catalog.Column) error {
	text, _ := c.old[column.Name].(string)
	if text == "" || c.op == updated && c.whole() { // such libraries list only the columns that changed
		return nil
	}
	// A change from a value to the same one is a change that has been hidden.
	if placeholder().MatchString(text) || c.Pairs && column.Category != "D" && c.after[column.Name] == text {
		return errWithheld
	}
	if c.Pairs && c.op == deleted {
		if s, err := r.survey(ctx, c); err != nil {
			return err
		} else if s.placeholders[cell{column.Name, text}] {
			return errWithheld
		}
	}
	mark := maskMark(text)
	if mark == "" {
		return nil
	}
	// The application may store such values itself, as for a card's last digits.
	sample, err := r.sample(ctx, c.table, column, fmt.Sprintf("like '%%%s%%'", mark))
	if err == nil && (sample == nil || maskMark(*sample) == "") {
		return errWithheld
	}
	return err
}

// maskMark returns the mark with which a text seems to be masked, or nothing. django-auditlog
// stars out the first half, and Laravel's redactors put # over all but a tenth at either end.
func maskMark(text string) string {
	characters := []rune(text)
	half, hidden := len(characters)/2, max(len(text)-(len(text)+9)/10, 1)
	hashes := strings.Repeat("#", hidden)
	switch {
	case half > 0 && strings.HasPrefix(text, strings.Repeat("*", half)):
		return "*"
	case strings.HasPrefix(text, hashes), strings.HasSuffix(text, hashes):
		return "#"
	}
	return ""
}
