package audit

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/internal/text"
)

var structuredErrorsCheck = checkRule{
	name:  "structured-errors",
	asks:  "Each tool error that the model is shown says whether to retry, and why it happened.",
	ofRun: true, ofTimeline: true,
	begin: func(q *inquiry) inspector { return &errorInspector{inquiry: q} },
}

// errorLike matches an error in a text that is neither flagged nor JSON. OpenAI's API has no flag.
var errorLike = regexp.MustCompile(`(?i)^\W*(\w*(error|exception)\b|traceback|an error)|['"]error['"]\s*:`)

const structureErrors = `Return each tool's error as JSON, such as {"error": "charge_disputed", "retryable": false, "reason": "…"}.`

type errorInspector struct {
	*inquiry
	results, errors int
}

func (e *errorInspector) see(result differ.Result) {
	for _, entry := range modelDetails(result, "tool_results") {
		e.results++
		fields, _ := entry.(map[string]any)
		name, _ := fields["name"].(string)
		content, _ := fields["content"].(string)
		e.judge(sighting{id: result.Case, place: "tool " + cmp.Or(name, "with no name"), quote: content}, fields["is_error"] == true, fields["cut"] == true)
	}
}

func (e *errorInspector) judge(at sighting, flagged, cut bool) {
	var content any
	isJSON := json.Unmarshal([]byte(at.quote), &content) == nil
	object, _ := content.(map[string]any)
	inner, _ := object["error"].(map[string]any)
	_, retryOutside := object["retryable"].(bool)
	_, retryInside := inner["retryable"].(bool)
	text, isText := content.(string)
	if !isJSON {
		text, isText = at.quote, true
	}
	switch hasError := object["error"] != nil && object["error"] != false && object["error"] != ""; {
	case cut && (flagged || errorLike.MatchString(text)):
		e.doubt(at, "Keep tools' errors short.", "The result was too long to keep whole, and may be an error.")
	case !flagged && isText && errorLike.MatchString(text):
		e.doubt(at, structureErrors, "The result reads like an error, but is not flagged as one and is not JSON.")
	case !flagged && !hasError:
		return
	case object == nil:
		e.fail(at, structureErrors, "The error is plain text.")
	case !retryOutside && !retryInside:
		e.fail(at, structureErrors, "The error has no retryable of true or false.")
	case !hasReason(object) && !hasReason(inner):
		e.fail(at, structureErrors, "The error gives no reason.")
	default:
		e.pass(at, "The error has retryable and a reason.")
	}
	e.errors++
}

func hasReason(object map[string]any) bool {
	return slices.ContainsFunc([]string{"reason", "message", "error", "detail", "code"}, func(key string) bool {
		text, _ := object[key].(string)
		return strings.TrimSpace(text) != ""
	})
}

func (e *errorInspector) conclude() {
	switch {
	case !e.watched():
	case e.results == 0:
		e.doubt(sighting{}, "Send the model's calls through models, and replay. "+waiveWithoutModel, "No model was shown a tool's result.")
	case e.errors == 0:
		e.doubt(sighting{}, "Replay a case in which a tool fails: a stub that answers 503 will do it.",
			"There was no error among %s.", text.Count(e.results, "tool result"))
	}
	e.sumUp("The model was shown %s, each with retryable and a reason.", text.Count(e.errors, "tool error"))
}
