package mail

import (
	"cmp"
	"net/http"
	"regexp"

	"github.com/tidwall/gjson"
)

var resend = &provider{
	hosts:       []string{"api.resend.com"},
	paths:       regexp.MustCompile(`^/emails(/batch)?/?$`),
	keyVariable: "RESEND_API_KEY",
	madeUpKey:   "re_made_up_for_a_replay",
	read:        readResend,
	answer:      answerResend,
	reject:      rejectResend,
	partial:     isPermissive,
	idempotent:  true,
}

func isPermissive(r request) bool {
	return isBatch(r) && r.Header.Get("X-Batch-Validation") == "permissive"
}

func readResend(r request) []message {
	return readEach(parseJSON(r.body), isBatch(r), func(m gjson.Result) message {
		return message{
			Parts: Parts{
				From:        sender(m.Get("from").String()),
				To:          addresses(texts(m, "to", "cc", "bcc")...),
				Subject:     m.Get("subject").String(),
				Text:        m.Get("text").String(),
				HTML:        m.Get("html").String(),
				Attachments: texts(m, "attachments.#.filename"),
			},
			template:  m.Get("template.id").String(),
			variables: m.Get("template.variables").Raw,
		}
	})
}

func answerResend(w http.ResponseWriter, r request, messages []message) {
	ids, refusals := []object{}, []object{}
	for i, msg := range messages {
		if msg.refusal == "" {
			ids = append(ids, object{"id": msg.id})
		} else {
			refusals = append(refusals, object{"index": i, "message": msg.refusal})
		}
	}
	switch {
	case isPermissive(r):
		writeJSON(w, http.StatusOK, object{"data": ids, "errors": refusals})
	case len(refusals) > 0:
		rejectResend(w, http.StatusUnprocessableEntity, firstRefusal(messages))
	case isBatch(r):
		writeJSON(w, http.StatusOK, object{"data": ids})
	default:
		writeJSON(w, http.StatusOK, ids[0])
	}
}

var resendErrors = map[int]string{
	http.StatusUnauthorized:    "missing_api_key",
	http.StatusConflict:        "invalid_idempotent_request",
	http.StatusTooManyRequests: "rate_limit_exceeded",
}

func rejectResend(w http.ResponseWriter, status int, reason string) {
	name := cmp.Or(resendErrors[status], "validation_error")
	if status >= http.StatusInternalServerError {
		name = "application_error"
	}
	writeJSON(w, status, object{"statusCode": status, "name": name, "message": reason})
}
