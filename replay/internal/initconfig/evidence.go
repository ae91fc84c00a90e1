package initconfig

import (
	"slices"

	"github.com/replaydiff/replaydiff/internal/text"
)

// enough is the evidence from which a table is offered as the cases.
const enough = 3

var (
	caseNouns = []string{
		"ticket", "supportticket", "case", "supportcase", "conversation", "complaint", "inquiry", "enquiry",
		"supportrequest", "claim", "issue", "request", "thread",
	}
	namesSupport = text.HasWord(`support[a-z]* help helpdesk servicedesk customer_(service|care) zendesk freshdesk intercom
		complaint inquiry enquiry`, text.Anywhere)
	namesService = text.HasWord(`customer service contact refund return cancellation warranty insurance billing order`, text.Anywhere)
	// namesMachinery is true of tables that programs fill, such as login_claims, test_cases and pull_requests.
	namesMachinery = text.HasWord(`log_?in sign_?(in|up) o?auth[a-z]* sso saml oidc cas mfa amr session password reset verification token jwt identity
		role access migration job task queue worker cron ci build pipeline deploy[a-z]* test pull merge lint scan http api webhook`, text.Anywhere)
	isForeignToSupport = text.HasWord(`(commit|head|base)_sha sha commit branch (pipeline|build|job|run|suite|repo|repository|event|venue)_id
		seat(_number|_id)? price(_cents)? barcode expires_at attempts run_at locked_by claim_(type|value) status_code http_method`, text.AtEnd)
)

// evidence weighs what says that the table holds support cases, against what says that it holds something else.
func (t *table) evidence() int {
	if !t.is(caseNouns...) || t.key() == "" || pickedUp(t) == "" {
		return 0
	}
	name, bare := text.Snake(t.Schema)+"_"+text.Singular(t.Relation), text.Singular(t.Relation)
	sum := 0
	switch {
	case namesSupport(name), bare == "ticket":
		sum = enough
	case t.is("ticket"), bare == "case":
		sum = 2
	case t.is("case", "conversation"), namesService(name):
		sum = 1
	}
	for _, sign := range []struct {
		weight int
		seen   bool
	}{
		{2, customerOf(t) != ""},
		{1, handler(t) != ""},
		{1, t.named(texts, "subject") != ""},
		{1, t.named(texts, "body", "message", "description", "content", "text", "question") != ""},
		{-enough, namesMachinery(name)},
	} {
		if sign.seen {
			sum += sign.weight
		}
	}
	for _, column := range t.Columns {
		if isForeignToSupport(text.Snake(column.Name)) {
			sum -= enough
		}
	}
	return sum
}

// likeliestCases is nil unless some table has enough evidence. Of equals, the shorter name wins.
func (d *draft) likeliestCases() *table {
	tables := slices.DeleteFunc(d.own(), func(t *table) bool { return t.evidence() < enough })
	if len(tables) == 0 {
		return nil
	}
	slices.SortStableFunc(tables, func(a, b *table) int { return len(a.Name()) - len(b.Name()) })
	// A table that points at another, as refund_requests does at tickets, is a part of the case.
	whole := slices.DeleteFunc(slices.Clone(tables), func(t *table) bool {
		return slices.ContainsFunc(t.links, func(l link) bool { return l.to != t && slices.Contains(tables, l.to) }) && !t.is("ticket")
	})
	if len(whole) > 0 {
		tables = whole
	}
	return slices.MaxFunc(tables, func(a, b *table) int { return a.evidence() - b.evidence() })
}

func customerOf(t *table) string {
	return t.named(anyKey, "customer_id", "customer_email", "requester_id", "requester_email", "contact_id", "order_id", "order_number")
}

func handler(t *table) string {
	return t.named(anyKey, "handled_by", "assignee", "assignee_id", "assigned_to", "assigned_to_id", "agent_id", "owner_id")
}
