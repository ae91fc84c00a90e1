// Package claims reads what a reply says was done: a refund, a credit or a cancellation, and for how much.
//
// It knows phrases, not grammar, and leaves out whatever is in doubt: questions, conditions, promises,
// hearsay and quoted text. The phrases are in the folder phrases, one file for each language.
package claims

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/replaydiff/replaydiff/differ/internal/language"
)

// The kinds of action that the built-in phrases speak of.
const (
	Refund = "refund"
	Credit = "credit"
	Cancel = "subscription.cancel"
)

// A Claim is a statement that an action was taken, or that it was not.
type Claim struct {
	Kind   string
	Denied bool
	// Amounts are those that the claim's own clause gives for the action.
	Amounts []Amount
	// Apart means that the amount stands in another sentence, and so is less surely the action's.
	Apart bool
	// Own means that the writer speaks as the one who acted. Earlier means that the words put the action in the past.
	Own, Earlier bool
	// Subscription means that the sentence names one. Other cancellations may be of an order or a booking.
	Subscription bool
	// Sentence is the claim as it was written.
	Sentence string

	book *phrasebook // nil for a claim that the config's expression found
}

// A Reading is all that was found in one text.
type Reading struct {
	Claims []Claim
	// Amounts are all in the text, claimed or not.
	Amounts []Amount
	// Topics counts, for each kind, the clauses that mention it in any way.
	Topics map[string]int
}

// Read finds the claims in a reply. Further holds, by kind, more ways to say that it was done.
func Read(text string, further map[string]*regexp.Regexp) Reading {
	reading := Reading{Topics: map[string]int{}}
	text = ownWords(text)
	var likeliest *phrasebook
	if len(further) > 0 {
		likeliest = phrasebookFor(language.Detect(text, nil))
	}
	all := sentences(text)
	for _, s := range all {
		reading.Amounts = append(reading.Amounts, s.amounts...)
		for _, kind := range builtIn {
			reading.Topics[kind] += s.clausesOn(kind)
		}
		for _, book := range phrasebooks() {
			reading.Claims = append(reading.Claims, book.claims(s)...)
		}
		if s.question {
			continue
		}
		for _, kind := range slices.Sorted(maps.Keys(further)) {
			if span := further[kind].FindStringIndex(s.written); span != nil {
				reading.Claims = append(reading.Claims, likeliest.furtherClaim(s, kind, span)...)
			}
		}
	}
	reading.findAmountApart(all)
	return reading
}

// Mentions reports whether a text, such as a table's name or a status, has a word for the kind in any built-in language.
func Mentions(text, kind string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc(phrasebooks(), func(book *phrasebook) bool { return book.mentions(text, kind) })
}

func (s sentence) clausesOn(kind string) (count int) {
	for clause := range strings.SplitSeq(s.words, pause) {
		if Mentions(clause, kind) {
			count++
		}
	}
	return count
}

func (b *phrasebook) claims(s sentence) (found []Claim) {
	for _, kind := range builtIn {
		if !b.mentions(s.words, kind) {
			continue
		}
		stated := b.patterns().statement(s)
		for _, p := range b.patterns().phrases[kind] {
			for _, at := range matches(p.expression, stated.words) {
				if claim, ok := b.patterns().weigh(stated, p.form, at); ok {
					claim.Kind, claim.book = kind, b
					found = append(found, claim)
				}
			}
		}
	}
	return found
}

// statement returns a sentence without stock phrases, up to where it turns into a question: "It is done, can I help with more?"
// A question that only asks for agreement puts the whole sentence in doubt.
func (p *patterns) statement(s sentence) sentence {
	s.words = p.filler.ReplaceAllString(s.words, " … ")
	if !s.question {
		return s
	}
	end := 0
	if at := p.asks.FindStringIndex(s.words); at != nil && !p.tag.MatchString(s.words[at[0]:]) && strings.Count(s.words[at[1]:], " ") > 2 {
		end = at[0]
	}
	s.words = s.words[:end] + " "
	return s
}

