package mail

import (
	"cmp"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/replaydiff/replaydiff/recorder/internal/httpproxy"
)

const sendGridRecipients = 1000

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
	all, recipients := parseJSON(r.body), 0
	for i, own := range all.Get("personalizations").Array() {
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
		place := fmt.Sprint("personalizations.", i)
		m = m.refusedIf(!own.Get("to.0").Exists(), place+".to", "Each personalization needs a recipient in to.").
			refusedIf(hasRepeat(m.To), place, "An address may appear only once in the to, cc and bcc of a personalization.").
			refusedIf(isNoAddress(m.From), "from.email", "The sender is not a valid address.").
			refusedIf(m.Subject == "" && m.template == "", "subject", "A mail with no template needs a subject.")
		messages, recipients = append(messages, m.filledIn(pairs(own.Get("substitutions"), "", "")).checked()), recipients+len(m.To)
	}
	types := texts(all, "content.#.type")
	messages = allRefusedIf(messages, slices.Index(types, "text/plain") > 0, "content", "The text/plain content must come first.")
	messages = allRefusedIf(messages, slices.Contains(texts(all, "content.#.value"), ""), "content", "No content may be empty.")
	return allRefusedIf(messages, recipients > sendGridRecipients, "personalizations", "A request may have at most 1,000 recipients.")
}

func hasRepeat(addresses []string) bool {
	distinct := map[string]bool{}
	for _, address := range addresses {
		distinct[strings.ToLower(address)] = true
	}
	return len(distinct) < len(addresses)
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
	if m := firstRefused(messages); m.refusal != "" {
		httpproxy.WriteJSON(w, http.StatusBadRequest, sendGridError(m.code, m.refusal))
		return
	}
	w.Header().Set("X-Message-Id", messages[0].id)
	w.WriteHeader(http.StatusAccepted)
}

func rejectSendGrid(w http.ResponseWriter, status int, reason string) {
	httpproxy.WriteJSON(w, status, sendGridError("", reason))
}

func sendGridError(field, reason string) object {
	problem := object{"message": reason, "field": nil, "help": nil}
	if field != "" {
		problem["field"] = field
	}
	return object{"errors": []object{problem}}
}
