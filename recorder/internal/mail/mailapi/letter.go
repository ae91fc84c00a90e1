package mailapi

import (
	"cmp"
	"encoding/json"
	netmail "net/mail"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/replaydiff/replaydiff/internal/nesting"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/recorder/internal/mail"
)

// A letter is one mail of a request.
type letter struct {
	mail.Parts
	// template names a text that only the provider has, and variables is the JSON that fills it in.
	template, variables string
	// fault is why the provider would refuse it.
	fault string
	// rehearsed means that the request asks for it to be checked but not sent.
	rehearsed bool
	// id and at are set when it is sent.
	id string
	at time.Time
}

var unreadable = []letter{{fault: "The request's body cannot be read."}}

func (l letter) action() recorder.Action {
	action := l.Action()
	if l.template != "" {
		action.Fields["template"] = strings.ToValidUTF8(l.template, "\uFFFD")
		var variables recorder.Fields
		if data := []byte(l.variables); !nesting.TooDeep(data) && json.Unmarshal(data, &variables) == nil && variables != nil {
			action.Fields["variables"] = map[string]any(variables)
		}
	}
	return action
}

// checked finds the faults that all four providers refuse. A template may bring its own sender and words.
func (l letter) checked() letter {
	switch {
	case len(l.To) == 0:
		l.fault = "The mail has no recipient."
	case slices.ContainsFunc(l.To, isNoAddress):
		l.fault = "A recipient is not a valid address."
	case l.template != "":
	case isNoAddress(l.From):
		l.fault = "The sender is not a valid address."
	case l.Text == "" && l.HTML == "":
		l.fault = "The mail has no text, HTML or template."
	}
	return l
}

func (l letter) filledIn(pairs []string) letter {
	fill := strings.NewReplacer(pairs...).Replace
	l.Subject, l.Text, l.HTML = fill(l.Subject), fill(l.Text), fill(l.HTML)
	return l
}

func firstFault(letters []letter) (fault string) {
	for _, l := range letters {
		fault = cmp.Or(fault, l.fault)
	}
	return fault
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
	if nesting.TooDeep(body) || !gjson.ValidBytes(body) {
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
func readEach(value gjson.Result, batch bool, read func(gjson.Result) letter) (letters []letter) {
	if value.IsArray() != batch {
		return unreadable
	}
	for _, item := range value.Array() {
		letters = append(letters, read(item).checked())
	}
	return letters
}