// furtherClaim trusts the config's expression, but for the conditions and negations that stand around it.
func (b *phrasebook) furtherClaim(s sentence, kind string, written []int) []Claim {
	length := func(end int) int { return min(len(newSentence(s.written[:end]).words), len(s.words)) }
	at := span{length(written[0]) - 1, length(written[1])}
	at.end = max(at.end, at.start+1)
	if b == nil {
		return []Claim{{Kind: kind, Amounts: s.amounts, Sentence: s.written}}
	}
	c, clause := b.patterns(), b.patterns().clause(s.words, at)
	if around := s.words[clause.start:at.start+1] + s.words[at.end:clause.end]; c.not.MatchString(around) ||
		c.unsure.MatchString(s.words[:at.start+1]) {
		return nil
	}
	return []Claim{{Kind: kind, Amounts: c.amountsIn(s, clause), Earlier: c.earlier.MatchString(s.words), Sentence: s.written}}
}

// A span is a part of a sentence's words, with the space at either end.
type span struct{ start, end int }

func (s span) of(words string) string { return words[s.start:s.end] }

// maxMatches bounds the work on a sentence that never ends.
const maxMatches = 8

// matches may overlap, since a match that a negation spoils can hide a good one.
func matches(expression *regexp.Regexp, words string) (found []span) {
	for from := 0; len(found) < maxMatches; {
		at := expression.FindStringIndex(words[from:])
		if at == nil {
			break
		}
		found = append(found, span{from + at[0], from + at[1]})
		from += at[0] + 1
	}
	return found
}

// weigh decides whether the words around a phrase let it stand.
func (p *patterns) weigh(s sentence, f form, at span) (Claim, bool) {
	clause := p.clause(s.words, at)
	// "If" reaches further the less the phrase itself says that the thing is over.
	reach := span{0, clause.end}
	switch f {
	case own:
		reach.start = max(0, strings.LastIndex(s.words[:at.start+1], pause))
	case state, denial:
		reach.end = len(s.words)
	}
	switch {
	case p.unsure.MatchString(reach.of(s.words)),
		f == label && (p.not.MatchString(s.words[:at.end]) || p.general.MatchString(s.words[:at.end])),
		f == state && p.general.MatchString(s.words),
		f == denial && (p.partly.MatchString(s.words) || len(s.amounts) > 0),
		f != denial && p.not.MatchString(clause.of(s.words)):
		return Claim{}, false
	}
	// Of "we refunded ¤ and credited ¤", only the last part is about the phrase's verb.
	verb := p.clause(s.words, span{at.end - 1, at.end})
	if verb.start == at.end-1 { // the phrase ends in a word that can also join clauses
		verb = clause
	}
	amounts := p.amountsIn(s, verb)
	if len(amounts) == 1 && amounts[0].Thousandths == 0 { // "Refunded: $0.00"
		return Claim{}, false
	}
	return Claim{
		Denied: f == denial, Own: f == own, Amounts: amounts, Sentence: s.written,
		Earlier: p.earlier.MatchString(clause.of(s.words)), Subscription: p.subscription.MatchString(s.words),
	}, true
}

// clause widens a match to the nearest punctuation or conjunction on either side.
func (p *patterns) clause(words string, at span) span {
	clause := span{0, len(words)}
	for from := 0; ; {
		joint := p.joint.FindStringIndex(words[from : at.start+1])
		if joint == nil {
			break
		}
		from += joint[1] - 1
		clause.start = from
	}
	if joint := p.joint.FindStringIndex(words[at.end-1:]); joint != nil {
		clause.end = at.end + joint[0]
	}
	return clause
}

// amountsIn leaves out the amounts of other things, and all if the reader is left to work the sum out.
func (p *patterns) amountsIn(s sentence, clause span) (amounts []Amount) {
	if p.inexact.MatchString(s.words) {
		return nil
	}
	if rest := s.words[clause.end:]; rest == ", ¤ " || strings.HasPrefix(rest, ", ¤ , ") { // "the full amount ($49)"
		clause.end += len(", ¤")
	}
	if at := p.total.FindStringIndex(s.words[clause.end-1:]); at != nil {
		clause.end += at[1] - 1
	}
	number := func(offset int) int { return strings.Count(s.words[:offset], amountMark) }
	others := map[int]bool{}
	for _, at := range matches(p.otherAmount, s.words) {
		others[number(at.start)] = true
	}
	for i := number(clause.start); i < number(clause.end); i++ {
		if !others[i] {
			amounts = append(amounts, s.amounts[i])
		}
	}
	return amounts
}
