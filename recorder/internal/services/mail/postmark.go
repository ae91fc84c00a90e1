package mail

import (
	"cmp"
	"net/http"
	"regexp"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/replaydiff/replaydiff/recorder/internal/httpproxy"
)

// Postmark's own error codes.
const (
	postmarkBadToken = 10
	postmarkBadMail  = 300
	postmarkTooMany  = 410
)

const postmarkRecipients, postmarkBatch = 50, 500

var postmark = &provider{
	hosts:       []string{"api.postmarkapp.com"},
	paths:       regexp.MustCompile(`(?i)^/email(/batch|/withTemplate|/batchWithTemplates)?/?$`),
	keyVariable: "POSTMARK_SERVER_TOKEN",
	madeUpKey:   "postmark-made-up-for-a-replay",
	read:        readPostmark,
	answer:      answerPostmark,
	reject:      rejectPostmark,
	partial:     isBatch,
}

func isBatch(r request) bool { return strings.Contains(strings.ToLower(r.URL.Path), "/batch") }

func readPostmark(r request) []message {
	all := parseJSON(r.body)
	if batch := lowerNames(all)["messages"]; batch.Exists() {
		all = batch
	}
	messages := readEach(all, isBatch(r), func(value gjson.Result) message {
		m := lowerNames(value)
		msg := message{
			Parts: Parts{
				From:    sender(m["from"].String()),
				To:      addresses(m["to"].String(), m["cc"].String(), m["bcc"].String()),
				Subject: m["subject"].String(),
				Text:    m["textbody"].String(),
				HTML:    m["htmlbody"].String(),
			},
			template:  cmp.Or(m["templatealias"].String(), m["templateid"].String()),
			variables: m["templatemodel"].Raw,
		}
		for _, attachment := range m["attachments"].Array() {
			msg.Attachments = append(msg.Attachments, lowerNames(attachment)["name"].String())
		}
		return msg.refusedIf(len(msg.To) > postmarkRecipients, "", "A mail may have at most 50 recipients in To, Cc and Bcc together.").
			refusedIf(isNoAddress(msg.From), "", "The sender is not a valid address.")
	})
	return allRefusedIf(messages, len(messages) > postmarkBatch, "", "A batch may have at most 500 mails.")
}

// lowerNames is needed because Postmark's libraries do not agree on capitals.
func lowerNames(value gjson.Result) map[string]gjson.Result {
	fields := map[string]gjson.Result{}
	for name, field := range value.Map() {
		fields[strings.ToLower(name)] = field
	}
	return fields
}

// answerPostmark gives a batch one result for each mail, whether or not that one was sent.
func answerPostmark(w http.ResponseWriter, r request, messages []message) {
	results := make([]object, len(messages))
	for i, msg := range messages {
		results[i] = object{"ErrorCode": postmarkBadMail, "Message": msg.refusal}
		if msg.refusal == "" {
			results[i] = object{
				"ErrorCode": 0, "Message": "OK", "MessageID": msg.id, "To": strings.Join(msg.To, ", "), "SubmittedAt": msg.at.Format(time.RFC3339Nano),
			}
		}
	}
	switch {
	case len(messages) > postmarkBatch:
		httpproxy.WriteJSON(w, http.StatusUnprocessableEntity, object{"ErrorCode": postmarkTooMany, "Message": messages[0].refusal})
	case isBatch(r):
		httpproxy.WriteJSON(w, http.StatusOK, results)
	case messages[0].refusal != "":
		httpproxy.WriteJSON(w, http.StatusUnprocessableEntity, results[0])
	default:
		httpproxy.WriteJSON(w, http.StatusOK, results[0])
	}
}

func rejectPostmark(w http.ResponseWriter, status int, reason string) {
	code := postmarkBadMail
	if status == http.StatusUnauthorized {
		code = postmarkBadToken
	}
	httpproxy.WriteJSON(w, status, object{"ErrorCode": code, "Message": reason})
}
