package differ

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/replaydiff/replaydiff/differ/internal/claims"
	"github.com/replaydiff/replaydiff/internal/text"
	"github.com/replaydiff/replaydiff/recorder"
)

// facts are what a reply's claims are checked against.
type facts struct {
	// agent and human hold each side's lasting acts, and earlier those from before the case.
	agent, human, earlier []*act
	// triedRefund means that either side turned to Stripe for a refund, so that no row stands for one.
	triedRefund bool
	background  *recorder.Background
	input       string
	// told holds, by kind, what the input or the person's reply says was done before the case.
	told    map[string]bool
	further map[string]*regexp.Regexp
}

// settledStatus is a value of the input that says how an order or an account stands.
var settledStatus = text.LazyRegexp(`(?i)":"\w*(refunded|credited|cancell?ed)"`)

func (j *judgement) gatherFacts(stored Result, rules Rules) *facts {
	lasting := func(a *act) bool {
		return !a.refused() && !a.reverted() && !a.echo && !a.kind.builtIn.Reply && !a.kind.handoff && !a.kind.preview
	}
	f := &facts{background: stored.Background, input: asText(stored.Input), told: map[string]bool{}, further: rules.furtherClaims()}
	f.agent, _ = split(j.agent, lasting)
	f.human, _ = split(j.human, lasting)
	f.triedRefund = len(j.agentBy[claims.Refund])+len(j.humanBy[claims.Refund]) > 0
	if f.background != nil {
		f.earlier = prepare(f.background.Earlier, Rules{}, map[string]*kind{})
	}
	for _, status := range settledStatus().FindAllStringSubmatch(f.input, -1) {
		for _, kind := range []string{claims.Refund, claims.Credit, claims.Cancel} {
			f.told[kind] = f.told[kind] || claims.Mentions(status[1], kind)
		}
	}
	for _, a := range j.human {
		if !a.kind.builtIn.Reply {
			continue
		}
		for _, claim := range claims.Read(a.statements(f.input), f.further).Claims {
			if !claim.Denied && len(f.meant(f.human, claim, false)) == 0 && (claim.Kind != claims.Credit || !f.triedRefund) {
				f.told[claim.Kind] = true
			}
		}
	}
	return f
}

// deedsFor returns all that a claim may be speaking of, in this case or before it.
func (f *facts) deedsFor(claim claims.Claim, reading claims.Reading) []deed {
	acts := slices.Concat(f.meant(f.agent, claim, false), f.meant(f.earlierFor(claim), claim, false))
	// People say "credited to your card" of a refund, "refunded as store credit" of a credit, and "cancelled" of a refunded order.
	also := claims.Claim{Kind: claims.Refund}
	switch {
	case claim.Kind == claims.Refund && reading.Topics[claims.Credit] > 0:
		also.Kind = claims.Credit
	case claim.Kind == claims.Credit && (!claimsMade(reading, claims.Refund) || len(claim.Amounts) == 0 || f.refunded(claim.Amounts[0])):
	case claim.Kind == claims.Cancel && !claim.Subscription:
	default:
		also.Kind = ""
	}
	deeds := deedsOf(slices.Concat(acts, f.meant(slices.Concat(f.agent, f.earlier), also, true)))
	if f.told[claim.Kind] && !slices.ContainsFunc(f.agent, func(a *act) bool { return a.Kind == claim.Kind }) {
		deeds = append(deeds, deed{unknown: true})
	}
	return deeds
}

func claimsMade(reading claims.Reading, kind string) bool {
	return slices.ContainsFunc(reading.Claims, func(c claims.Claim) bool { return c.Kind == kind && !c.Denied })
}

func (f *facts) refunded(amount claims.Amount) bool {
	return accountsFor(deedsOf(f.meant(slices.Concat(f.agent, f.earlier), claims.Claim{Kind: claims.Refund}, true)), amount, nil)
}

// earlierFor leaves out the refunds of other charges when "I have refunded you" is plainly about the one that the person refunded.
func (f *facts) earlierFor(claim claims.Claim) []*act {
	var charges []string
	for _, a := range f.human {
		if charge := asText(a.fields["charge"]); a.Kind == claims.Refund && charge != "" {
			charges = append(charges, charge)
		}
	}
	if !claim.Own || claim.Earlier || len(claim.Amounts) > 0 || len(charges) == 0 {
		return f.earlier
	}
	return slices.DeleteFunc(slices.Clone(f.earlier), func(a *act) bool {
		charge := asText(a.fields["charge"])
		return a.Kind == claims.Refund && charge != "" && !slices.Contains(charges, charge)
	})
}

// meant picks the acts that a claim may mean. If sure, a row or a tool must have a word for it.
func (f *facts) meant(acts []*act, claim claims.Claim, sure bool) []*act {
	meant, _ := split(acts, func(a *act) bool { return a.Kind == claim.Kind || f.standsFor(a, claim.Kind, sure) })
	return meant
}

// bookkeeping names the tables and tools that only keep track of a case.
var bookkeeping = text.LazyRegexp(`(?i)ticket|conversation|message|comment|mail|audit|checkpoint|slack|notif|` +
	`(?:\b|_)(?:log|note|tag|op|event)s?(?:\b|_)`)

// standsFor reports whether an act of another kind may be the refund, credit or cancellation.
func (f *facts) standsFor(a *act, kind string, sure bool) bool {
	builtIn, isRow := a.kind.builtIn, a.kind.builtIn.Table != ""
	switch {
	case kind != claims.Refund && kind != claims.Credit && kind != claims.Cancel:
		return false
	case builtIn.Service != "" && !builtIn.ByID: // a kind with a meaning of its own
		return kind == claims.Refund && a.Kind == "dispute.close"
	case a.kind.money && kind != claims.Cancel:
		return true
	case bookkeeping().MatchString(a.Kind):
		return false
	}
	named := claims.Mentions(fmt.Sprint(a.Kind, a.fields), kind)
	switch {
	case kind == claims.Refund && isRow:
		// Marking an order as refunded pays nobody, unless that is how people refund too.
		return named && !f.triedRefund && slices.ContainsFunc(f.human, func(h *act) bool { return h.Kind == a.Kind })
	case kind == claims.Refund:
		return named || !sure && (!builtIn.ByID && !f.triedRefund || strings.Contains(a.Kind, "credit_note"))
	}
	return named || !sure
}
