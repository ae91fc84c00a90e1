// Package language tells which language a mail is written in.
//
// It has two signals: whatlanggo's letter trigrams, which know many languages but
// waver on a few sentences, and the small words that no sentence can do without.
package language

import (
	"slices"
	"strings"
	"sync"

	"github.com/RadhiFadlillah/whatlanggo"
)

// Unsure is the answer for a text that does not show its language clearly.
const Unsure = ""

// minLetters keeps a name or a greeting from deciding a language.
const minLetters = 20

// minConfidence is the least that trigrams must give a language that has no word list.
const minConfidence = 0.4

// Detect returns the ISO 639-1 code of the text's language, or [Unsure].
//
// Expected languages settle close calls. They never force an answer: a text in
// another language gets that language's code, or Unsure.
func Detect(text string, expected []string) string {
	words := proseWords(text)
	prose := strings.Join(words, " ")
	if len(prose) < minLetters {
		return Unsure
	}
	open := whatlanggo.Detect(prose)
	guess, vote := open.Lang.Iso6391(), countSmallWords(words)
	switch {
	case open.IsReliable():
		if vote.allows(guess) {
			return guess
		}
	case !hasWords(guess):
		if vote.allows(guess) && open.Confidence >= minConfidence && standsOut(prose, guess, expected) {
			return guess
		}
	case Known(vote.leader) && vote.lead >= leadNeeded(prose, guess, vote.leader, expected) && vote.hits[vote.leader] >= minHits:
		return vote.leader
	}
	return Unsure
}

// leadNeeded is how far the words' favourite must be ahead: the less the trigrams back it, the further.
func leadNeeded(prose, guess, favourite string, expected []string) int {
	switch {
	case guess == favourite:
		return 1
	case slices.Contains(expected, favourite) && detectAmong(prose, expected).Lang.Iso6391() == favourite:
		return 2
	}
	return 3
}

// standsOut reports whether the guess is expected, and well ahead of the other expected languages.
func standsOut(prose, guess string, expected []string) bool {
	return len(expected) > 1 && slices.Contains(expected, guess) && detectAmong(prose, expected).IsReliable()
}

func detectAmong(prose string, codes []string) *whatlanggo.Info {
	allowed := map[whatlanggo.Lang]bool{}
	for _, code := range codes {
		if lang, ok := byCode()[code]; ok {
			allowed[lang] = true
		}
	}
	return new(whatlanggo.DetectWithOptions(prose, whatlanggo.Options{Whitelist: allowed}))
}

var byCode = sync.OnceValue(func() map[string]whatlanggo.Lang {
	langs := map[string]whatlanggo.Lang{}
	for lang := range whatlanggo.Langs {
		langs[lang.Iso6391()] = lang
	}
	delete(langs, Unsure)
	return langs
})

// Known reports whether [Detect] can give this code.
func Known(code string) bool {
	_, ok := byCode()[code]
	return ok
}

// Code returns the code of a language that is given by its English name. Anything else is put in lower case.
func Code(name string) string {
	if len(name) > 2 {
		for code, lang := range byCode() {
			if strings.EqualFold(name, whatlanggo.Langs[lang]) {
				return code
			}
		}
	}
	return strings.ToLower(name)
}

// Name returns the English name of a language, or else the code itself.
func Name(code string) string {
	if lang, ok := byCode()[code]; ok {
		return whatlanggo.Langs[lang]
	}
	return code
}
