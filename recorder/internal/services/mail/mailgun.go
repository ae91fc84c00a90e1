package mail

import (
	"cmp"
	"fmt"
	"net/http"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/replaydiff/replaydiff/recorder/internal/httpproxy"
)

const mailgunRecipients = 1000

var mailgun = &provider{
	hosts:       []string{"api.mailgun.net", "api.eu.mailgun.net"},
	paths:       regexp.MustCompile(`^/v3/[^/]+/messages$`),
	keyVariable: "MAILGUN_API_KEY",
	madeUpKey:   "key-made-up-for-a-replay",
	read:        readMailgun,
	answer:      answerMailgun,
	reject:      rejectMailgun,
}

func readMailgun(r request) (messages []message) {
	form, ok := httpproxy.Form(r.Request, r.body)
	if !ok {
		return unreadable
	}
	to, copies := addresses(form["to"]...), addresses(slices.Concat(form["cc"], form["bcc"])...)
	all := message{
		Parts: Parts{
			From:        sender(form.Get("from")),
			To:          slices.Concat(to, copies),
			Subject:     form.Get("subject"),
			Text:        form.Get("text"),
			HTML:        form.Get("html"),
			Attachments: slices.Concat(form["attachment"], form["inline"]),
		},
		template:  form.Get("template"),
		variables: cmp.Or(form.Get("t:variables"), form.Get("h:X-Mailgun-Variables")),
		dryRun:    slices.Contains([]string{"yes", "true"}, strings.ToLower(form.Get("o:testmode"))),
	}
	all = all.refusedIf(len(to) == 0, "", "The parameter to is missing.").
		refusedIf(len(to) > mailgunRecipients, "", "A request may have at most 1,000 recipients.")
	if !form.Has("recipient-variables") || len(to) == 0 {
		return []message{all.checked()}
	}
	// Variables by recipient make it a batch, in which each gets a mail of their own.
	variables := parseJSON([]byte(form.Get("recipient-variables"))).Map()
	for _, recipient := range to {
		own := all.filledIn(pairs(variables[recipient], "%recipient.", "%"))
		own.To = slices.Concat([]string{recipient}, copies)
		messages = append(messages, own.checked())
	}
	return messages
}

func answerMailgun(w http.ResponseWriter, r request, messages []message) {
	if refusal := firstRefused(messages).refusal; refusal != "" {
		rejectMailgun(w, http.StatusBadRequest, refusal)
		return
	}
	domain := path.Base(path.Dir(r.URL.Path))
	httpproxy.WriteJSON(w, http.StatusOK, object{"id": fmt.Sprintf("<%s@%s>", messages[0].id, domain), "message": "Queued. Thank you."})
}

func rejectMailgun(w http.ResponseWriter, status int, reason string) {
	httpproxy.WriteJSON(w, status, object{"message": reason})
}
