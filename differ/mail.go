package differ

import (
	"cmp"
	"net/mail"
	"regexp"
	"slices"
	"strings"

	"github.com/replaydiff/replaydiff/differ/internal/language"
	"github.com/replaydiff/replaydiff/differ/internal/value"
)

func (k *kind) isWording(field string) bool {
	return k.builtIn.Reply && (field == "language" || slices.Contains(k.builtIn.Prose, field))
}

// normalizeMail makes "to" every recipient, as it is on the wire.
func (k *kind) normalizeMail(fields map[string]any) {
	recipients := []any{fields["to"]}
	for _, name := range []string{"cc", "bcc"} {
		if !k.ignores(name) {
			recipients = append(recipients, fields[name])
		}
	}
	fields["to"] = recipients
	delete(fields, "bcc")
	for _, name := range []string{"to", "cc", "from", "reply_to"} {
		if list := addresses(fields[name]); len(list) > 0 {
			fields[name] = list
		} else {
			delete(fields, name)
		}
	}
}

// addresses returns the bare addresses in v: in lower case, sorted, each once.
func addresses(v any) (list []any) {
	bare := parseAddresses(v)
	for i := range bare {
		bare[i] = strings.ToLower(bare[i])
	}
	slices.Sort(bare)
	for _, address := range slices.Compact(bare) {
		list = append(list, address)
	}
	return list
}

var looseAddress = regexp.MustCompile(`<[^<>]*>|"[^"]*"|[^\s<>",;]+@[^\s<>",;]+`)

func parseAddresses(v any) (bare []string) {
	if list, ok := v.([]any); ok {
		for _, element := range list {
			bare = append(bare, parseAddresses(element)...)
		}
		return bare
	}
	written := strings.TrimSpace(asText(v))
	if parsed, err := mail.ParseAddressList(written); err == nil {
		for _, address := range parsed {
			bare = append(bare, address.Address)
		}
		return bare
	}
	// Helpdesks export lists that no standard allows, such as "Vries, Anna <a@example.com>; b@example.com".
	for _, found := range looseAddress.FindAllString(written, -1) {
		if !strings.HasPrefix(found, `"`) {
			bare = append(bare, strings.Trim(found, "<> "))
		}
	}
	if len(bare) == 0 && written != "" {
		return []string{written}
	}
	return bare
}

// languages returns the languages of a pair of mails. Either may be [language.Unsure].
func languages(human, agent *act) (humans, agents string) {
	claimed := agent.givenLanguage()
	humans = human.givenLanguage()
	if humans == language.Unsure {
		humans = human.detectedLanguage()
	}
	switch {
	case human.prose() != "" && human.prose() == agent.prose():
		return humans, cmp.Or(claimed, humans)
	case claimed != language.Unsure && !language.Known(claimed):
		// The claim cannot be checked, but the two texts may still show that they differ.
		x, y := human.detectedLanguage(), agent.detectedLanguage()
		if x != language.Unsure && y != language.Unsure && x != y {
			return x, y
		}
		return humans, claimed
	}
	return humans, cmp.Or(agent.detectedLanguage(), claimed)
}

// givenLanguage reads "nl", "NL", "nl-BE" and "Dutch" alike.
func (a *act) givenLanguage() string {
	code, _, _ := strings.Cut(strings.ReplaceAll(asText(a.fields["language"]), "_", "-"), "-")
	return language.Code(strings.TrimSpace(code))
}

func (a *act) detectedLanguage() string {
	if a.language == nil {
		a.language = new(language.Detect(a.prose(), a.kind.languages))
	}
	return *a.language
}

// prose returns the first of a reply's texts that is not blank.
func (a *act) prose() string {
	for _, field := range a.kind.builtIn.Prose {
		if written, _ := value.At(a.Fields, field).(string); strings.TrimSpace(written) != "" {
			return written
		}
	}
	return ""
}
