package mail

import (
	"cmp"
	"net/http"
	"regexp"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/replaydiff/replaydiff/recorder/internal/httpproxy"
)

const resendRecipients, resendBatch = 50, 100

var resendTag = regexp.MustCompile(`^[\w-]{0,256}$`)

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
	messages := readEach(parseJSON(r.body), isBatch(r), func(m gjson.Result) message {
		msg := message{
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
		const missing = "missing_required_field"
		badTag := slices.ContainsFunc(texts(m, "tags.#.name", "tags.#.value"), func(tag string) bool { return !resendTag.MatchString(tag) })
		return msg.refusedIf(len(addresses(texts(m, "to")...)) == 0, missing, "Missing `to` field.").
			refusedIf(msg.Subject == "" && msg.template == "", missing, "Missing `subject` field.").
			refusedIf(len(msg.To) > resendRecipients, "", "A mail may have at most 50 recipients.").
			refusedIf(badTag, "", "A tag may hold only ASCII letters, digits, underscores and dashes, and at most 256 of them.")
	})
	return allRefusedIf(messages, len(messages) > resendBatch, "", "A batch may have at most 100 mails.")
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
	case isPermissive(r) && len(messages) <= resendBatch:
		httpproxy.WriteJSON(w, http.StatusOK, object{"data": ids, "errors": refusals})
	case len(refusals) > 0:
		const status = http.StatusUnprocessableEntity
		m := firstRefused(messages)
		httpproxy.WriteJSON(w, status, object{"statusCode": status, "name": cmp.Or(m.code, "validation_error"), "message": m.refusal})
	case isBatch(r):
		httpproxy.WriteJSON(w, http.StatusOK, object{"data": ids})
	default:
		httpproxy.WriteJSON(w, http.StatusOK, ids[0])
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
	httpproxy.WriteJSON(w, status, object{"statusCode": status, "name": name, "message": reason})
}
