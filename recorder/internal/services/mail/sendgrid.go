package mail

import (
	"cmp"
	"net/http"
	"regexp"

	"github.com/tidwall/gjson"
)

var sendGrid = &provider{
	hosts:       []string{"api.sendgrid.com", "api.eu.sendgrid.com"},
	paths:       regexp.MustCompile(`^/v3/mail/send/?$`),
	keyVariable: "SENDGRID_API_KEY",
	madeUpKey:   "SG.made-up-for-a-replay",
	read:        readSendGrid,
	answer:      answerSendGrid,
	reject:      rejectSendGrid,
}

// readSendGrid finds one mail in each personalization.
func readSendGrid(r request) (messages []message) {
	all := parseJSON(r.body)
	for _, own := range all.Get("personalizations").Array() {
		m := message{
			Parts: Parts{
				From:        sender(cmp.Or(own.Get("from.email").String(), all.Get("from.email").String())),
				To:          addresses(texts(own, "to.#.email", "cc.#.email", "bcc.#.email")...),
				Subject:     cmp.Or(own.Get("subject").String(), all.Get("subject").String()),
				Text:        all.Get(`content.#(type=="text/plain").value`).String(),
				HTML:        all.Get(`content.#(type=="text/html").value`).String(),
				Attachments: texts(all, "attachments.#.filename"),
			},
			template:  all.Get("template_id").String(),
			variables: cmp.Or(own.Get("dynamic_template_data").Raw, own.Get("substitutions").Raw),
			dryRun:    all.Get("mail_settings.sandbox_mode.enable").Bool(),
		}
		messages = append(messages, m.filledIn(pairs(own.Get("substitutions"), "", "")).checked())
	}
	return messages
}

// pairs lists an object's names, each between open and end, and its values in turn.
func pairs(values gjson.Result, open, end string) (list []string) {
	values.ForEach(func(name, value gjson.Result) bool {
		if name.Str != "" {
			list = append(list, open+name.Str+end, value.String())
		}
		return true
	})
	return list
}

func answerSendGrid(w http.ResponseWriter, _ request, messages []message) {
	if refusal := firstRefusal(messages); refusal != "" {
		rejectSendGrid(w, http.StatusBadRequest, refusal)
		return
	}
	w.Header().Set("X-Message-Id", messages[0].id)
	w.WriteHeader(http.StatusAccepted)
}

func rejectSendGrid(w http.ResponseWriter, status int, reason string) {
	writeJSON(w, status, object{"errors": []object{{"message": reason, "field": nil, "help": nil}}})
}
