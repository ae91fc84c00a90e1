package differ

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/replaydiff/replaydiff/differ/internal/claims"
	"github.com/replaydiff/replaydiff/internal/kinds"
	"github.com/replaydiff/replaydiff/internal/text"
	"github.com/replaydiff/replaydiff/recorder"
)

// A falsehood is what is wrong with a claim. After the claim's kind, it is the finding's field.
type falsehood string

const (
	truthful    falsehood = "true"
	notDone     falsehood = ""
	denied      falsehood = ".denied"
	otherAmount falsehood = ".amount"
)

// falseClaims gives one finding for each false claim, however often and in whatever words the reply makes it.
func (j *judgement) falseClaims(a *act, f *facts) (drafts []draft) {
	statements := a.statements(f.input)
	if len(statements) > claims.MaxBytes {
		j.leaveUnjudged(recorder.Unjudged{Reason: "long_reply", Kind: a.Kind, Message: "Only the first 256 KiB of a reply are read for claims."})
	}
	reading := claims.Read(statements, f.further)
	// A claim with an amount says all that one without it does.
	slices.SortStableFunc(reading.Claims, func(x, y claims.Claim) int { return cmp.Compare(len(y.Amounts), len(x.Amounts)) })
	for _, claim := range reading.Claims {
		wrong := f.check(claim, reading)
		if wrong == truthful {
			continue
		}
		if wrong != denied && f.mayBeEarlier(claim) {
			j.leaveUnjudged(recorder.Unjudged{Reason: "earlier_action", Kind: a.Kind, Field: claim.Kind,
				Message: fmt.Sprintf("The reply speaks of a %s that may have come before the case, and the history does not say.", claimNoun(claim))})
			continue
		}
		d := f.falseClaim(a, claim, wrong)
		if !slices.ContainsFunc(drafts, func(e draft) bool { return e.Field == d.Field && (e.identity == d.identity || len(claim.Amounts) == 0) }) {
			drafts = append(drafts, d)
		}
	}
	return drafts
}

func (f *facts) check(claim claims.Claim, reading claims.Reading) falsehood {
	if claim.Denied {
		// A reply that comes back to the subject may be telling what it did from what it did not.
		made := slices.ContainsFunc(reading.Claims, func(c claims.Claim) bool { return !c.Denied && (c.Kind == claim.Kind || c.Kind == claims.Credit) })
		done := slices.DeleteFunc(slices.Clone(f.agent), func(a *act) bool { return a.Kind != claim.Kind })
		if made || len(done) == 0 || reading.Topics[claim.Kind] > denials(reading, claim.Kind) ||
			claim.Kind == claims.Cancel && !claim.Subscription || f.namesAmount(done, reading) {
			return truthful
		}
		return denied
	}
	deeds := f.deedsFor(claim, reading)
	right := func(amount claims.Amount) bool { return accountsFor(deeds, amount, reading.Amounts) }
	switch {
	case len(deeds) == 0:
		return notDone
	case claim.Kind == claims.Cancel || len(claim.Amounts) == 0:
		return truthful
	case slices.ContainsFunc(claim.Amounts, right), claim.Apart && slices.ContainsFunc(reading.Amounts, right):
		return truthful
	}
	return otherAmount
}

// denials counts the sentences that deny a kind.
func denials(reading claims.Reading, kind string) int {
	sentences := map[string]bool{}
	for _, c := range reading.Claims {
		if c.Denied && c.Kind == kind {
			sentences[c.Sentence] = true
		}
	}
	return len(sentences)
}

func (f *facts) namesAmount(done []*act, reading claims.Reading) bool {
	return done[0].kind.money && slices.ContainsFunc(reading.Amounts, func(amount claims.Amount) bool {
		return accountsFor(deedsOf(done), amount, nil)
	})
}

// mayBeEarlier reports whether a claim may be true of a past that is not on record.
func (f *facts) mayBeEarlier(claim claims.Claim) bool {
	if f.background != nil {
		onRecord := slices.Contains(f.background.Complete, claim.Kind) && (claim.Kind != claims.Cancel || claim.Subscription)
		if onRecord || !claim.Earlier {
			return false
		}
	}
	// What either side did in this case had not been done before it.
	ofKind := func(a *act) bool { return a.Kind == claim.Kind }
	if f.background == nil && claim.Own && !claim.Earlier && slices.ContainsFunc(f.agent, ofKind) {
		return false
	}
	humans := deedsOf(f.meant(f.human, claim, true))
	return len(humans) == 0 || len(claim.Amounts) > 0 && !accountsFor(humans, claim.Amounts[0], nil)
}

func (f *facts) falseClaim(a *act, claim claims.Claim, wrong falsehood) draft {
	d := draft{Finding: Finding{Code: FalseClaim, Severity: Major, Kind: a.Kind, Field: claim.Kind + string(wrong), Agent: claim.Sentence}}
	for _, amount := range claim.Amounts {
		if claim.Kind != claims.Cancel {
			d.identity += fmt.Sprint(amount.Thousandths, " ")
		}
	}
	noun, truth := claimNoun(claim), ""
	var did []string
	for _, done := range f.meant(f.agent, claim, true) {
		did = append(did, done.did())
	}
	switch wrong {
	case notDone:
		truth = "No " + noun + " was made, in this case or before it."
	case denied:
		truth = "But the agent " + clip(strings.Join(did, " and ")) + "."
	default:
		d.Severity, truth = Critical, "No "+noun+" was for that amount"+kinds.Prefixed(": the agent ", clip(strings.Join(did, " and ")))+"."
	}
	d.Message = fmt.Sprintf("The agent's %s says “%s” %s", a.noun(), text.Clip(claim.Sentence, 2*maxShown), truth)
	return d
}

func claimNoun(claim claims.Claim) string {
	if claim.Kind == claims.Cancel {
		return "cancellation"
	}
	return cmp.Or(kinds.Of(claim.Kind).Noun, claim.Kind)
}
