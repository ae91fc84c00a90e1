package claims

import "slices"

// findAmountApart gives a claim its amount from another sentence: "It has been refunded. The $49 will be back on your card by Friday."
// That takes a reply that claims one kind of payment and gives no amount with it.
func (r *Reading) findAmountApart(all []sentence) {
	var claim *Claim
	for i, c := range r.Claims {
		switch {
		case c.Kind != Refund && c.Kind != Credit:
		case c.Denied, len(c.Amounts) > 0, claim != nil && claim.Kind != c.Kind:
			return
		case claim == nil:
			claim = &r.Claims[i]
		}
	}
	if claim == nil || claim.book == nil {
		return
	}
	own := slices.IndexFunc(all, func(s sentence) bool { return s.written == claim.Sentence })
	for _, s := range all[own:] {
		if amount, ok := claim.book.sumOf(s, claim.Kind); ok {
			if s.written != claim.Sentence {
				claim.Sentence += " " + s.written
			}
			claim.Amounts, claim.Apart = []Amount{amount}, true
			return
		}
	}
}

// sumOf returns the amount of a sentence that only tells how much was paid, or when it arrives.
func (b *phrasebook) sumOf(s sentence, kind string) (Amount, bool) {
	p := b.patterns()
	if len(s.amounts) != 1 || s.question || !p.sameSum.MatchString(s.words) || kind == Credit && b.mentions(s.words, Refund) {
		return Amount{}, false
	}
	doubtful := p.unsure.MatchString(s.words) || p.inexact.MatchString(s.words) || p.otherSum.MatchString(s.words)
	return s.amounts[0], !doubtful
}
