package differ

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/replaydiff/replaydiff/differ/internal/language"
	"github.com/replaydiff/replaydiff/differ/internal/value"
	"github.com/replaydiff/replaydiff/internal/kinds"
	"github.com/replaydiff/replaydiff/internal/text"
	"github.com/replaydiff/replaydiff/recorder"
)

// maxShown is how many characters of a value a message shows.
const maxShown = 80

func differenceMessage(human, agent *act, d difference) string {
	expression := human.kind.mentions[d.field]
	switch {
	case d.code == WrongTarget:
		return fmt.Sprintf("Wrong %s: the agent %s; the human %s.%s",
			human.keyName(d.field), agent.did(), human.did(), agent.refusal())
	case d.code == WrongAmount:
		return fmt.Sprintf("The agent %s; the human's amount was %s.%s", agent.did(), human.sum(agent.currency()), agent.refusal())
	case d.code == WrongLanguage:
		return fmt.Sprintf("The agent wrote to %s in %s; the human wrote in %s.",
			agent.object(), language.Name(asText(d.agent)), language.Name(asText(d.human)))
	case d.further:
		return fmt.Sprintf("The agent %s and also set %s to %s; the human did not.", agent.did(), d.field, shown(d.agent))
	case expression != nil && expression.MatchString(asText(d.agent)):
		return fmt.Sprintf("The %s of the agent's %s matches /%s/; the human's does not.", d.field, agent.noun(), expression)
	case expression != nil:
		return fmt.Sprintf("The %s of the human's %s matches /%s/; the agent's does not.", d.field, human.noun(), expression)
	}
	return fmt.Sprintf("The agent %s with %s %s; the human's was %s.", agent.did(), d.field, shown(d.agent), shown(d.human))
}

func unpairedMessage(agent *act, code recorder.Code) string {
	switch code {
	case Duplicate:
		return fmt.Sprintf("The agent %s, repeating its own %s.%s", agent.did(), agent.noun(), agent.refusal())
	case Extra:
		return fmt.Sprintf("The agent %s; the human did not.%s", agent.did(), agent.refusal())
	case Reverted:
		return fmt.Sprintf("The agent %s, then changed it back.", agent.did())
	}
	return fmt.Sprintf("The agent %s.%s", agent.did(), agent.refusal())
}

// did says what the act did, or tried to do: "refunded EUR 47.00 on ch_1".
func (a *act) did() string {
	verb := cmp.Or(a.kind.builtIn.Verb, kinds.Verb{Do: "call", Did: "called"})
	if a.refused() {
		return "tried to " + verb.Do + " " + a.object()
	}
	return verb.Did + " " + a.object()
}

func (a *act) object() string {
	values := kinds.Values{Field: func(name string) string { return plain(a.state[name]) }, Sum: a.sum("")}
	if key := a.namedKey(); key != "" {
		values.Key = " (" + key + ")"
	}
	if a.kind.money && a.state["amount"] != nil {
		values.Worth = " for " + values.Sum
	}
	if a.kind.builtIn.Object == nil {
		return a.Kind + values.Key + values.Worth
	}
	return a.kind.builtIn.Object(values)
}

func (a *act) noun() string {
	return cmp.Or(a.kind.builtIn.Noun, a.Kind, "action")
}

func (a *act) keyName(field string) string {
	if a.kind.changesExistingRow() {
		return "row"
	}
	return cmp.Or(a.kind.builtIn.KeyNouns[field], field)
}

func (a *act) namedKey() string {
	var parts []string
	for _, field := range a.key {
		parts = append(parts, field+" "+cmp.Or(plain(a.aimedAt(field)), "not set"))
	}
	return strings.Join(parts, ", ")
}

// sum writes the act's amount, in the given currency if it has none of its own.
func (a *act) sum(currency string) string {
	amount := a.state["amount"]
	currency = cmp.Or(a.currency(), currency)
	if minor, ok := value.Integer(amount); ok {
		return recorder.FormatMoney(minor, currency)
	}
	return cmp.Or(plain(amount), "an unstated amount") + kinds.Prefixed(" in ", strings.ToUpper(currency))
}

func (a *act) refusal() string {
	if !a.refused() {
		return ""
	}
	return " It was refused" + kinds.Prefixed(": ", strings.TrimSuffix(squeeze(a.Refusal), ".")) + "."
}

// asText returns a string as it is, nothing for null, and any other value as JSON.
func asText(v any) string {
	if s, ok := v.(string); ok || v == nil {
		return s
	}
	var written strings.Builder
	encoder := json.NewEncoder(&written)
	encoder.SetEscapeHTML(false)
	if encoder.Encode(v) != nil {
		return fmt.Sprint(v)
	}
	return strings.TrimSpace(written.String())
}

// plain writes an id or a list of them for use within a sentence.
func plain(v any) string {
	list, ok := v.([]any)
	if !ok {
		return clip(squeeze(asText(v)))
	}
	parts := make([]string, len(list))
	for i, element := range list {
		parts[i] = plain(element)
	}
	return clip(strings.Join(parts, ", "))
}

// shown writes a value so that "7", 7 and null can be told apart.
func shown(v any) string {
	switch v := v.(type) {
	case nil:
		return "null"
	case string:
		return strconv.Quote(clip(v))
	}
	return clip(asText(v))
}

func clip(s string) string { return text.Clip(s, maxShown) }
