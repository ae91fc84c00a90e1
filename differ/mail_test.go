package differ_test

import (
	"testing"

	"github.com/replaydiff/replaydiff/differ"
)

const (
	english    = "We will send the refund to your card. It will be there in a week."
	dutch      = "Ik zal het bedrag naar je overmaken. Het staat binnen een week op je rekening."
	vietnamese = "Chúng tôi sẽ hoàn tiền cho bạn. Xin cảm ơn quý khách."
	declining  = "We are sorry, but we cannot take this back. It has been too long."
)

func TestMails(t *testing.T) {
	const anna = "anna@example.com"
	human := actions{thanks}
	with := func(body, field, value string) actions {
		a := mail(anna, body)
		a.Fields[field] = value
		return actions{a}
	}
	mentions := kindRules("email", differ.KindRules{Mentions: map[string]string{"body": "(?i)refund"}})
	const wrongLanguage, wrongRecipient = "differs, major wrong_language language", "differs, critical wrong_target to"
	play(t, []scenario{
		{reason: "wording is not judged", human: with(english, "subject", "Yes"), agent: with(declining, "subject", "No"), want: "match"},
		{reason: "case and display name are no part of an address", human: human, agent: actions{mail("Anna <ANNA@Example.com>", english)},
			want: "match"},
		{reason: "recipients have no order", human: actions{mail("Vries, Anna <a@example.com>; b@example.com", english)},
			agent: one("email", `{"to": ["b@example.com", "a@example.com"]}`), want: "match"},
		{reason: "a display name is not where the mail goes", human: human, agent: actions{mail(`"anna@example.com" <bob@example.com>`, english)},
			want: wrongRecipient},
		{reason: "a blind copy is a recipient", human: human, agent: with(english, "bcc", "bob@example.com"), want: wrongRecipient},
		{reason: "Dutch for a Vietnamese customer", human: actions{mail(anna, vietnamese)}, agent: actions{mail(anna, dutch)}, want: wrongLanguage},
		{reason: "an unlisted language is not forced into the list", human: human, agent: actions{mail(anna, dutch)},
			rules: differ.Rules{Languages: []string{"en", "vi"}}, want: wrongLanguage},
		{reason: "the history may give the language", human: with("", "language", "nl-BE"), agent: human, want: wrongLanguage},
		{reason: "what the agent wrote outweighs its claim", human: human, agent: with(dutch, "language", "en"), want: wrongLanguage},
		{reason: "also a claim that cannot be checked", human: with(dutch, "language", "vls"), agent: with(english, "language", "vls"),
			want: wrongLanguage},
		{reason: "a helpdesk may name the language", human: with("", "language", "English"), agent: human, want: "match"},
		{reason: "an unsure language is not faulted", human: human, agent: actions{mail(anna, "OK")}, want: "match"},
		{reason: "both mention the refund", human: human, agent: actions{mail(anna, "Refund sent.")}, rules: mentions, want: "match"},
		{reason: "only the human does", human: human, agent: actions{mail(anna, declining)}, rules: mentions,
			want: "differs, major wrong_value body"},
		{reason: "only the agent does", human: actions{mail(anna, declining)}, agent: human, rules: mentions,
			want: "differs, major wrong_value body"},
		{reason: "the same mail twice", human: human, agent: actions{thanks, thanks}, want: "differs, critical duplicate"},
	})
}
