package mail

import (
	"encoding/json"
	netmail "net/mail"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/replaydiff/replaydiff/internal/text"
	"github.com/replaydiff/replaydiff/recorder"
)

// A message is one mail of a request.
type message struct {
	Parts
	// template names a text that only the provider has, and variables is the JSON that fills it in.
	template, variables string
	// refusal is why the provider would refuse it.
	refusal string
	// code is the provider's own word for the refusal, or for the field at fault, if it has one.
	code string
	// dryRun means that the request asks for it to be checked but not sent.
	dryRun bool
	// id and at are set when it is sent.
	id string
	at time.Time
}

var unreadable = []message{{refusal: "The request's body cannot be read."}}

func (m message) action() recorder.Action {
	action := m.Action()
	if m.template != "" {
		action.Fields["template"] = strings.ToValidUTF8(m.template, "\uFFFD")
		var variables recorder.Fields
		if data := []byte(m.variables); !text.TooDeep(data) && json.Unmarshal(data, &variables) == nil && variables != nil {
			action.Fields["variables"] = map[string]any(variables)
		}
	}
	return action
}

// checked finds what all four providers refuse. A template may bring its own sender and words.
func (m message) checked() message {
	switch {
	case m.refusal != "":
	case len(m.To) == 0:
		m.refusal = "The mail has no recipient."
	case slices.ContainsFunc(m.To, isNoAddress):
		m.refusal = "A recipient is not a valid address."
	case m.template != "":
	case isNoAddress(m.From):
		m.refusal = "The sender is not a valid address."
	case m.Text == "" && m.HTML == "":
		m.refusal = "The mail has no text, HTML or template."
	}
	return m
}

// refusedIf adds a rule of one provider's. The first reason stays.
func (m message) refusedIf(broken bool, code, reason string) message {
	if broken && m.refusal == "" {
		m.code, m.refusal = code, reason
	}
	return m
}

// allRefusedIf adds a rule on a whole request.
func allRefusedIf(messages []message, broken bool, code, reason string) []message {
	if !broken {
		return messages
	}
	messages = slices.Clone(messages)
	for i := range messages {
		messages[i].code, messages[i].refusal = code, reason
	}
	return messages
}

func (m message) filledIn(pairs []string) message {
	fill := strings.NewReplacer(pairs...).Replace
	m.Subject, m.Text, m.HTML = fill(m.Subject), fill(m.Text), fill(m.HTML)
	return m
}

// firstRefused returns a message with no refusal if all are sound.
func firstRefused(messages []message) message {
	for _, m := range messages {
		if m.refusal != "" {
			return m
		}
	}
	return message{}
}

func isNoAddress(text string) bool {
	local, domain, _ := strings.Cut(text, "@")
	return local == "" || domain == "" || strings.ContainsAny(domain, " @")
}

// addresses reads lists such as `"Vries, J. de" <j@example.com>, k@example.com`, and leaves the names out.
func addresses(lists ...string) (found []string) {
	for _, list := range lists {
		parsed, err := netmail.ParseAddressList(list)
		for _, address := range parsed {
			found = append(found, address.Address)
		}
		if err != nil {
			found = append(found, looseAddresses(list)...)
		}
	}
	return found
}

// looseAddresses reads a list whose names are not quoted as they should be.
func looseAddresses(list string) (found []string) {
	for entry := range strings.SplitSeq(list, ",") {
		if _, inside, named := strings.Cut(entry, "<"); named {
			entry, _, _ = strings.Cut(inside, ">")
		}
		if entry = strings.TrimSpace(entry); entry != "" {
			found = append(found, entry)
		}
	}
	return found
}

func sender(text string) string {
	if found := addresses(text); len(found) > 0 {
		return found[len(found)-1]
	}
	return ""
}

// parseJSON gives a value that does not exist for a body that is no JSON.
func parseJSON(body []byte) gjson.Result {
	if text.TooDeep(body) || !gjson.ValidBytes(body) {
		return gjson.Result{}
	}
	return gjson.ParseBytes(body)
}

// texts gathers the strings, and the lists of strings, at the given paths.
func texts(value gjson.Result, paths ...string) (found []string) {
	for _, path := range paths {
		for _, item := range value.Get(path).Array() {
			found = append(found, item.String())
		}
	}
	return found
}

// readEach reads a batch, or a single mail.
func readEach(value gjson.Result, batch bool, read func(gjson.Result) message) (messages []message) {
	if value.IsArray() != batch {
		return unreadable
	}
	for _, item := range value.Array() {
		messages = append(messages, read(item).checked())
	}
	return messages
}
